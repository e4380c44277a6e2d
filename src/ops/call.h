/* A call whose arguments have been checked and put in canonical form. */
#ifndef TB_CALL_H
#define TB_CALL_H

#include "cl/words.h"
#include "ops/problem.h"
#include "runtime/run.h"

typedef struct {
    tb_problem problem;
    tb_arguments arguments;
    size_t scratch_limit;
    bool is_empty; /* nothing to compute; the members above may be unset */
} tb_call;

/* One buffer of a call, and the names by which its caller knows it. */
typedef struct {
    const char *name;
    cl_mem buffer;
    uint64_t offset, span; /* in elements: the call touches nothing outside offset .. offset + span - 1 */
    unsigned element_bytes;
    bool is_read, is_written;
} tb_buffer_use;

/* Checks the size for overflow and, unless site is NULL, the handle, its context, its access flags and its
 * size. *address has the low bits of the first element's address. */
clblas_status tb_check_buffer(const tb_buffer_use *use, const tb_site *site, uint64_t *address);

/* Sets the call's scratch limit and workspace. */
clblas_status tb_call_set_workspace(tb_call *call, const tb_site *site, clblas_workspace_mode mode,
                                    cl_mem workspace, size_t bytes);

/* A scalar as the kernels of the call's type take it. */
tb_scalar tb_call_scalar(const tb_call *call, const double value[2]);

/* Frees what a successfully formed call owns. */
void tb_call_close(tb_call *call);

#endif
