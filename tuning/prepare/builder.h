/* A builder is a child process that puts programs in the disk cache. Drivers compile one program at a time in
 * a process, however many threads ask. */
#ifndef TB_BUILDER_H
#define TB_BUILDER_H

#include "platform/commands/child_process.h"
#include "tuning/cli/target.h"
#include "tuning/prepare/program_list.h"

enum { TB_BUILD_FAILURE_BYTES = 1024 };

/* A builder sends one when it has started, and one for each request. */
typedef struct {
    clblas_status status;
    char failure[TB_BUILD_FAILURE_BYTES];
} tb_builder_reply;

clblas_status tb_builder_start(tb_child *builder, const tb_target *target);

/* Asks for the call's program, with its self-check. With `only_launches`, the builder makes the call instead,
 * on buffers of its own, so that the binary that it stores afterwards has the code for those launches. */
void tb_builder_request(const tb_child *builder, const tb_configured_problem *call, bool only_launches);

/* Call this first in main(). In a builder it does not return. `own_op` is NULL, or an operation that the
 * library does not list. */
void tb_builder_serve_if_asked(int argc, char **argv, const tb_op *own_op);

#endif
