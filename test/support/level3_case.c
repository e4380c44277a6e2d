#include "test/support/level3_case.h"

#include "base/random.h"
#include "base/sizes.h"
#include "test/support/c_complex.h"
#include "tuning/util/memory.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { A, B, C, GUARD_ELEMENTS = 67, SCALAR_OFFSET = 3 };

const char *const tb_level3_names[] = {"gemmt", "syrk", "herk", "syr2k", "her2k",
                                       "symm",  "hemm", "trmm", "trsm"};

tb_level3_call tb_level3_plain(tb_level3_routine routine, clblas_type type, size_t m, size_t n, size_t k)
{
    return (tb_level3_call){routine,
                            type,
                            CLBLAS_COL_MAJOR,
                            CLBLAS_LEFT,
                            CLBLAS_LOWER,
                            CLBLAS_NO_TRANS,
                            CLBLAS_NO_TRANS,
                            CLBLAS_NON_UNIT,
                            m,
                            n,
                            k,
                            1,
                            .alpha = clblas_real(1)};
}

#define MATRIX(which) c->matrices[which].buffer, c->matrices[which].offset, c->matrices[which].ld
#define BATCH(which) MATRIX(which), c->matrices[which].stride
#define EVENTS queue, num_wait, wait_list, event

clblas_status tb_level3_enqueue(const tb_level3_call *c, cl_command_queue queue, cl_uint num_wait,
                                const cl_event *wait_list, cl_event *event)
{
    tb_level3_routine r = c->routine;
    if (r == TB_GEMMT)
        return clblas_gemmt(c->type, c->layout, c->uplo, c->trans, c->trans_b, c->n, c->k, c->alpha,
                            MATRIX(A), MATRIX(B), c->beta, MATRIX(C), EVENTS);
    if (r == TB_SYRK && c->batch != 1)
        return clblas_syrk_strided_batched(c->type, c->layout, c->uplo, c->trans, c->n, c->k, c->alpha,
                                           BATCH(A), c->beta, BATCH(C), c->batch, EVENTS);
    if (r == TB_SYRK || r == TB_HERK)
        return (r == TB_SYRK ? clblas_syrk : clblas_herk)(c->type, c->layout, c->uplo, c->trans, c->n, c->k,
                                                          c->alpha, MATRIX(A), c->beta, MATRIX(C), EVENTS);
    if (r == TB_SYR2K || r == TB_HER2K)
        return (r == TB_SYR2K ? clblas_syr2k : clblas_her2k)(c->type, c->layout, c->uplo, c->trans, c->n,
                                                             c->k, c->alpha, MATRIX(A), MATRIX(B), c->beta,
                                                             MATRIX(C), EVENTS);
    if (r == TB_SYMM || r == TB_HEMM)
        return (r == TB_SYMM ? clblas_symm : clblas_hemm)(c->type, c->layout, c->side, c->uplo, c->m, c->n,
                                                          c->alpha, MATRIX(A), MATRIX(B), c->beta, MATRIX(C),
                                                          EVENTS);
    if (c->batch != 1)
        return clblas_trsm_strided_batched(c->type, c->layout, c->side, c->uplo, c->trans, c->diag, c->m,
                                           c->n, c->alpha, BATCH(A), BATCH(B), c->batch, EVENTS);
    return (r == TB_TRMM ? clblas_trmm : clblas_trsm)(c->type, c->layout, c->side, c->uplo, c->trans, c->diag,
                                                      c->m, c->n, c->alpha, MATRIX(A), MATRIX(B), EVENTS);
}

static bool updates_triangle(const tb_level3_call *c)
{
    return c->routine < TB_SYMM;
}

static bool is_hermitian(const tb_level3_call *c)
{
    return c->routine == TB_HERK || c->routine == TB_HER2K || c->routine == TB_HEMM;
}

static size_t order_of(const tb_level3_call *c)
{
    return c->side == CLBLAS_LEFT ? c->m : c->n;
}

static bool keeps_c(const tb_level3_call *c)
{
    return (tb_c_of(c->alpha.value) == 0 || !c->k) && tb_c_of(c->beta.value) == 1;
}

static tb_level3_operand shape_of(const tb_level3_call *c, size_t which)
{
    if ((which == B && (c->routine == TB_SYRK || c->routine == TB_HERK)) ||
        (which == C && c->routine >= TB_TRMM))
        return (tb_level3_operand){0};
    if (!updates_triangle(c))
        return (tb_level3_operand){which == A ? order_of(c) : c->m,
                                   .columns = which == A ? order_of(c) : c->n};
    size_t other = which == C ? c->n : c->k;
    bool is_tall =
        which == B && c->routine == TB_GEMMT ? c->trans_b != CLBLAS_NO_TRANS : c->trans == CLBLAS_NO_TRANS;
    return (tb_level3_operand){is_tall ? c->n : other, .columns = is_tall ? other : c->n};
}

static size_t place_of(const tb_level3_call *c, size_t which, size_t product, size_t i, size_t j)
{
    const clblas_matrix *m = &c->matrices[which];
    return m->offset + product * m->stride + (c->layout == CLBLAS_COL_MAJOR ? i + j * m->ld : j + i * m->ld);
}

static bool is_triangle(const tb_level3_call *c, size_t which)
{
    return which == (updates_triangle(c) ? C : A);
}

static bool is_referenced(const tb_level3_call *c, size_t which, size_t i, size_t j)
{
    if (!is_triangle(c, which))
        return true;
    return i == j ? c->routine < TB_TRMM || c->diag == CLBLAS_NON_UNIT : (i > j) == (c->uplo == CLBLAS_LOWER);
}

static double draw_part(tb_random *random)
{
    return (double)tb_random_below(random, UINT64_C(1) << 53) * 0x1p-52 - 1;
}

/* A triangular matrix is diagonally dominant. */
static double complex draw_element(tb_random *random, const tb_level3_call *c, size_t which, bool is_diagonal)
{
    double complex x = draw_part(random);
    x += draw_part(random) * I;
    if (which == A && c->routine >= TB_TRMM)
        x = is_diagonal ? x + copysign(1, creal(x)) : x / (double)order_of(c);
    x = tb_element_round(tb_type_of(c->type), x);
    bool ignores_imaginary =
        is_diagonal && is_triangle(c, which) && is_hermitian(c) && !(which == C && keeps_c(c));
    return ignores_imaginary ? creal(x) : x;
}

/* Inputs end with their last element, for memory checkers. */
static void lay_out(tb_level3_case *test, size_t which)
{
    const tb_level3_call *c = &test->call;
    tb_level3_operand *o = &test->operands[which];
    clblas_matrix *m = &test->call.matrices[which];
    *o = shape_of(c, which);
    m->ld += tb_max(c->layout == CLBLAS_COL_MAJOR ? o->rows : o->columns, 1);
    m->stride += m->ld * (c->layout == CLBLAS_COL_MAJOR ? o->columns : o->rows);
    o->elements =
        1 + (o->rows && o->columns && c->batch ? place_of(c, which, c->batch - 1, o->rows - 1, o->columns - 1)
                                               : 0);
    o->elements += which == test->output ? GUARD_ELEMENTS : 0;
    o->values = tb_allocate(o->elements, sizeof *o->values);
}

/* The host's values are 0 where the device's are NaN. Around the output lies a number, which a scaling would
 * change. */
static void fill(tb_level3_case *test, size_t which, unsigned on_device, tb_random *random)
{
    const tb_level3_call *c = &test->call;
    const tb_type *type = tb_type_of(c->type);
    const tb_level3_operand *o = &test->operands[which];
    bool is_read = tb_c_of(which == C ? c->beta.value : c->alpha.value) != 0;
    char *stored = tb_allocate(o->elements, type->bytes);
    memset(stored, which == test->output && tb_random_below(random, 2) ? 0x4b : TB_NAN_BYTE,
           o->elements * type->bytes);
    for (size_t e = 0; e < c->batch * o->rows * o->columns; e++) {
        size_t i = e % o->rows, j = e / o->rows % o->columns,
               at = place_of(c, which, e / o->rows / o->columns, i, j);
        if (!is_referenced(c, which, i, j))
            continue;
        if (which == test->output)
            test->bounds[at] = 0;
        o->values[at] = is_read ? draw_element(random, c, which, i == j) : 0;
        tb_put_c(type, stored, at, o->values[at]);
        size_t kept = !is_read ? 0
                      : i == j && cimag(o->values[at]) == 0 && is_triangle(c, which) && is_hermitian(c)
                          ? type->real->bytes
                          : type->bytes;
        memset(stored + at * type->bytes + kept, TB_NAN_BYTE, type->bytes - kept);
    }
    test->call.matrices[which].buffer = tb_test_operand_buffer(
        test->device, o->elements * type->bytes, stored, which == test->output && !is_read && !on_device);
    if (which == test->output)
        test->before = stored;
    else
        free(stored);
}

static void call_openblas(const tb_level3_call *c, double complex *const x[3], double complex alpha,
                          double complex beta)
{
    enum CBLAS_ORDER layout = (int)c->layout;
    enum CBLAS_UPLO uplo = (int)c->uplo;
    enum CBLAS_SIDE side = (int)c->side;
    enum CBLAS_TRANSPOSE trans = (int)c->trans;
    enum CBLAS_TRANSPOSE rank_trans = trans == CblasNoTrans ? trans
                                      : is_hermitian(c)     ? CblasConjTrans
                                                            : CblasTrans;
    int m = (int)c->m, n = (int)c->n, k = (int)c->k;
    int lda = (int)c->matrices[A].ld, ldb = (int)c->matrices[B].ld, ldc = (int)c->matrices[C].ld;
    switch (c->routine) {
    case TB_GEMMT:
        cblas_zgemm(layout, trans, (int)c->trans_b, n, n, k, &alpha, x[A], lda, x[B], ldb, &beta, x[C], ldc);
        break;
    case TB_SYRK:
        cblas_zsyrk(layout, uplo, rank_trans, n, k, &alpha, x[A], lda, &beta, x[C], ldc);
        break;
    case TB_HERK:
        cblas_zherk(layout, uplo, rank_trans, n, k, creal(alpha), x[A], lda, creal(beta), x[C], ldc);
        break;
    case TB_SYR2K:
        cblas_zsyr2k(layout, uplo, rank_trans, n, k, &alpha, x[A], lda, x[B], ldb, &beta, x[C], ldc);
        break;
    case TB_HER2K:
        cblas_zher2k(layout, uplo, rank_trans, n, k, &alpha, x[A], lda, x[B], ldb, creal(beta), x[C], ldc);
        break;
    case TB_SYMM:
    case TB_HEMM:
        (is_hermitian(c) ? cblas_zhemm : cblas_zsymm)(layout, side, uplo, m, n, &alpha, x[A], lda, x[B], ldb,
                                                      &beta, x[C], ldc);
        break;
    default:
        (c->routine == TB_TRMM ? cblas_ztrmm : cblas_ztrsm)(layout, side, uplo, trans, (int)c->diag, m, n,
                                                            &alpha, x[A], lda, x[B], ldb);
    }
}

static void call_for_batch(const tb_level3_call *c, double complex *const arrays[3], double complex alpha,
                           double complex beta)
{
    for (size_t product = 0; product < c->batch && c->n && (updates_triangle(c) || c->m); product++) {
        double complex *x[3];
        for (size_t which = A; which <= C; which++)
            x[which] = arrays[which] + place_of(c, which, product, 0, 0);
        call_openblas(c, x, alpha, beta);
    }
}

static double complex *moduli_of(const double complex *values, size_t count)
{
    double complex *moduli = tb_allocate(count, sizeof *moduli);
    for (size_t i = 0; i < count; i++)
        moduli[i] = tb_modulus(values[i]);
    return moduli;
}

/* A solution's errors are those of |A| |x|, passed through the inverse of A's comparison matrix. */
static void size_solution(const tb_level3_case *test, double complex *const sizes[3])
{
    tb_level3_call c = test->call;
    for (size_t i = 0; i < test->operands[B].elements; i++)
        sizes[B][i] = tb_modulus(test->expected[i]);
    c.routine = TB_TRMM;
    call_for_batch(&c, sizes, 2, 0);
    for (size_t i = 0; i < test->operands[A].elements; i++)
        sizes[A][i] = -sizes[A][i];
    for (size_t e = 0; e < c.batch * order_of(&c); e++)
        sizes[A][place_of(&c, A, e / order_of(&c), e % order_of(&c), e % order_of(&c))] *= -1;
    call_for_batch(&test->call, sizes, 1, 0);
}

/* How often a 16-bit result may be stored before the last time; docs/level3.md gives the rule. */
static double earlier_stores(const tb_level3_call *c)
{
    if (updates_triangle(c))
        return c->routine == TB_SYR2K || c->routine == TB_HER2K;
    return fmax(ceil(log2((double)order_of(c) / 64)), 0) + (c->routine == TB_TRSM);
}

static void work_out(tb_level3_case *test)
{
    const tb_level3_call *c = &test->call;
    const tb_type *type = tb_type_of(c->type);
    double complex *values[3], *sizes[3], alpha = tb_c_of(c->alpha.value), beta = tb_c_of(c->beta.value);
    for (size_t which = A; which <= C; which++) {
        values[which] = test->operands[which].values;
        sizes[which] = moduli_of(values[which], test->operands[which].elements);
    }
    call_for_batch(c, values, alpha, beta);
    test->expected = values[test->output];
    if (c->routine == TB_TRSM && alpha != 0)
        size_solution(test, sizes);
    else
        call_for_batch(c, sizes, tb_modulus(alpha), tb_modulus(beta));
    double factor = tb_sum_error_factor(updates_triangle(c) ? 2 * c->k : order_of(c)) *
                    tb_unit_roundoff(type->accumulator) * tb_type_parts(type);
    for (size_t i = 0; i < test->operands[test->output].elements; i++) {
        double size = creal(sizes[test->output][i]);
        if (test->bounds[i] == 0)
            test->bounds[i] =
                factor * size + tb_storage_error(type, tb_modulus(test->expected[i])) +
                (tb_type_is_widened(type) ? earlier_stores(c) * tb_storage_error(type, size) : 0);
    }
    for (size_t which = A; which <= C; which++)
        free(sizes[which]);
}

static void move_to_device(const tb_level3_case *test, clblas_scalar *scalar, bool is_real)
{
    const tb_type *type = is_real ? tb_type_of(test->call.type)->real : tb_type_of(test->call.type);
    double complex stored[SCALAR_OFFSET + 1];
    memset(stored, TB_NAN_BYTE, sizeof stored);
    tb_put_c(type, stored, SCALAR_OFFSET, tb_c_of(scalar->value));
    *scalar = clblas_on_device(
        tb_test_buffer(test->device, (size_t)(SCALAR_OFFSET + 1) * type->bytes, stored), SCALAR_OFFSET);
}

void tb_level3_open(tb_level3_case *test, const tb_test_device *device, const tb_level3_call *given,
                    unsigned on_device, uint64_t seed)
{
    *test = (tb_level3_case){device, *given, .output = given->routine >= TB_TRMM ? B : C};
    tb_random random = {seed};
    for (size_t which = A; which <= C; which++)
        lay_out(test, which);
    test->bounds = tb_allocate(test->operands[test->output].elements, sizeof *test->bounds);
    for (size_t i = 0; i < test->operands[test->output].elements; i++)
        test->bounds[i] = -1;
    for (size_t which = A; which <= C; which++)
        fill(test, which, on_device, &random);
    work_out(test);
    if (on_device & TB_ALPHA_ON_DEVICE)
        move_to_device(test, &test->call.alpha, given->routine == TB_HERK);
    if (on_device & TB_BETA_ON_DEVICE)
        move_to_device(test, &test->call.beta, is_hermitian(given) && updates_triangle(given));
}

void tb_level3_close(tb_level3_case *test)
{
    for (size_t which = A; which <= C; which++) {
        clReleaseMemObject(test->call.matrices[which].buffer);
        free(test->operands[which].values);
    }
    if (test->call.alpha.buffer)
        clReleaseMemObject(test->call.alpha.buffer);
    if (test->call.beta.buffer)
        clReleaseMemObject(test->call.beta.buffer);
    free(test->bounds);
    free(test->before);
}

static void print_call(const tb_level3_call *c)
{
    print_message("%s %s layout %d side %d uplo %d trans %d %d diag %d, m %zu n %zu k %zu batch %zu\n",
                  tb_level3_names[c->routine], tb_type_of(c->type)->name, c->layout, c->side, c->uplo,
                  c->trans, c->trans_b, c->diag, c->m, c->n, c->k, c->batch);
    const clblas_scalar *scalars[] = {&c->alpha, &c->beta};
    for (size_t i = 0; i < 2; i++)
        print_message(scalars[i]->buffer ? "%s on the device\n" : "%s %g %+gi\n", i ? "beta" : "alpha",
                      scalars[i]->value[0], scalars[i]->value[1]);
    for (const clblas_matrix *m = c->matrices; m < c->matrices + 3; m++)
        print_message("offset %zu, ld %zu, stride %zu\n", m->offset, m->ld, m->stride);
}

void tb_level3_check(const tb_level3_case *test)
{
    const tb_type *type = tb_type_of(test->call.type);
    size_t elements = test->operands[test->output].elements;
    char *after = tb_allocate(elements, type->bytes);
    assert_success(clEnqueueReadBuffer(test->device->queue, test->call.matrices[test->output].buffer, CL_TRUE,
                                       0, elements * type->bytes, after, 0, NULL, NULL));
    for (size_t i = 0; i < elements; i++) {
        double complex got = tb_get_c(type, after, i), wanted = test->expected[i];
        bool is_guard = test->bounds[i] < 0;
        if (is_guard
                ? memcmp(after + i * type->bytes, (char *)test->before + i * type->bytes, type->bytes) == 0
                : tb_modulus(got - wanted) <= test->bounds[i])
            continue;
        print_call(&test->call);
        if (is_guard)
            fail_msg("element %zu must not be written", i);
        fail_msg("element %zu is %g %+gi, not %g %+gi within %g", i, creal(got), cimag(got), creal(wanted),
                 cimag(wanted), test->bounds[i]);
    }
    free(after);
}

void tb_assert_level3(const tb_test_device *device, const tb_level3_call *call, unsigned on_device,
                      uint64_t seed)
{
    tb_level3_case test;
    tb_level3_open(&test, device, call, on_device, seed);
    clblas_status status = tb_level3_enqueue(&test.call, device->queue, 0, NULL, NULL);
    if (status)
        print_call(&test.call);
    assert_success(status);
    tb_level3_check(&test);
    tb_level3_close(&test);
}
