/* What an operation's self-check works with. Before a program first computes for a caller, the operation runs
 * it on small problems whose answers it knows, on a queue and buffers of the library's own. */
#ifndef TB_SELF_CHECK_H
#define TB_SELF_CHECK_H

#include "ops/call.h"
#include "ops/family.h"

/* What a self-check returns, through tb_fail(), for a wrong result. Any other error is no verdict. */
enum { TB_WRONG_RESULT = CLBLAS_NO_KERNEL };

struct tb_exam {
    const tb_device *device;
    const tb_config *config;   /* and ... */
    const tb_problem *problem; /* ... the caller's problem, which the program was built for */
    tb_program *program;
    tb_lane *lane;
};

/* Whether the config is legal for the problem and needs the very program that is being checked. */
bool tb_exam_fits(const tb_exam *exam, const tb_config *config, const tb_problem *problem);

/* A buffer and its contents on the host. A zeroed one may be closed. */
typedef struct {
    void *host;
    size_t bytes;
    cl_mem buffer;
} tb_mirror;

/* Allocates the host's side, with every byte set to `fill`. */
clblas_status tb_mirror_init(tb_mirror *mirror, size_t bytes, int fill);

/* Makes the buffer, as a copy of the host's side. */
clblas_status tb_mirror_upload(tb_mirror *mirror, const tb_exam *exam);

void tb_mirror_close(tb_mirror *mirror);

/* Runs a plan with the program, waits for it, and reads `output` back into its host's side. */
clblas_status tb_exam_run(const tb_exam *exam, const tb_plan *plan, const tb_arguments *arguments,
                          tb_mirror *output);

/* Runs the operation's self-check on a built program. */
clblas_status tb_self_check(tb_site *site, const tb_config *config, const tb_problem *problem,
                            tb_program *program);

#endif
