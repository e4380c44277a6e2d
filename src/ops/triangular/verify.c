/* The test operands and references of symm, trmm and trsm. A repeats along both axes, and the vectors repeat.
 *
 * The results do not repeat along a vector. But rows of M that are PERIOD_A apart are equal as far as the
 * shorter goes, so one running sum for each residue gives all of them in a single pass. */
#include "base/array.h"
#include "base/sizes.h"
#include "ops/triangular/blocks.h"
#include "verify/blas_operands.h"
#include "verify/bound.h"
#include "verify/self_check.h"

#include <math.h>

enum { PERIOD_A = 31, PERIOD_VECTORS = 37 };

typedef struct {
    tb_triangular_desc desc;
    tb_problem column_major;
    tb_complex alpha, beta;
} test_desc;

static size_t leading_dimension(const tb_test_case *test, uint64_t rows)
{
    return rows + (test->options.is_padded ? TB_FULL_ALIGNMENT : 0);
}

static void add_a(tb_test_case *test, const tb_triangular_desc *d, uint64_t order, clblas_matrix *matrix)
{
    bool is_upper = d->uplo == CLBLAS_UPPER;
    tb_test_operand *a =
        tb_test_add(test, "a", tb_type_of(d->type), TB_READ, TB_FULL_ALIGNMENT, &matrix->buffer);
    matrix->offset = a->tensor.offset;
    matrix->ld = leading_dimension(test, order);
    const tb_test_matrix triangle = {TB_STORAGE_FULL,
                                     order,
                                     order,
                                     is_upper ? 0 : order,
                                     is_upper ? order : 0,
                                     d->diag == CLBLAS_UNIT,
                                     matrix->ld,
                                     PERIOD_A,
                                     PERIOD_A};
    matrix->stride = tb_test_add_matrix_axes(a, &triangle, d->batch);
    if (test->problem.op != &tb_symm_op)
        tb_test_make_dominant(a);
}

/* The axes are the element, the vector and the batch. */
static void add_vectors(tb_test_case *test, const tb_triangular_desc *d, const char *name,
                        const tb_type *type, unsigned access, clblas_matrix *matrix)
{
    bool is_left = d->side == CLBLAS_LEFT;
    tb_test_operand *operand = tb_test_add(test, name, type, access, TB_FULL_ALIGNMENT, &matrix->buffer);
    matrix->offset = operand->tensor.offset;
    matrix->ld = leading_dimension(test, d->m);
    matrix->stride = tb_mul(matrix->ld, d->n);
    tb_test_add_axis(operand, is_left ? d->m : d->n, is_left ? 1 : matrix->ld, 0, 0);
    tb_test_add_axis(operand, is_left ? d->n : d->m, is_left ? matrix->ld : 1, PERIOD_VECTORS, 0);
    tb_test_add_axis(operand, d->batch, matrix->stride, TB_PERIOD_BATCH, 0);
}

static clblas_status set_up(tb_test_case *test)
{
    test_desc *made = tb_test_allocate_desc(test, sizeof *made);
    if (!made)
        return tb_out_of_memory();
    const tb_type *type = tb_problem_type(&test->problem);
    const tb_test_options *options = &test->options;
    bool is_symm = test->problem.op == &tb_symm_op;
    tb_triangular_desc *desc = &made->desc;
    *desc = tb_triangular_describe(&test->problem);
    made->column_major = test->problem;
    if (options->is_row_major) {
        desc->layout = CLBLAS_ROW_MAJOR;
        test->problem.op->swap_layout(&made->column_major);
    }
    const tb_triangular_desc d = tb_triangular_describe(&made->column_major);
    add_a(test, &d, tb_triangular_order(&made->column_major), &desc->a);
    add_vectors(test, &d, "b", type, is_symm ? TB_READ : TB_READ | TB_WRITTEN, &desc->b);
    if (is_symm)
        add_vectors(test, &d, "c", type,
                    !tb_is_real_value(tb_complex_of(options->beta), 0) ? TB_READ | TB_WRITTEN : TB_WRITTEN,
                    &desc->c);
    if (d.in_blocks)
        add_vectors(test, &d, "c", type->accumulator, TB_READ, &desc->c);
    made->alpha = tb_test_add_scalar(test, "alpha", type, options->alpha, &desc->alpha);
    if (is_symm)
        made->beta = tb_test_add_scalar(test, "beta", type, options->beta, &desc->beta);
    return CLBLAS_SUCCESS;
}

/* Terms of a row of M times a vector: their sum, the sum of their sizes, and the error that they inherit. */
typedef struct {
    tb_complex value;
    double size, error;
} row_sum;

/* The elements of M off its diagonal, on one side of it, with their running sums. */
typedef struct {
    tb_complex m[PERIOD_A][PERIOD_A];
    bool is_lower;
    row_sum sums[PERIOD_A];
} strict_triangle;

/* One vector's way through `prepare`. */
typedef struct {
    const tb_test_case *test;
    const test_desc *made;
    tb_triangular_desc desc;
    uint64_t order, vector, product;
    tb_expected *results;
} vector_job;

static void open_triangle(const vector_job *job, clblas_transpose trans, strict_triangle *t)
{
    tb_triangular_desc desc = job->desc;
    desc.trans = trans;
    bool is_k_major = tb_triangular_is_k_major(&desc);
    *t = (strict_triangle){.is_lower = tb_triangular_is_lower(&desc)};
    for (uint64_t i = 0; i < tb_min(job->order, PERIOD_A); i++)
        for (uint64_t k = 0; k < tb_min(job->order, PERIOD_A); k++) {
            tb_complex x =
                tb_test_value(&job->test->operands[TB_TRIANGULAR_A],
                              (uint64_t[]){is_k_major ? k : i, is_k_major ? i : k, job->product, 0});
            t->m[k][i] = trans == CLBLAS_CONJ_TRANS ? tb_conj(x) : x;
        }
}

static void add_column(strict_triangle *t, uint64_t k, tb_expected x)
{
    for (size_t i = 0; i < PERIOD_A; i++) {
        tb_complex m = t->m[k % PERIOD_A][i];
        t->sums[i].value = tb_cadd(t->sums[i].value, tb_cmul(m, x.value));
        t->sums[i].size += tb_cabs1(m) * tb_cabs1(x.value);
        t->sums[i].error += tb_cabs1(m) * x.bound;
    }
}

static tb_complex element_of(const vector_job *job, size_t operand, uint64_t i)
{
    return tb_test_value(&job->test->operands[operand], (uint64_t[]){i, job->vector, job->product});
}

static tb_complex diagonal_of(const vector_job *job, uint64_t i)
{
    tb_complex d = tb_test_matrix_value(&job->test->operands[TB_TRIANGULAR_A], i, i, job->product);
    return job->desc.is_hermitian ? tb_real(d.re) : job->desc.trans == CLBLAS_CONJ_TRANS ? tb_conj(d) : d;
}

/* The error of a result whose terms have this size. A sequence stores it once more for each halving. */
static double rounding_error(const vector_job *job, double size)
{
    const tb_type *type = tb_type_of(job->desc.type);
    uint64_t order = tb_triangle_order(&job->made->column_major);
    double stores =
        order > TB_LEAST_LEAF && !job->desc.in_blocks ? ceil(log2((double)order / TB_LEAST_LEAF)) : 0;
    return (tb_sum_error_factor(order) + stores) * tb_unit_roundoff(type->accumulator) * size +
           (tb_type_is_widened(type) ? stores * tb_storage_error(type, size) : 0);
}

/* Adds alpha times one strict triangle's product to the results, whose bounds hold sizes for now. */
static void add_product(const vector_job *job, clblas_transpose trans)
{
    strict_triangle t;
    open_triangle(job, trans, &t);
    for (uint64_t step = 0; step < job->order; step++) {
        uint64_t i = t.is_lower ? step : job->order - 1 - step;
        if (job->desc.in_blocks && (i + !t.is_lower) % TB_TRIANGLE_BLOCK == 0)
            memset(t.sums, 0, sizeof t.sums);
        job->results[i].value =
            tb_cadd(job->results[i].value, tb_cmul(job->made->alpha, t.sums[i % PERIOD_A].value));
        job->results[i].bound += tb_cabs1(job->made->alpha) * t.sums[i % PERIOD_A].size;
        add_column(&t, i, (tb_expected){element_of(job, TB_TRIANGULAR_B, i), 0});
    }
}

/* The factor of C's element i. */
static tb_complex c_factor(const vector_job *job, uint64_t i)
{
    uint64_t alone = tb_triangular_is_lower(&job->desc) ? 0 : (job->order - 1) / TB_TRIANGLE_BLOCK;
    return job->desc.in_blocks && i / TB_TRIANGLE_BLOCK != alone ? job->made->alpha : job->made->beta;
}

static void multiply(const vector_job *job)
{
    add_product(job, job->desc.trans);
    if (job->test->problem.op == &tb_symm_op)
        add_product(job, job->desc.is_hermitian ? CLBLAS_CONJ_TRANS : CLBLAS_TRANS);
    for (uint64_t i = 0; i < job->order; i++) {
        tb_complex alpha = job->made->alpha, d = diagonal_of(job, i), b = element_of(job, TB_TRIANGULAR_B, i);
        tb_complex factor = c_factor(job, i);
        tb_complex c = tb_is_real_value(factor, 0) ? factor : element_of(job, TB_TRIANGULAR_C, i);
        tb_expected *e = &job->results[i];
        e->value = tb_cadd(e->value, tb_cadd(tb_cmul(tb_cmul(alpha, d), b), tb_cmul(factor, c)));
        e->bound = rounding_error(job, e->bound + tb_cabs1(alpha) * tb_cabs1(d) * tb_cabs1(b) +
                                           tb_cabs1(factor) * tb_cabs1(c));
    }
}

/* Later rows may use an element as it is stored. */
static void solve(const vector_job *job)
{
    strict_triangle t;
    open_triangle(job, job->desc.trans, &t);
    for (uint64_t step = 0; step < job->order; step++) {
        uint64_t i = t.is_lower ? step : job->order - 1 - step;
        const row_sum *sum = &t.sums[i % PERIOD_A];
        tb_complex alpha = job->made->alpha, b = element_of(job, TB_TRIANGULAR_B, i), d = diagonal_of(job, i);
        double error = sum->error + rounding_error(job, sum->size + tb_cabs1(alpha) * tb_cabs1(b));
        tb_expected x = job->results[i] = (tb_expected){tb_cdiv(tb_csub(tb_cmul(alpha, b), sum->value), d),
                                                        error * tb_cabs1(tb_cdiv(tb_real(1), d))};
        x.bound += tb_storage_error(tb_type_of(job->desc.type), tb_cabs1(x.value) + x.bound);
        add_column(&t, i, x);
    }
}

static tb_expected *results_of(const tb_test_case *test, uint64_t vector, uint64_t product)
{
    uint64_t order = tb_triangular_order(&((const test_desc *)test->desc)->column_major);
    return (tb_expected *)test->worked_out + (product * PERIOD_VECTORS + vector) * order;
}

static clblas_status prepare(tb_test_case *test)
{
    const test_desc *made = test->desc;
    const tb_problem *problem = &made->column_major;
    vector_job job = {test, made, tb_triangular_describe(problem), .order = tb_triangular_order(problem)};
    uint64_t products = tb_min(job.desc.batch, TB_PERIOD_BATCH);
    if (!(test->worked_out = calloc(job.order, products * PERIOD_VECTORS * sizeof(tb_expected))))
        return tb_out_of_memory();
    for (job.product = 0; job.product < products; job.product++)
        for (job.vector = 0; job.vector < tb_min(tb_triangular_count(problem), PERIOD_VECTORS);
             job.vector++) {
            job.results = results_of(test, job.vector, job.product);
            (problem->op == &tb_trsm_op ? solve : multiply)(&job);
        }
    return CLBLAS_SUCCESS;
}

static tb_expected reference(const tb_test_case *test, size_t output, const uint64_t *index)
{
    (void)output;
    return results_of(test, index[1], index[2])[index[0]];
}

static void resize(tb_problem *problem, uint64_t order, uint64_t count, uint64_t batch)
{
    uint64_t *f = problem->field;
    f[f[TB_TRIANGULAR_SIDE] ? TB_TRIANGULAR_N : TB_TRIANGULAR_M] = order;
    f[f[TB_TRIANGULAR_SIDE] ? TB_TRIANGULAR_M : TB_TRIANGULAR_N] = count;
    if (problem->op == &tb_trsm_op)
        f[TB_TRSM_BATCH] = batch;
}

/* Every family with a kernel takes the ragged order, unless it has several blocks. */
static void shrink(tb_problem *problem, tb_shrink how)
{
    uint64_t ragged = tb_triangular_is_in_blocks(problem) ? 296 : 104, odd = how == TB_SHRINK_MISALIGNED;
    resize(problem, tb_min(tb_triangular_order(problem), how == TB_SHRINK_TINY ? 24 : ragged - odd),
           tb_min(tb_triangular_count(problem), how == TB_SHRINK_TINY ? 8 : 136 - odd),
           tb_min(tb_triangle_count(problem), 2));
}

/* A program serves both triangles, both kinds of diagonal, and orders up to the plan's tile[0]. */
static size_t samples(const tb_self_check *check, tb_sample *made)
{
    static const char *const names[] = {"the largest order", "a ragged upper triangle", "a tiny triangle",
                                        "lower blocks", "upper blocks"};
    tb_plan callers;
    tb_config_plan(check->config, check->device, check->problem, &callers);
    const uint64_t orders[] = {callers.tile[0], callers.tile[0] - 3, 5, TB_TRIANGLE_BLOCK + 19,
                               TB_TRIANGLE_BLOCK + 19};
    size_t count = 0;
    for (size_t i = 0; i < (check->problem->op == &tb_trmm_op ? 5 : 3); i++) {
        tb_sample *sample = &made[count];
        *sample = (tb_sample){
            names[i], *check->problem,
            .options = {{-2, 0.5}, {i == 1 ? 0 : 2, 0}, .is_padded = i > 0, .has_device_scalars = i == 2}};
        uint64_t *f = sample->problem.field;
        resize(&sample->problem, orders[i], i == 0 ? 3 : 137, 1 + (i > 0));
        f[TB_TRIANGULAR_UPLO] = i != 1 && i != 4;
        if (check->problem->op != &tb_symm_op)
            f[TB_TRIANGULAR_DIAG] = i == 2 || i == 3;
        if (check->problem->op == &tb_trmm_op)
            f[TB_TRMM_DIAGONAL_BLOCKS] = i >= 3;
        if (tb_self_check_fits(check, check->config, &sample->problem))
            tb_config_plan(check->config, check->device, &sample->problem, &made[count++].plan);
    }
    return count;
}

#define HOOKS                                                                                                \
    .set_up = set_up, .prepare = prepare, .reference = reference, .shrink = shrink, .samples = samples

const tb_verifier tb_symm_verifier = {.options = TB_TAKES_ALPHA | TB_TAKES_BETA, HOOKS};
const tb_verifier tb_triangular_verifier = {.options = TB_TAKES_ALPHA, HOOKS};
