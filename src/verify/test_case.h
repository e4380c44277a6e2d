/* A test case: a call of any operation on generated operands, with its right answer. The self-check, the
 * tuners, the profiler and the benchmark all verify through it.
 *
 * Each operand is a small table of values that repeats along its axes (cl/verify/pattern.h). The output then
 * repeats too, so the host computes a reference only for its table, and yet every element is checked. What a
 * call must not read is NaN, and the guard zones around an output must stay as they were.
 *
 * A "part" of an element is a real number: a complex element has two. */
#ifndef TB_TEST_CASE_H
#define TB_TEST_CASE_H

#include "cl/verify/pattern.h"
#include "core/call.h"
#include "core/elements.h"
#include "core/family.h"

typedef enum {
    TB_DATA_DECIMALS, /* random in (-1, 1), with all the digits of their type; int8 takes its whole range */
    TB_DATA_INTEGERS, /* from -3 to 3 */
    TB_DATA_SIGNS     /* 1 and -1, so that sums are exact in any order, and no error is allowed in them */
} tb_data;

/* The part of a call that is not in its problem. An operation ignores the options that do not apply to it.
 * The struct has no padding bytes, so that it can be hashed. */
typedef struct {
    double alpha[2], beta[2];
    double max_l2_norm; /* a limit on the mean squared error, or 0 for none */
    uint64_t seed;
    tb_data data;
    bool is_padded;          /* offsets and gaps in every operand, within its alignment class */
    bool is_row_major;       /* the problem's sizes are then those of the row-major call */
    bool flips;              /* a filter's taps run backwards */
    bool has_device_scalars; /* alpha and beta are passed in buffers, where the routine allows that */
} tb_test_options;

#define TB_PLAIN_OPTIONS ((tb_test_options){.alpha = {1, 0}})

/* What an element of an output should be before it is rounded to its type, and how far each part may be off.
 */
typedef struct {
    tb_complex value;
    double bound;
} tb_expected;

typedef struct {
    /* The operation sets these. */
    tb_tensor tensor;
    cl_mem *in_desc; /* the descriptor's member that is to hold the buffer */
    size_t rank;
    tb_pattern_axis axes[TB_MAX_AXES];
    tb_pattern_band band;
    /* Each value is constant + scale times a random one, rounded to the type. */
    double scale;
    tb_complex constant;
    bool is_dominant; /* a matrix whose diagonal outweighs the rest; see blas_operands.h */
    /* NULL, or the type of the blocks along its first axis. Its tensor, axes and table count their words. */
    const tb_type *blocks;
    bool is_weights; /* programs do not find it in the cache, so it is not timed there either */

    /* The verify module sets the rest. */
    tb_pattern pattern;
    size_t table_length;
    double *values; /* each part of each entry of its table, before the call; the first axis is fastest */
    void *table;    /* the same in its own type, and in the order of the pattern's axes */
    /* Only for an output, in the order of `table`. An entry that was not computed has a bound of INFINITY. */
    tb_expected *expected;
    tb_interval *intervals; /* the accepted range of each part */
    cl_mem device_table, device_intervals;
} tb_test_operand;

typedef struct {
    tb_problem problem;
    tb_test_options options;
    void *desc; /* the descriptor, followed by whatever it points to */
    tb_test_operand operands[TB_MAX_BUFFERS];
    size_t operand_count;
    uint64_t output_elements;
    uint64_t compared_elements; /* the others cost too much to compute, and are only checked for NaN */
    void *worked_out;           /* the result of the verifier's `prepare`; tb_test_close() frees it */
    cl_mem device_wrong_index;
} tb_test_case;

/* Ways to make a small problem from a large one: a few elements, a few tiles with a partial one at each edge,
 * or odd sizes and addresses. The first two run the same programs as the large one. */
typedef enum { TB_SHRINK_TINY, TB_SHRINK_RAGGED, TB_SHRINK_MISALIGNED } tb_shrink;

/* The options that matter to an operation, for which the commands have flags. */
enum { TB_TAKES_ALPHA = 1, TB_TAKES_BETA = 2, TB_TAKES_FLIP = 4 };

typedef struct tb_self_check tb_self_check;
typedef struct tb_sample tb_sample;

/* The hooks through which an operation is verified. */
struct tb_verifier {
    unsigned options; /* TB_TAKES_ flags */
    /* Makes the descriptor and adds the operands, with the functions below. */
    clblas_status (*set_up)(tb_test_case *test);
    /* Optional. Works out what many elements share, such as the solution of a system. */
    clblas_status (*prepare)(tb_test_case *test);
    /* The element of operands[output] at an index for each of its axes. */
    tb_expected (*reference)(const tb_test_case *test, size_t output, const uint64_t *index);
    void (*shrink)(tb_problem *problem, tb_shrink how);
    /* Optional. Sets the problem's fields that depend on alpha, such as permute's `scaling`. */
    void (*follow_alpha)(tb_problem *problem, double alpha);
    /* Optional. The self-check's test problems, if a tiny and a ragged one would miss paths in a kernel. */
    size_t (*samples)(const tb_self_check *check, tb_sample *samples);
};

/* Lays out the operands and makes the descriptor, which has no buffers yet. Close it after an error too. */
clblas_status tb_test_open(tb_test_case *test, const tb_problem *problem, const tb_test_options *options);
void tb_test_close(tb_test_case *test);

/* Whether it was opened with these, and has not been closed. */
bool tb_test_is_for(const tb_test_case *test, const tb_problem *problem, const tb_test_options *options);

/* Whether the call reads an output, so that a second call gives another result. */
bool tb_test_updates_output(const tb_test_case *test);

/* Fills the operands' tables with random values, and computes the expected outputs. */
clblas_status tb_test_compute(tb_test_case *test);

static inline size_t tb_test_operand_bytes(const tb_test_operand *operand)
{
    return operand->pattern.total * operand->tensor.type->bytes;
}

/* The elements in a length along the operand's first axis. */
static inline uint64_t tb_test_elements(const tb_test_operand *operand, uint64_t length)
{
    const tb_type *blocks = operand->blocks;
    return blocks ? length / tb_stored_length(blocks, blocks->block_length) * blocks->block_length : length;
}

/* For `set_up`. */

/* Allocates test->desc, zeroed. NULL when out of memory. */
void *tb_test_allocate_desc(tb_test_case *test, size_t bytes);

/* Adds an operand whose first element has this alignment class. Its tensor.offset is for the descriptor. */
tb_test_operand *tb_test_add(tb_test_case *test, const char *name, const tb_type *type, unsigned access,
                             uint64_t alignment, cl_mem *in_desc);

/* Adds an axis. The operand's values repeat along it every `period` elements, except in the first and last
 * `margin`. With a period of 0 they do not repeat. */
void tb_test_add_axis(tb_test_operand *operand, uint64_t length, uint64_t stride, uint64_t period,
                      uint64_t margin);

/* The least odd multiple of `unit` from `least` on. As a stride, it is aligned to `unit` and no more. */
uint64_t tb_odd_multiple(uint64_t unit, uint64_t least);

/* For `reference`: an operand's element before the call, and the place of its first part in `values`. */
tb_complex tb_test_value(const tb_test_operand *operand, const uint64_t *index);
const double *tb_test_parts(const tb_test_operand *operand, const uint64_t *index);

#endif
