/* The layout of a test case. Its values are in tables.c. */
#include "verify/test_case.h"

#include "base/array.h"
#include "base/sizes.h"

_Static_assert((int)TB_PATTERN_AXES == (int)TB_MAX_AXES, "a pattern has an axis for each of a tensor's");

/* The guard before an operand is a multiple of every alignment that matters to speed. */
enum { GUARD_BYTES_BEFORE = 4096, GUARD_BYTES_AFTER = 16384 };

/* Around an input lies NaN, which spoils any result that uses it. Around an output lies a number, because a
 * kernel that scaled a NaN there would leave the same bits. */
static const uint64_t INPUT_GUARD = UINT64_MAX, OUTPUT_GUARD = UINT64_C(0x4b4b4b4b4b4b4b4b);

void *tb_test_allocate_desc(tb_test_case *test, size_t bytes)
{
    return test->desc = calloc(1, bytes);
}

tb_test_operand *tb_test_add(tb_test_case *test, const char *name, const tb_type *type, unsigned access,
                             uint64_t alignment, cl_mem *in_desc)
{
    tb_test_operand *operand = &test->operands[test->operand_count++];
    uint64_t shift = test->options.is_padded ? alignment : alignment % TB_FULL_ALIGNMENT;
    operand->tensor = (tb_tensor){name, .offset = (GUARD_BYTES_BEFORE + shift) / type->bytes, .type = type,
                                  .access = access};
    operand->in_desc = in_desc;
    operand->scale = 1;
    return operand;
}

void tb_test_add_axis(tb_test_operand *operand, uint64_t length, uint64_t stride, uint64_t period,
                      uint64_t margin)
{
    size_t a = operand->rank++;
    operand->tensor.rank = operand->rank;
    bool repeats = period && tb_add(period, tb_mul(2, margin)) < length;
    operand->tensor.lengths[a] = length;
    operand->tensor.strides[a] = stride;
    operand->axes[a] =
        (tb_pattern_axis){length, stride, repeats ? period : length, .margin = repeats ? margin : 0};
}

uint64_t tb_odd_multiple(uint64_t unit, uint64_t least)
{
    return unit * (tb_ceil_div(least, unit) | 1);
}

static int by_stride(const void *first, const void *second)
{
    const tb_pattern_axis *const *a = first, *const *b = second;
    return TB_ORDER((*a)->stride, (*b)->stride);
}

/* From the fastest axis on. A matrix's axes are in order already, and all of them count. */
static size_t order_axes(tb_test_operand *operand, tb_pattern_axis *in_order[TB_MAX_AXES])
{
    bool is_matrix = operand->band.storage != TB_STORAGE_NONE;
    size_t count = 0;
    for (size_t a = 0; a < operand->rank; a++)
        if (is_matrix || operand->axes[a].length > 1)
            in_order[count++] = &operand->axes[a];
    if (!is_matrix)
        qsort(in_order, count, sizeof in_order[0], by_stride);
    return count;
}

static void make_pattern(tb_test_operand *operand)
{
    const tb_tensor *tensor = &operand->tensor;
    unsigned part_bytes = tensor->type->real->bytes;
    uint64_t span = tb_tensor_span(tensor);
    tb_pattern *p = &operand->pattern;
    *p = (tb_pattern){
        .total = tb_add(span, tensor->offset + GUARD_BYTES_AFTER / tensor->type->bytes),
        .axes = {{1, 1, 1, 0, 1}},
        .parts = tb_type_parts(tensor->type),
        .part_bytes = part_bytes,
        .guard = (tensor->access & TB_WRITTEN ? OUTPUT_GUARD : INPUT_GUARD) >> (64 - 8 * part_bytes),
    };
    p->offset = span ? tensor->offset : p->total;
    operand->table_length = span != 0;
    tb_pattern_axis *in_order[TB_MAX_AXES];
    size_t count = order_axes(operand, in_order);
    for (size_t a = 0; a < count; a++) {
        in_order[a]->table_stride = operand->table_length;
        operand->table_length = tb_mul(operand->table_length, tb_axis_table_length(in_order[a]));
        p->axes[a] = *in_order[a];
    }
    p->rank = tb_max(count, 1);
    p->band = operand->band;
    if (p->band.storage != TB_STORAGE_NONE)
        p->band.diagonal_in_table = p->axes[--p->rank].table_stride;
}

static tb_test_options options_for_type(const tb_test_options *given, const tb_problem *problem)
{
    tb_test_options options = *given;
    if (!tb_problem_type(problem)->is_complex)
        options.alpha[1] = options.beta[1] = 0;
    return options;
}

clblas_status tb_test_open(tb_test_case *test, const tb_problem *problem, const tb_test_options *options)
{
    *test = (tb_test_case){*problem, .options = options_for_type(options, problem)};
    clblas_status status = problem->op->verifier->set_up(test);
    for (tb_test_operand *operand = test->operands; operand < test->operands + test->operand_count;
         operand++) {
        make_pattern(operand);
        test->output_elements += operand->tensor.access & TB_WRITTEN ? tb_tensor_count(&operand->tensor) : 0;
    }
    return status;
}

bool tb_test_is_for(const tb_test_case *test, const tb_problem *problem, const tb_test_options *options)
{
    tb_test_options wanted = options_for_type(options, problem);
    // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison,cert-exp42-c,cert-flp37-c): it has no padding
    return tb_problem_equal(problem, &test->problem) && memcmp(&wanted, &test->options, sizeof wanted) == 0;
}

bool tb_test_updates_output(const tb_test_case *test)
{
    for (size_t i = 0; i < test->operand_count; i++)
        if ((test->operands[i].tensor.access & TB_READ) && (test->operands[i].tensor.access & TB_WRITTEN))
            return true;
    return false;
}

static void release(cl_mem buffer)
{
    if (buffer)
        clReleaseMemObject(buffer);
}

void tb_test_close(tb_test_case *test)
{
    for (tb_test_operand *operand = test->operands; operand < test->operands + test->operand_count;
         operand++) {
        release(operand->tensor.buffer);
        release(operand->device_table);
        release(operand->device_intervals);
        free(operand->values);
        free(operand->table);
        free(operand->expected);
        free(operand->intervals);
    }
    release(test->device_wrong_index);
    free(test->desc);
    free(test->worked_out);
    *test = (tb_test_case){0};
}

const double *tb_test_parts(const tb_test_operand *operand, const uint64_t *index)
{
    size_t entry = 0;
    for (size_t a = operand->rank; a-- > 0;)
        entry = entry * tb_axis_table_length(&operand->axes[a]) + tb_axis_fold(&operand->axes[a], index[a]);
    if (operand->blocks)
        return operand->values + tb_test_elements(operand, entry);
    return operand->values + entry * operand->pattern.parts;
}

tb_complex tb_test_value(const tb_test_operand *operand, const uint64_t *index)
{
    const double *parts = tb_test_parts(operand, index);
    return operand->tensor.type->is_complex ? tb_complex_of(parts) : tb_real(parts[0]);
}
