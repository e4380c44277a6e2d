#include "test/support/level2_case.h"

#include "base/sizes.h"
#include "test/support/c_complex.h"
#include "test/support/draw.h"
#include "test/support/numbers.h"
#include "tuning/util/memory.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Older versions of glibc give this to gcc alone. */
#ifndef CMPLX
#define CMPLX(real, imaginary) __builtin_complex((double)(real), (double)(imaginary))
#endif

/* Around an output lies a number, because a kernel that scaled a NaN there would leave the same bits. */
static const double OUTPUT_GUARD = 96;

static bool is_update(const tb_level2_call *c)
{
    return tb_level2_op(c) == &tb_rank_update_op;
}

static size_t vector_length(const tb_level2_call *c, size_t operand)
{
    bool runs_down_a_column = (operand == TB_LEVEL2_X) == (is_update(c) || c->a.trans != CLBLAS_NO_TRANS);
    return runs_down_a_column ? c->a.m : c->a.n;
}

static bool has_y(const tb_level2_call *c)
{
    return is_update(c) ? c->a.structure == TB_GENERAL || c->routine[3] == '2'
                        : c->a.structure != TB_TRIANGULAR;
}

tb_level2_call tb_level2_lay_out(tb_level2_call c)
{
    tb_blas_matrix *a = &c.a;
    bool is_general = a->structure == TB_GENERAL, is_band = a->storage == TB_STORAGE_BAND;
    bool has_trans = !is_update(&c) && (is_general || a->structure == TB_TRIANGULAR);
    a->m = is_general ? a->m : a->n;
    a->uplo = is_general ? 0 : a->uplo;
    a->trans = has_trans ? a->trans : CLBLAS_NO_TRANS;
    a->diag = a->structure == TB_TRIANGULAR ? a->diag : 0;
    a->kl *= is_general && is_band;
    a->ku *= is_general && is_band;
    a->k *= !is_general && is_band;
    a->ld += is_band ? a->kl + a->ku + a->k + 1 : a->layout == CLBLAS_COL_MAJOR ? a->m : a->n;
    a->stride += a->ld * (a->layout == CLBLAS_COL_MAJOR ? a->n : a->m);
    c.x.stride += vector_length(&c, TB_LEVEL2_X) * (size_t)llabs(c.x.inc);
    c.y.stride += vector_length(&c, TB_LEVEL2_Y) * (size_t)llabs(c.y.inc);
    c.batch = strcmp(c.routine, "gemv") == 0 ? c.batch : 1;
    return c;
}

/* Where CBLAS keeps an element, or SIZE_MAX if it does not reference it. */
static size_t place_of(const tb_blas_matrix *a, size_t i, size_t j)
{
    bool is_general = a->structure == TB_GENERAL, is_band = a->storage == TB_STORAGE_BAND;
    size_t k = is_band ? a->k : a->n;
    size_t kl = is_general ? (is_band ? a->kl : a->m) : a->uplo == CLBLAS_LOWER ? k : 0;
    size_t ku = is_general ? (is_band ? a->ku : a->n) : a->uplo == CLBLAS_UPPER ? k : 0;
    if (i > j + kl || j > i + ku || (i == j && a->diag == CLBLAS_UNIT))
        return SIZE_MAX;
    bool is_row_major = a->layout == CLBLAS_ROW_MAJOR;
    size_t line = is_row_major ? i : j, along = is_row_major ? j : i, before = is_row_major ? kl : ku;
    if (a->storage == TB_STORAGE_PACKED)
        return along + (before ? line * (line + 1) / 2 : line * (2 * a->n - line - 1) / 2);
    return line * a->ld + (is_band ? before + along - line : along);
}

static double complex draw_value(tb_random *random, const tb_type *type)
{
    double real = (double)between(random, 0, 2) - 1;
    return type->is_complex ? CMPLX(real, (double)between(random, 0, 2) - 1) : real;
}

/* A division by any of these is exact. */
static double complex draw_divisor(tb_random *random, const tb_type *type)
{
    static const double complex divisors[] = {1, -1, 2, -2, I, 1 + I, 1 - I, -2 * I};
    return divisors[tb_random_below(random, type->is_complex ? 8 : 4)];
}

static void allocate(tb_level2_operand *operand, size_t room)
{
    operand->values = tb_allocate(room, sizeof *operand->values);
    for (size_t i = 0; i < room; i++)
        operand->values[i] = CMPLX(NAN, NAN);
}

static void set(tb_level2_operand *operand, size_t place, double complex value)
{
    operand->values[place] = value;
    operand->length = tb_max(operand->length, place + 1);
}

static void draw_matrix(tb_level2_case *test, tb_random *random)
{
    const tb_level2_call *c = &test->call;
    const tb_blas_matrix *a = &c->a;
    const tb_type *type = tb_type_of(c->type);
    allocate(&test->operands[TB_LEVEL2_A], a->offset + c->batch * a->stride + test->guard + 1);
    for (size_t product = 0; product < c->batch; product++)
        for (size_t j = 0; j < a->n; j++)
            for (size_t i = 0; i < a->m; i++) {
                size_t place = place_of(a, i, j);
                if (place == SIZE_MAX)
                    continue;
                double complex value =
                    (i == j && a->structure == TB_TRIANGULAR ? draw_divisor : draw_value)(random, type);
                set(&test->operands[TB_LEVEL2_A], a->offset + product * a->stride + place,
                    i == j && a->structure == TB_HERMITIAN ? creal(value) : value);
            }
}

static void draw_vector(tb_level2_case *test, size_t operand, const tb_vector *v, tb_random *random)
{
    const tb_level2_call *c = &test->call;
    allocate(&test->operands[operand], v->offset + c->batch * v->stride + test->guard + 1);
    for (size_t product = 0; product < c->batch && (operand == TB_LEVEL2_X || has_y(c)); product++)
        for (size_t i = 0; i < vector_length(c, operand); i++)
            set(&test->operands[operand], v->offset + product * v->stride + i * (size_t)llabs(v->inc),
                draw_value(random, tb_type_of(c->type)));
}

#define ORDER (enum CBLAS_ORDER) a->layout
#define UPLO ORDER, (enum CBLAS_UPLO)a->uplo
#define TRANS (enum CBLAS_TRANSPOSE) a->trans
#define TRIANGLE UPLO, TRANS, (enum CBLAS_DIAG)a->diag, n

/* A real symmetric matrix is Hermitian too. For a solve, this makes the right-hand side from the solution. */
static void multiply(const tb_level2_call *c, const double complex *matrix, double complex *x,
                     double complex *y)
{
    const tb_blas_matrix *a = &c->a;
    int m = (int)a->m, n = (int)a->n, k = (int)a->k, ld = (int)a->ld, incx = (int)c->x.inc,
        incy = (int)c->y.inc;
    const double *alpha = c->alpha.value, *beta = c->beta.value;
    bool is_full = a->storage == TB_STORAGE_FULL, is_band = a->storage == TB_STORAGE_BAND;
    if (a->structure == TB_GENERAL && is_full)
        cblas_zgemv(ORDER, TRANS, m, n, alpha, matrix, ld, x, incx, beta, y, incy);
    else if (a->structure == TB_GENERAL)
        cblas_zgbmv(ORDER, TRANS, m, n, (int)a->kl, (int)a->ku, alpha, matrix, ld, x, incx, beta, y, incy);
    else if (a->structure == TB_TRIANGULAR && is_full)
        cblas_ztrmv(TRIANGLE, matrix, ld, x, incx);
    else if (a->structure == TB_TRIANGULAR && is_band)
        cblas_ztbmv(TRIANGLE, k, matrix, ld, x, incx);
    else if (a->structure == TB_TRIANGULAR)
        cblas_ztpmv(TRIANGLE, matrix, x, incx);
    else if (is_full)
        cblas_zhemv(UPLO, n, alpha, matrix, ld, x, incx, beta, y, incy);
    else if (is_band)
        cblas_zhbmv(UPLO, n, k, alpha, matrix, ld, x, incx, beta, y, incy);
    else
        cblas_zhpmv(UPLO, n, alpha, matrix, x, incx, beta, y, incy);
}

static void update(const tb_level2_call *c, double complex *matrix, const double complex *x,
                   const double complex *y)
{
    const tb_blas_matrix *a = &c->a;
    int m = (int)a->m, n = (int)a->n, ld = (int)a->ld, incx = (int)c->x.inc, incy = (int)c->y.inc;
    const double *alpha = c->alpha.value;
    bool is_full = a->storage == TB_STORAGE_FULL;
    if (a->structure == TB_GENERAL)
        (c->routine[3] == 'c' ? cblas_zgerc : cblas_zgeru)(ORDER, m, n, alpha, x, incx, y, incy, matrix, ld);
    else if (has_y(c) && is_full)
        cblas_zher2(UPLO, n, alpha, x, incx, y, incy, matrix, ld);
    else if (has_y(c))
        cblas_zhpr2(UPLO, n, alpha, x, incx, y, incy, matrix);
    else if (is_full)
        cblas_zher(UPLO, n, alpha[0], x, incx, matrix, ld);
    else
        cblas_zhpr(UPLO, n, alpha[0], x, incx, matrix);
}

static void run_openblas(const tb_level2_call *c, tb_level2_operand operands[TB_LEVEL2_OPERANDS])
{
    for (size_t product = 0; product < c->batch; product++) {
        double complex *a = operands[TB_LEVEL2_A].values + c->a.offset + product * c->a.stride;
        double complex *x = operands[TB_LEVEL2_X].values + c->x.offset + product * c->x.stride;
        double complex *y = operands[TB_LEVEL2_Y].values + c->y.offset + product * c->y.stride;
        if (is_update(c))
            update(c, a, x, y);
        else
            multiply(c, a, x, y);
    }
}

/* Whether the call may not read even the elements that the operand has. */
static bool is_unread(const tb_level2_case *test, size_t operand)
{
    const tb_level2_call *c = &test->call;
    if (c->a.structure == TB_TRIANGULAR)
        return false;
    return operand == test->output ? !is_update(c) && tb_scalar_is(&c->beta, 0) : tb_scalar_is(&c->alpha, 0);
}

static void upload(tb_level2_case *test, size_t index, bool has_device_scalars)
{
    const tb_level2_call *c = &test->call;
    const tb_level2_operand *operand = &test->operands[index];
    const tb_type *type = tb_type_of(c->type);
    size_t length = tb_max(operand->length + test->guard, 1);
    void *contents = tb_allocate(length, type->bytes);
    for (size_t i = 0; i < length; i++) {
        double complex value = operand->values[i];
        bool is_guard = isnan(creal(value));
        tb_put_c(type, contents, i,
                 is_guard && index == test->output ? OUTPUT_GUARD
                 : is_unread(test, index)          ? CMPLX(NAN, NAN)
                                                   : value);
    }
    bool has_ignored_parts = index == TB_LEVEL2_A && c->a.structure == TB_HERMITIAN && type->is_complex;
    for (size_t i = 0; has_ignored_parts && !tb_scalar_is(&c->alpha, 0) && i < c->a.n; i++)
        type->real->put(contents, 2 * (c->a.offset + place_of(&c->a, i, i)) + 1, NAN);
    test->buffers[index] =
        tb_test_operand_buffer(test->device, length * type->bytes, contents,
                               index == test->output && is_unread(test, index) && !has_device_scalars);
    free(contents);
}

static void move_scalars_to_device(tb_level2_case *test)
{
    tb_level2_call *c = &test->call;
    const tb_type *type = tb_type_of(c->type);
    bool has_real_alpha = is_update(c) && c->a.structure == TB_HERMITIAN && !has_y(c);
    double complex contents[4];
    memset(contents, TB_NAN_BYTE, sizeof contents);
    tb_put_c(has_real_alpha ? type->real : type, contents, 1, CMPLX(c->alpha.value[0], c->alpha.value[1]));
    tb_put_c(type, contents, 3, CMPLX(c->beta.value[0], c->beta.value[1]));
    test->scalars = tb_test_buffer(test->device, sizeof contents, contents);
    c->alpha = (clblas_scalar){{NAN, NAN}, test->scalars, 1};
    c->beta = (clblas_scalar){{NAN, NAN}, test->scalars, 3};
}

void tb_level2_open(tb_level2_case *test, const tb_test_device *device, const tb_level2_call *call,
                    size_t guard, bool has_device_scalars, uint64_t seed)
{
    *test = (tb_level2_case){device, *call, .guard = guard};
    tb_level2_call *c = &test->call;
    test->output = is_update(c) ? TB_LEVEL2_A : has_y(c) ? TB_LEVEL2_Y : TB_LEVEL2_X;
    tb_random random = {seed};
    draw_matrix(test, &random);
    draw_vector(test, TB_LEVEL2_X, &c->x, &random);
    draw_vector(test, TB_LEVEL2_Y, &c->y, &random);

    bool is_solve = tb_level2_op(c) == &tb_trsv_op;
    tb_level2_operand *x = &test->operands[TB_LEVEL2_X];
    size_t x_bytes = x->length * sizeof *x->values;
    double complex *solution = memcpy(tb_allocate(x_bytes, 1), x->values, x_bytes);
    if (is_solve)
        run_openblas(c, test->operands);
    for (size_t i = 0; i < TB_LEVEL2_OPERANDS; i++)
        upload(test, i, has_device_scalars);
    if (is_solve)
        memcpy(x->values, solution, x_bytes);
    else
        run_openblas(c, test->operands);
    free(solution);

    c->a.buffer = test->buffers[TB_LEVEL2_A];
    c->x.buffer = test->buffers[TB_LEVEL2_X];
    c->y.buffer = test->buffers[TB_LEVEL2_Y];
    if (has_device_scalars)
        move_scalars_to_device(test);
}

void tb_level2_close(tb_level2_case *test)
{
    for (size_t i = 0; i < TB_LEVEL2_OPERANDS; i++) {
        clReleaseMemObject(test->buffers[i]);
        free(test->operands[i].values);
    }
    if (test->scalars)
        clReleaseMemObject(test->scalars);
}

void tb_level2_check(const tb_level2_case *test)
{
    const tb_level2_call *c = &test->call;
    const tb_blas_matrix *a = &c->a;
    const tb_level2_operand *output = &test->operands[test->output];
    const tb_type *type = tb_type_of(c->type);
    size_t length = output->length + test->guard;
    void *contents = tb_allocate(length, type->bytes);
    assert_success(clEnqueueReadBuffer(test->device->queue, test->buffers[test->output], CL_TRUE, 0,
                                       length * type->bytes, contents, 0, NULL, NULL));
    for (size_t i = 0; i < length; i++) {
        double complex got = tb_get_c(type, contents, i);
        double complex wanted =
            isnan(creal(output->values[i])) ? OUTPUT_GUARD : tb_element_round(type, output->values[i]);
        if (got != wanted)
            fail_msg(
                "%s %s layout=%d uplo=%d trans=%d diag=%d m=%zu n=%zu kl=%zu ku=%zu k=%zu lda=%zu incx=%td "
                "incy=%td batch=%zu: element %zu is %g%+gi, not %g%+gi",
                c->routine, type->name, a->layout, a->uplo, a->trans, a->diag, a->m, a->n, a->kl, a->ku, a->k,
                a->ld, c->x.inc, c->y.inc, c->batch, i, creal(got), cimag(got), creal(wanted), cimag(wanted));
    }
    free(contents);
}
