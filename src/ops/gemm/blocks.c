#include "ops/gemm/blocks.h"

#include "base/status.h"

static clblas_status check_whole_blocks(const tb_type *type, const char *name, const char *member,
                                        size_t value)
{
    if (value % type->block_length)
        return tb_fail(CLBLAS_INVALID_ARGUMENT,
                       "%s.%s is %zu, but must be a multiple of %u, the length of a %s block", name, member,
                       value, type->block_length, type->name);
    return CLBLAS_SUCCESS;
}

static clblas_status check_matrix(const tb_type *type, const clblas_gemm_desc *desc, const char *name,
                                  const clblas_matrix *matrix)
{
    if (desc->block_offset % tb_word_type.bytes)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "block_offset is %zu, but must be even", desc->block_offset);
    clblas_status status = check_whole_blocks(type, name, "offset", matrix->offset);
    if (!status)
        status = check_whole_blocks(type, name, "ld", matrix->ld);
    if (!status && desc->batch_mode == CLBLAS_BATCH_STRIDED)
        status = check_whole_blocks(type, name, "stride", matrix->stride);
    for (size_t i = 0; matrix->offsets && i < desc->batch && !status; i++)
        status = check_whole_blocks(type, name, "offsets[]", matrix->offsets[i]);
    return status;
}

/* A listed batch is checked as every place from its first matrix to its last at which one could start. */
static void add_listed_axis(tb_tensor *tensor, const tb_type *type, const size_t *offsets, size_t count)
{
    uint64_t least = UINT64_MAX, most = 0, differences = 0;
    for (size_t i = 0; i < count; i++) {
        least = tb_min(least, offsets[i]);
        most = tb_max(most, offsets[i]);
        differences |= (uint64_t)offsets[i] - offsets[0];
    }
    uint64_t step = differences & -differences;
    tensor->offset = tb_add(tensor->offset, tb_stored_length(type, least));
    if (step)
        tb_tensor_add_axis(tensor, (most - least) / step + 1, tb_stored_length(type, step));
}

clblas_status tb_gemm_bind_blocks(tb_call *call, const clblas_gemm_desc *desc, tb_gemm_operand operand,
                                  const char *name, const clblas_matrix *matrix, tb_gemm_matrix *bound)
{
    tb_problem *problem = &call->problem;
    const tb_type *type = tb_gemm_type(problem, operand);
    clblas_status status = check_matrix(type, desc, name, matrix);
    if (status)
        return status;
    tb_gemm_storage stored = tb_gemm_stored(problem, operand);
    *bound = (tb_gemm_matrix){
        tb_add(desc->block_offset / tb_word_type.bytes, tb_stored_length(type, matrix->offset)),
        stored.columns == 1 ? stored.rows : tb_stored_length(type, matrix->ld),
        desc->batch_mode == CLBLAS_BATCH_STRIDED ? tb_stored_length(type, matrix->stride) : 0};
    tb_tensor *tensor = &call->operands[operand];
    tb_tensor_init(tensor, name, matrix->buffer, bound->offset, &tb_word_type, TB_READ);
    tb_tensor_add_axis(tensor, stored.rows, 1);
    tb_tensor_add_axis(tensor, stored.columns, bound->ld);
    if (matrix->offsets)
        add_listed_axis(tensor, type, matrix->offsets, desc->batch);
    else
        tb_tensor_add_axis(tensor, problem->field[TB_GEMM_BATCH], bound->stride);
    status = tb_call_bind(call, operand);
    /* Kernels get the batch's own offset apart from the listed ones, and rely on the alignment of both. */
    uint64_t least_listed = tensor->offset - bound->offset;
    problem->field[TB_GEMM_ALIGN_A + operand] =
        tb_min(tb_tensor_alignment(tensor, 0), tb_alignment(least_listed * tb_word_type.bytes));
    /* A listed batch's axis has far more places than matrices, so the tensor's count would be too high. */
    uint64_t words = tb_mul(tb_mul(stored.rows, stored.columns), problem->field[TB_GEMM_BATCH]);
    uint64_t reach = tb_add(least_listed, tb_tensor_span(tensor));
    problem->field[TB_GEMM_WIDE] |= tb_max(words, reach) >= TB_NARROW_LIMIT;
    call->needs_wide_indices = problem->field[TB_GEMM_WIDE];
    return status;
}
