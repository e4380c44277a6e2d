/* A call whose arguments have been checked and put in canonical form. */
#ifndef TB_CALL_H
#define TB_CALL_H

#include "cl/common/arguments.h"
#include "core/problem.h"
#include "core/tensor.h"
#include "runtime/run.h"

struct tb_call {
    cl_context context;          /* NULL where the buffers are not checked */
    const tb_sequence *sequence; /* the sequence that makes this call, or NULL */
    bool is_empty;               /* there is nothing to compute, and the members below may be unset */
    bool needs_wide_indices;     /* an operand that has been bound reaches TB_NARROW_LIMIT */
    bool has_write_only_output;  /* partial results cannot be read back from it */
    tb_problem problem;
    tb_arguments arguments;
    size_t scratch_limit;
    tb_tensor operands[TB_MAX_BUFFERS + 1]; /* in the order of the kernels' buffers, then the workspace */
};

/* Checks a descriptor and forms its call. With a NULL context the buffers are not needed, and only the
 * problem and the scratch limit are of use. Otherwise, close the call afterwards, after an error too. */
clblas_status tb_call_form(tb_call *call, const tb_op *op, const void *desc, cl_context context);
void tb_call_close(tb_call *call);

/* The same for a call that a sequence makes, which needs no closing. */
clblas_status tb_call_form_within(tb_call *call, const tb_op *op, const void *desc,
                                  const tb_sequence *sequence);

/* The functions below are for an operation's `form` hook, which gets a call with no operands and no
 * scratch. */

/* Checks operands[index], which the operation has just described, and gives its buffer to the kernels. An
 * operand without elements stays unused. */
clblas_status tb_call_bind(tb_call *call, size_t index);

/* Sets the call's scratch limit and workspace. */
clblas_status tb_call_set_workspace(tb_call *call, clblas_workspace_mode mode, cl_mem workspace,
                                    size_t bytes);

/* A scalar as the kernels of the call's type take it. */
tb_scalar tb_call_scalar(const tb_call *call, const double value[2]);

#endif
