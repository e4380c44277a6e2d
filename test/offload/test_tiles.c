/* Level 3 on a mock device with very little memory, against OpenBLAS. Small integers make every result exact.
 */
#include "test/offload/mock_device.h"
#include "test/support/test.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { MEMORY_LIMIT = 2000, MAX_SIZE = 13, LD = MAX_SIZE + 2, PARTS = 2 * LD * LD };

static const char *const routines[] = {"gemm", "symm", "syrk", "syr2k", "trmm",
                                       "trsm", "hemm", "herk", "her2k"};
static const clblas_type types[] = {CLBLAS_F32, CLBLAS_F64, CLBLAS_C32, CLBLAS_C64};
enum { ROUTINES = sizeof routines / sizeof *routines };

static void *openblas, *offload;
static mock_device *mock;

typedef struct {
    level3_call call;
    double a[PARTS], b[PARTS], c[PARTS];
} test_case;

static int draw(int count)
{
    static unsigned state = 1;
    state = state * 1664525 + 1013904223;
    return (int)(state >> 16) % count;
}

static bool is_single(clblas_type type)
{
    return type == CLBLAS_F32 || type == CLBLAS_C32;
}

static int parts_of(clblas_type type)
{
    return type == CLBLAS_C32 || type == CLBLAS_C64 ? 2 : 1;
}

/* A triangle has 1 or -1 on its diagonal, and NaN beyond it. */
static void fill(const level3_call *call, void *matrix, bool is_triangle, bool is_nan)
{
    int parts = parts_of(call->type);
    bool ends_at_diagonal = (call->uplo == CLBLAS_UPPER) == (call->layout == CLBLAS_COL_MAJOR);
    for (int i = 0; i < LD * LD * parts; i++) {
        int place = i / parts % LD, line = i / parts / LD;
        double value = draw(3) - 1;
        if (is_triangle && place == line)
            value = i % parts ? 0 : 2 * draw(2) - 1;
        if (is_nan || (is_triangle && place != line && (place > line) == ends_at_diagonal))
            value = NAN;
        if (is_single(call->type))
            ((float *)matrix)[i] = (float)value;
        else
            ((double *)matrix)[i] = value;
    }
}

static void draw_options(level3_call *call)
{
    const char *name = call->routine;
    bool is_gemm = name[0] == 'g', is_rank_k = strchr(name, 'k'), is_complex = parts_of(call->type) == 2;
    call->uplo = is_gemm ? 0 : CLBLAS_UPPER + draw(2);
    call->side = is_gemm || is_rank_k ? 0 : CLBLAS_LEFT + draw(2);
    call->diag = name[0] == 't' ? CLBLAS_NON_UNIT + draw(2) : 0;
    call->trans_b = is_gemm ? CLBLAS_NO_TRANS + draw(3) : 0;
    call->trans = CLBLAS_NO_TRANS + (is_rank_k ? draw(2) * (name[0] == 'h' ? 2 : 1) : draw(3));
    call->ldb = call->diag || strstr(name, "rk") ? 0 : LD;
    call->alpha[0] = 1 + draw(2);
    call->alpha[1] = is_complex && strcmp(name, "herk") != 0 ? draw(2) : 0;
    call->beta[0] = call->diag ? 1 : draw(4);
    call->beta[1] = is_complex && name[0] != 'h' && call->beta[0] > 1 ? draw(2) : 0;
}

static void draw_case(test_case *test, size_t routine, int least_size)
{
    level3_call *call = &test->call;
    *call = (level3_call){.routine = routines[routine], .is_fortran = draw(2), .lda = LD, .ldc = LD};
    call->type = types[call->routine[0] == 'h' ? 2 + draw(2) : draw(4)];
    call->layout = call->is_fortran ? CLBLAS_COL_MAJOR : CLBLAS_ROW_MAJOR + draw(2);
    int *sizes[] = {&call->m, &call->n, &call->k};
    for (size_t i = 0; i < 3; i++)
        *sizes[i] = least_size + draw(MAX_SIZE + 1 - least_size);
    draw_options(call);
    fill(call, test->a, call->side, false);
    fill(call, test->b, false, false);
    fill(call, test->c, call->uplo && !call->side, call->beta[0] == 0);
}

static void run(test_case *test, void *library)
{
    test->call.a = test->a;
    test->call.b = test->b;
    test->call.c = test->c;
    level3_call_run(&test->call, library);
}

static void check(const test_case *test)
{
    test_case ours = *test, expected = *test;
    run(&ours, offload);
    run(&expected, openblas);
    const level3_call *call = &test->call;
    for (int i = 0; i < LD * LD * parts_of(call->type); i++) {
        double x = is_single(call->type) ? ((float *)ours.c)[i] : ours.c[i];
        double y = is_single(call->type) ? ((float *)expected.c)[i] : expected.c[i];
        if (x != y && !(isnan(x) && isnan(y)))
            fail_msg("%s in type %d, %d x %d x %d: part %d is %g, not %g", call->routine, call->type, call->m,
                     call->n, call->k, i, x, y);
    }
    assert_memory_equal(ours.a, test->a, sizeof ours.a);
    assert_memory_equal(ours.b, test->b, sizeof ours.b);
    assert_in_range(mock->most_bytes, 0, MEMORY_LIMIT);
}

static void test_every_routine_is_tiled(void **state)
{
    (void)state;
    for (size_t routine = 0; routine < ROUTINES; routine++)
        for (int i = 0; i < 300; i++) {
            test_case test = {0};
            draw_case(&test, routine, i % 2 ? 1 : MAX_SIZE - 1);
            mock->launches = 0;
            check(&test);
            assert_true(mock->launches >= (i % 2 ? 1 : 2));
        }
}

static void test_a_zero_alpha_reads_no_input(void **state)
{
    (void)state;
    for (size_t i = 0; i < 20 * ROUTINES; i++) {
        test_case test = {0};
        draw_case(&test, i % ROUTINES, 1);
        test.call.alpha[0] = test.call.alpha[1] = 0;
        test.call.beta[0] = 2;
        check(&test);
        test.call.c = test.c;
        level3_call_run(&test.call, offload);
    }
}

static void test_the_host_finishes_after_a_failure_at_any_step(void **state)
{
    (void)state;
    for (size_t i = 0; i < 6 * ROUTINES; i++) {
        test_case test = {0};
        draw_case(&test, i % ROUTINES, i < ROUTINES ? 1 : 6);
        size_t step = 0;
        do {
            step += 1 + step / 100;
            mock->steps_until_failure = step;
            check(&test);
        } while (mock->steps_until_failure == 0);
        mock->steps_until_failure = 0;
        assert_true(step > 5);
        assert_in_range(mock->events, 0, 3); /* each queue's last */
    }
}

static void test_a_zero_beta_uploads_no_output(void **state)
{
    (void)state;
    test_case test = {.call = {"gemm", CLBLAS_F64, .layout = CLBLAS_COL_MAJOR, .trans = CLBLAS_NO_TRANS,
                               .trans_b = CLBLAS_NO_TRANS, .m = 4, .n = 4, .k = 2, .lda = LD, .ldb = LD,
                               .ldc = LD, .alpha = {1}}};
    mock->uploaded_bytes = 0;
    check(&test);
    assert_int_equal(mock->uploaded_bytes, 2 * 4 * 2 * sizeof(double));
}

/* Each column has a page of its own, in which only the lower triangle is accessible. */
static void test_gaps_and_the_other_triangle_are_not_touched(void **state)
{
    (void)state;
    size_t page = sysconf(_SC_PAGESIZE), ld = 2 * page / sizeof(double) - 1;
    char *pages = mmap(NULL, (2 * MAX_SIZE + 1) * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t column = 0; column < MAX_SIZE; column++)
        assert_int_equal(mprotect(pages + (2 * column + 1) * page, page, PROT_READ | PROT_WRITE), 0);
    double ones[MAX_SIZE], *c = (double *)(pages + page);
    for (size_t i = 0; i < MAX_SIZE; i++)
        ones[i] = 1;
    level3_call call = {"syrk",
                        CLBLAS_F64,
                        .layout = CLBLAS_COL_MAJOR,
                        .uplo = CLBLAS_LOWER,
                        .trans = CLBLAS_NO_TRANS,
                        .n = MAX_SIZE,
                        .k = 1,
                        .lda = MAX_SIZE,
                        .ldc = (int)ld,
                        .alpha = {3},
                        .beta = {2},
                        .a = ones,
                        .c = c};
    mock->launches = 0;
    level3_call_run(&call, offload);
    assert_true(mock->launches > 1);
    for (size_t column = 0; column < MAX_SIZE; column++)
        for (size_t row = column; row <= MAX_SIZE; row++)
            assert_true(c[row + column * ld] == (row < MAX_SIZE ? 3 : 0));
}

static void *open_built(const char *name)
{
    char path[4096];
    snprintf(path, sizeof path, "%s/%s", getenv("BUILD"), name);
    return dlopen(path, RTLD_NOW);
}

/* The offload library asks for libtuneblas by its soname, and so gets the mock that is already loaded. */
static int load_libraries(void **state)
{
    (void)state;
    char limit[16];
    snprintf(limit, sizeof limit, "%d", MEMORY_LIMIT);
    setenv("TUNEBLAS_OFFLOAD_MEMORY_LIMIT", limit, 1);
    setenv("TUNEBLAS_OFFLOAD", "all", 1);
    setenv("OPENBLAS_NUM_THREADS", "1", 1);
    void *device = open_built("test/offload/mock/libtuneblas.so.0");
    offload = open_built("lib/libtuneblas_cblas.so");
    openblas = dlopen("libopenblas.so.0", RTLD_NOW);
    return !(device && offload && openblas && (mock = dlsym(device, "mock")));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_routine_is_tiled),
        cmocka_unit_test(test_a_zero_alpha_reads_no_input),
        cmocka_unit_test(test_the_host_finishes_after_a_failure_at_any_step),
        cmocka_unit_test(test_a_zero_beta_uploads_no_output),
        cmocka_unit_test(test_gaps_and_the_other_triangle_are_not_touched),
    };
    return cmocka_run_group_tests(tests, load_libraries, NULL);
}
