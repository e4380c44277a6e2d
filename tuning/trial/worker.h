/* The worker process, which builds and runs the kernels, so that a crash or a hang cannot end the tuner. */
#ifndef TB_WORKER_H
#define TB_WORKER_H

#include "verify/test_case.h"

/* A command that opens a worker pool calls this first. If the process is a worker, it serves and never
 * returns. `op` is NULL, or stands in for the library's operation of the same name. */
void tb_worker_serve_if_asked(int argc, char **argv, const tb_op *op);

#endif
