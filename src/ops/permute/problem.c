/* The permute operation's fields and families. */
#include "ops/permute/permute.h"

#include "core/single_launch.h"
#include "core/spread.h"

#include <inttypes.h>

#define MAX_SIZE (UINT64_C(1) << 62)

static const tb_field fields[TB_PERMUTE_FIELD_COUNT] = {
    TB_PRECISION_FIELD,
    {"rank", TB_FIELD_SIZE, 0, TB_PERMUTE_AXES, 1, "the number of axes; 0: as many as have a size"},
    {"size1", TB_FIELD_SIZE, 4096, MAX_SIZE, 1, "the length of x's fastest axis"},
    {"size2", TB_FIELD_SIZE, 4096, MAX_SIZE, 0.3F, "of its second axis"},
    {"size3", TB_FIELD_SIZE, 1, MAX_SIZE, 0.3F, "of its third"},
    {"size4", TB_FIELD_SIZE, 1, MAX_SIZE, 0.3F, "of its fourth"},
    {"size5", TB_FIELD_SIZE, 1, MAX_SIZE, 0.3F, "of its fifth"},
    {"size6", TB_FIELD_SIZE, 1, MAX_SIZE, 0.3F, "of its sixth"},
    {"size7", TB_FIELD_SIZE, 1, MAX_SIZE, 0.3F, "of its seventh"},
    {"size8", TB_FIELD_SIZE, 1, MAX_SIZE, 0.3F, "of its eighth"},
    {"order", TB_FIELD_VARIANT, 0, 87654321, 1, "x's axes from y's fastest on, as digits: 213; 0: reversed"},
    {"transposes", TB_FIELD_KIND, 0, 1, 0, "1: x and y differ in their fastest axis; follows from the order"},
    {"align_x", TB_FIELD_VARIANT, 0, 16, 6, "x's alignment class in bytes; 0: that of a packed tensor"},
    {"align_y", TB_FIELD_VARIANT, 0, 16, 6, "y's alignment class in bytes; 0: that of a packed tensor"},
    {"gapped", TB_FIELD_VARIANT, 0, 1, 0.1F, "1: gaps keep axes from merging"},
    {"scaling", TB_FIELD_VARIANT, 0, 2, 0.1F,
     "0: alpha is 1, 1: another alpha or conjugation, 2: alpha is 0"},
    {"wide", TB_FIELD_VARIANT, 0, 1, 0.1F, "1: 64-bit indices, which tensors of 2^31 elements get anyway"},
};

tb_permutation tb_permutation_of(const tb_problem *problem)
{
    tb_permutation p = {.rank = problem->field[TB_PERMUTE_RANK]};
    uint64_t digits = problem->field[TB_PERMUTE_ORDER];
    for (size_t a = TB_PERMUTE_AXES; a-- > 0;) {
        p.lengths[a] = problem->field[TB_PERMUTE_SIZE + a];
        p.by_y[a] = a < p.rank ? digits % 10 - 1 : a;
        digits /= a < p.rank ? 10 : 1;
    }
    return p;
}

double tb_permute_alpha(const tb_problem *problem)
{
    static const double alphas[] = {[TB_MOVES_BITS] = 1, [TB_SCALES] = -2, [TB_WRITES_ZEROS] = 0};
    return alphas[problem->field[TB_PERMUTE_SCALING]];
}

void tb_permute_desc(const tb_problem *problem, uint64_t gap, clblas_permute_desc *desc)
{
    tb_permutation p = tb_permutation_of(problem);
    *desc = (clblas_permute_desc){.struct_size = sizeof *desc,
                                  .type = problem->field[TB_PRECISION],
                                  .rank = p.rank,
                                  .alpha = {tb_permute_alpha(problem)}};
    uint64_t x_stride = 1, y_stride = 1;
    for (size_t a = 0; a < p.rank; a++) {
        desc->lengths[a] = p.lengths[a];
        desc->x_strides[a] = x_stride;
        desc->y_strides[p.by_y[a]] = y_stride;
        x_stride = tb_add(tb_mul(x_stride, p.lengths[a]), gap);
        y_stride = tb_add(tb_mul(y_stride, p.lengths[p.by_y[a]]), gap);
    }
}

static clblas_status complete_sizes(tb_problem *problem)
{
    uint64_t *f = problem->field, elements = 1, last = 1;
    for (size_t a = 0; a < TB_PERMUTE_AXES; a++) {
        if (!f[TB_PERMUTE_SIZE + a])
            return tb_fail(CLBLAS_INVALID_ARGUMENT, "size%zu is 0, but must be at least 1", a + 1);
        elements = tb_mul(elements, f[TB_PERMUTE_SIZE + a]);
        last = f[TB_PERMUTE_SIZE + a] > 1 ? a + 1 : last;
    }
    if (tb_mul(elements, tb_problem_type(problem)->bytes) > MAX_SIZE)
        return tb_fail(CLBLAS_SIZE_OVERFLOW, "the sizes give a tensor whose size overflows");
    f[TB_PERMUTE_RANK] = f[TB_PERMUTE_RANK] ? f[TB_PERMUTE_RANK] : last;
    if (f[TB_PERMUTE_RANK] < last)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "rank is %" PRIu64 ", but size%" PRIu64 " is %" PRIu64,
                       f[TB_PERMUTE_RANK], last, f[TB_PERMUTE_SIZE + last - 1]);
    return CLBLAS_SUCCESS;
}

static clblas_status complete_order(uint64_t *f)
{
    uint64_t rank = f[TB_PERMUTE_RANK], reversed = 0, seen = 0, count = 0;
    for (uint64_t axis = rank; axis > 0; axis--)
        reversed = 10 * reversed + axis;
    f[TB_PERMUTE_ORDER] = f[TB_PERMUTE_ORDER] ? f[TB_PERMUTE_ORDER] : reversed;
    for (uint64_t digits = f[TB_PERMUTE_ORDER]; digits; digits /= 10, count++)
        seen |= 1U << digits % 10;
    if (count != rank || seen != (2U << rank) - 2)
        return tb_fail(CLBLAS_INVALID_ARGUMENT,
                       "order is %" PRIu64 ", but must have each digit from 1 to %" PRIu64 " once",
                       f[TB_PERMUTE_ORDER], rank);
    return CLBLAS_SUCCESS;
}

/* The canonical form, in aligned buffers. */
static tb_problem packed_form(const tb_problem *problem)
{
    clblas_permute_desc desc;
    tb_problem packed;
    tb_permute_desc(problem, problem->field[TB_PERMUTE_GAPPED] ? TB_FULL_ALIGNMENT : 0, &desc);
    tb_permute_problem(&desc, &packed);
    return packed;
}

static clblas_status complete(tb_problem *problem)
{
    clblas_status status = complete_sizes(problem);
    if (status || (status = complete_order(problem->field)))
        return status;
    tb_problem packed = packed_form(problem);
    packed.field[TB_PERMUTE_WIDE] |= problem->field[TB_PERMUTE_WIDE];
    for (size_t i = TB_PERMUTE_ALIGN_X; i <= TB_PERMUTE_ALIGN_Y && !status; i++) {
        status = tb_complete_alignment(problem, i, tb_problem_type(problem)->bytes, packed.field[i]);
        packed.field[i] = problem->field[i];
    }
    *problem = packed;
    return status;
}

static bool is_derived(const tb_problem *problem, size_t field)
{
    if (field == TB_PERMUTE_ALIGN_X || field == TB_PERMUTE_ALIGN_Y)
        return problem->field[field] == packed_form(problem).field[field];
    return field == TB_PERMUTE_RANK || field == TB_PERMUTE_TRANSPOSES;
}

static double bytes(const tb_problem *problem)
{
    double total = problem->field[TB_PERMUTE_SCALING] == TB_WRITES_ZEROS ? 1 : 2;
    for (size_t a = 0; a < TB_PERMUTE_AXES; a++)
        total *= (double)problem->field[TB_PERMUTE_SIZE + a];
    return total * tb_problem_type(problem)->bytes;
}

static clblas_status set_sizes(tb_problem *problem, const uint64_t *values, size_t count)
{
    uint64_t *rank = &problem->field[TB_PERMUTE_RANK];
    if (*rank && *rank != count)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "sizes has %zu numbers, but the rank is %" PRIu64, count,
                       *rank);
    *rank = count;
    for (size_t a = 0; a < TB_PERMUTE_AXES; a++)
        problem->field[TB_PERMUTE_SIZE + a] = a < count ? values[a] : 1;
    return CLBLAS_SUCCESS;
}

static clblas_status set_perm(tb_problem *problem, const uint64_t *values, size_t count)
{
    uint64_t *f = problem->field, seen = 0;
    if (f[TB_PERMUTE_RANK] && f[TB_PERMUTE_RANK] != count)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "perm has %zu numbers, but the rank is %" PRIu64, count,
                       f[TB_PERMUTE_RANK]);
    f[TB_PERMUTE_RANK] = count;
    f[TB_PERMUTE_ORDER] = 0;
    for (size_t k = 0; k < count; k++) {
        if (values[k] >= count || seen >> values[k] & 1)
            return tb_fail(CLBLAS_INVALID_ARGUMENT, "perm must have each number from 0 to %zu once",
                           count - 1);
        seen |= 1U << values[k];
        f[TB_PERMUTE_ORDER] = 10 * f[TB_PERMUTE_ORDER] + values[k] + 1;
    }
    return CLBLAS_SUCCESS;
}

static const tb_list_field lists[] = {
    {"sizes", "all of x's lengths, from its fastest axis on: 384,59,2320", set_sizes},
    {"perm", "the order, counting x's axes from 0: 2,1,0", set_perm},
};

extern const tb_family tb_permute_blocks, tb_permute_transpose, tb_permute_copy;

static const tb_family *const families[] = {&tb_permute_blocks, &tb_permute_transpose, &tb_permute_copy};

enum { X = TB_PERMUTE_SIZE, Y, Z };

static const tb_shape_class shape_classes[] = {
    {"transpose", 40, {{X, 64, 16384}, {Y, 64, 16384}}, .ragged = 0.2},
    {"channels",
     25,
     {{X, 32, 16384}, {Y, 16, 1024}, {Z, 2, 128}, {TB_PERMUTE_ORDER, 213, 213}},
     .ragged = 0.2},
    {"heads", 25, {{X, 32, 256}, {Y, 8, 64}, {Z, 64, 8192}, {TB_PERMUTE_ORDER, 132, 132}}, .ragged = 0.1},
    {"interleaved", 10, {{X, 2, 8}, {Y, 1 << 14, 1 << 23}}, .ragged = 0.2},
};

static const tb_spread spread = {shape_classes, TB_COUNT(shape_classes), .weight = 4};

const tb_op tb_permute_op = {
    .name = "permute",
    .kernel_family = "permute",
    .code = CLBLAS_OP_PERMUTE,
    .example = "--sizes 384,59,2320 --perm 2,1,0",
    .fields = fields,
    .field_count = TB_COUNT(fields),
    .lists = lists,
    .list_count = TB_COUNT(lists),
    .families = families,
    .family_count = TB_COUNT(families),
    .operand_count = TB_PERMUTE_OPERAND_COUNT,
    .form = tb_permute_form,
    .complete = complete,
    .is_derived = is_derived,
    .flops = tb_no_flops,
    .bytes = bytes,
    .verifier = &tb_permute_verifier,
    .spread = &spread,
};
