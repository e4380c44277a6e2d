/* The values of a test case: its operands' tables, and the intervals in which its outputs must lie. */
#include "verify/compare.h"

#include "base/array.h"
#include "base/sizes.h"
#include "verify/blas_operands.h"

#include <math.h>

/* Random decimals are drawn with this many more bits than their type has, so that small ones fill their
 * significands too. A power-limited GPU runs faster on data with many zero bits, which would flatter it. */
enum { EXTRA_DIGITS = 6 };

/* If an output's table would take more multiply-adds than MOST_TERMS, only a random sample of its entries is
 * computed, of at least LEAST_SAMPLE. */
static const double MOST_TERMS = 3e8, LEAST_SAMPLE = 4096;

/* SplitMix64's output function. */
static uint64_t scramble(uint64_t x)
{
    x = (x + 1) * UINT64_C(0x9e3779b97f4a7c15);
    x = (x ^ x >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ x >> 27) * UINT64_C(0x94d049bb133111eb);
    return x ^ x >> 31;
}

/* A value with no more digits than the type has. */
static double draw(tb_data data, const tb_type *type, uint64_t bits)
{
    if (data == TB_DATA_INTEGERS)
        return (int)(bits % 7) - 3;
    double sign = 1 - 2 * (double)(bits & 1);
    if (data == TB_DATA_SIGNS)
        return sign;
    if (tb_type_is_integer(type))
        return (int)(bits >> 56) - 128;
    unsigned digits = type->digits;
    /* `excess` becomes a mask of the low bits that do not fit the significand. */
    uint64_t magnitude = bits >> (64 - EXTRA_DIGITS - digits), excess = magnitude >> digits;
    excess |= excess >> 1;
    excess |= excess >> 2;
    excess |= excess >> 4;
    return sign * (double)(int64_t)(magnitude & ~excess) / (double)(INT64_C(1) << (digits + EXTRA_DIGITS));
}

/* Walks a table with the operand's first axis fastest. */
typedef struct {
    uint64_t folded[TB_MAX_AXES]; /* the table's index on each axis */
    size_t in_table;              /* the entry's position in operand->table */
} cursor;

static void advance(const tb_test_operand *operand, cursor *at)
{
    for (size_t a = 0; a < operand->rank; a++) {
        const tb_pattern_axis *axis = &operand->axes[a];
        at->in_table += axis->table_stride;
        if (++at->folded[a] < tb_axis_table_length(axis))
            return;
        at->in_table -= at->folded[a] * axis->table_stride;
        at->folded[a] = 0;
    }
}

/* An output that the call does not read starts as NaN. */
static double value_of(const tb_test_operand *operand, const cursor *at, size_t part, double random)
{
    if (!(operand->tensor.access & TB_READ))
        return NAN;
    if (operand->is_dominant && at->folded[TB_AXIS_IS_DIAGONAL])
        return part ? random : copysign(1 + fmin(fabs(random), 1), random);
    return (part ? operand->constant.im : operand->constant.re) + operand->scale * random;
}

static uint64_t first_draw(const tb_test_case *test, const tb_test_operand *operand)
{
    return scramble(scramble(test->options.seed) + (uint64_t)(operand - test->operands));
}

/* A block is an fp16 scale and random bits, and its elements lie in [-1, 1]. Unless the data are decimals,
 * the scale is a power of two, which keeps sums exact. */
static clblas_status draw_blocks(const tb_test_case *test, tb_test_operand *operand)
{
    const tb_type *type = operand->blocks;
    size_t elements = tb_test_elements(operand, operand->table_length), block_words = type->bytes / 2;
    uint16_t *words = operand->table = calloc(operand->table_length + 1, sizeof *words);
    operand->values = calloc(elements + 1, sizeof(double));
    if (!operand->values || !words)
        return tb_out_of_memory();
    uint64_t first = first_draw(test, operand);
    for (size_t i = 0; i < operand->table_length; i++) {
        uint64_t bits = scramble(first + i);
        words[i] = (uint16_t)bits;
        if (i % block_words)
            continue;
        double size = test->options.data == TB_DATA_DECIMALS ? 0.25 + 0.75 * ldexp((double)(bits >> 48), -16)
                      : bits & 2                             ? 1
                                                             : 0.5;
        tb_put_fp16(words, i, ldexp(bits & 1 ? -size : size, -(int)type->digits));
    }
    for (size_t i = 0; i < elements; i++)
        operand->values[i] = type->get(words, i);
    return CLBLAS_SUCCESS;
}

static clblas_status draw_table(const tb_test_case *test, tb_test_operand *operand)
{
    const tb_type *type = operand->tensor.type;
    size_t parts = operand->pattern.parts;
    operand->values = calloc(operand->table_length + 1, parts * sizeof(double));
    operand->table = calloc(operand->table_length + 1, type->bytes);
    if (!operand->values || !operand->table)
        return tb_out_of_memory();
    uint64_t first = first_draw(test, operand);
    cursor at = {{0}, 0};
    for (size_t entry = 0; entry < operand->table_length; entry++, advance(operand, &at)) {
        for (size_t part = 0, i = entry * parts; part < parts; part++, i++) {
            size_t in_table = at.in_table * parts + part;
            double random = draw(test->options.data, type, scramble(first + i));
            type->real->put(operand->table, in_table, value_of(operand, &at, part, random));
            operand->values[i] = type->real->get(operand->table, in_table);
        }
    }
    return CLBLAS_SUCCESS;
}

/* The value rounded to the type, as ordered bits. */
static uint64_t rounded(const tb_type *real, double value)
{
    uint64_t element = 0;
    real->put(&element, 0, value);
    return tb_ordered_bits(tb_load_part(&element, 0, real->bytes), real->bytes);
}

/* Rounding is monotonic, so the ends of the interval are rounded just as a result is. That allows for
 * overflow and for subnormal numbers, and for nothing more. The reference is NaN only if a scalar is, and
 * then any result is accepted. An integer is either exact, or was not computed. */
static tb_interval interval_around(const tb_type *real, double value, double bound)
{
    if (isnan(value - bound) || isnan(value + bound) || (tb_type_is_integer(real) && isinf(bound)))
        return (tb_interval){0, UINT64_MAX};
    return (tb_interval){rounded(real, value - bound), rounded(real, value + bound)};
}

/* A table's entry stands for the first element that has it. */
static tb_expected reference_at(const tb_test_case *test, const tb_test_operand *output, const cursor *at)
{
    uint64_t index[TB_MAX_AXES];
    for (size_t a = 0; a < output->rank; a++) {
        const tb_pattern_axis *axis = &output->axes[a];
        bool is_in_last_margin = at->folded[a] >= axis->margin + axis->period;
        index[a] = at->folded[a] + (is_in_last_margin ? axis->length - tb_axis_table_length(axis) : 0);
    }
    return test->problem.op->verifier->reference(test, (size_t)(output - test->operands), index);
}

static clblas_status compute_expected(tb_test_case *test, tb_test_operand *output)
{
    const tb_type *real = output->tensor.type->real;
    size_t parts = output->pattern.parts, length = output->table_length, computed = 0;
    output->expected = calloc(length + 1, sizeof *output->expected);
    output->intervals = calloc(length + 1, parts * sizeof *output->intervals);
    if (!output->expected || !output->intervals)
        return tb_out_of_memory();
    double terms = 1 + test->problem.op->flops(&test->problem) / 2 / (double)test->output_elements;
    uint64_t one_in = (uint64_t)ceil((double)length / fmax(MOST_TERMS / terms, LEAST_SAMPLE));
    cursor at = {{0}, 0};
    for (size_t entry = 0; entry < length; entry++, advance(output, &at)) {
        bool is_sampled = one_in == 1 || entry == 0 || entry == length - 1 || scramble(entry) % one_in == 0;
        tb_expected e = is_sampled ? reference_at(test, output, &at) : (tb_expected){.bound = INFINITY};
        computed += is_sampled;
        output->expected[at.in_table] = e;
        for (size_t part = 0; part < parts; part++)
            output->intervals[at.in_table * parts + part] =
                interval_around(real, part ? e.value.im : e.value.re, e.bound);
    }
    uint64_t elements = tb_tensor_count(&output->tensor);
    test->compared_elements +=
        computed == length ? elements : (uint64_t)((double)elements * (double)computed / (double)length);
    return CLBLAS_SUCCESS;
}

clblas_status tb_test_compute(tb_test_case *test)
{
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < test->operand_count && !status; i++)
        status = (test->operands[i].blocks ? draw_blocks : draw_table)(test, &test->operands[i]);
    if (!status && test->problem.op->verifier->prepare)
        status = test->problem.op->verifier->prepare(test);
    for (size_t i = 0; i < test->operand_count && !status; i++)
        if (test->operands[i].tensor.access & TB_WRITTEN)
            status = compute_expected(test, &test->operands[i]);
    return status;
}
