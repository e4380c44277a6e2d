/* The worker process, which does all that a bad kernel or driver could break. */
#ifndef TB_WORKER_H
#define TB_WORKER_H

#include "tuning/fixtures/fixture.h"

/* A command that opens a crew calls this first. If the process is a worker, it serves and never returns.
 * `fixture` is NULL for the one that the operation has in tb_fixture_of(). */
void tb_worker_serve_if_asked(int argc, char **argv, const tb_fixture *fixture);

#endif
