/* A program that is linked with the offload library and no other BLAS. test_offload.sh runs its scenarios. */
#include <cblas.h>
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define REQUIRE(condition) ((condition) ? (void)0 : (fprintf(stderr, "not true: %s\n", #condition), _exit(1)))

void dgemm_(const char *, const char *, const int *, const int *, const int *, const double *, const double *,
            const int *, const double *, const int *, const double *, double *, const int *);
int idamax_(const int *n, const double *x, const int *incx);
int64_t scipy_idamax_64_(const int64_t *n, const double *x, const int64_t *incx);

/* Once this is set, time passes only in slow_blas.c, and by a microsecond at each look. */
_Atomic int64_t client_nanoseconds;

int clock_gettime(clockid_t clock, struct timespec *time) /* NOLINT(readability-inconsistent-*) */
{
    if (!client_nanoseconds)
        return (int)syscall(SYS_clock_gettime, clock, time);
    int64_t now = atomic_fetch_add(&client_nanoseconds, 1000);
    *time = (struct timespec){now / 1000000000, now % 1000000000};
    return 0;
}

void xerbla_(const char *name, const int *position, size_t length)
{
    printf("xerbla: %.*s %d\n", (int)length, name, *position);
}

/* C = A B + C, where A's element is its row and B's its column. Returns whether all of C is right. */
static bool multiply(int m, int n, int k)
{
    double *a = calloc((size_t)m * k + (size_t)k * n + (size_t)m * n, sizeof *a), *b = a + m * k,
           *c = b + k * n;
    for (int i = 0; i < m * k; i++)
        a[i] = i % m;
    for (int j = 0; j < n; j++)
        for (int i = 0; i < k; i++)
            b[i + j * k] = j;
    for (int i = 0; i < m * n; i++)
        c[i] = i;
    cblas_dgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a, m, b, k, 1, c, m);
    bool is_right = true;
    for (int j = 0; j < n; j++)
        for (int i = 0; i < m; i++)
            is_right &= c[i + j * m] == (double)i * j * k + i + j * m;
    free(a);
    return is_right;
}

static void one_product(void)
{
    REQUIRE(multiply(9, 8, 7));
}

/* The result needs several slots of staging memory, and A several uploads. */
static void large_products(void)
{
    REQUIRE(multiply(2100, 2090, 8));
    REQUIRE(multiply(2100, 8, 2090));
}

/* Large enough for a GPU with fast fp16 to split it, and held to the bound of docs/api.md for that. A has few
 * different rows and B few different columns, which keeps the reference cheap. */
static void fp32_product(void)
{
    enum { SIDE = 768, PERIOD = 7 };
    static float a[SIDE][SIDE], b[SIDE][SIDE], c[SIDE][SIDE];
    for (int i = 0; i < SIDE; i++)
        for (int l = 0; l < SIDE; l++) {
            a[i][l] = (float)(1 + 0.5 * sin(l * (i % PERIOD + 1)));
            b[l][i] = (float)(cos(l) / (i % PERIOD + 1));
        }
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, SIDE, SIDE, SIDE, 1, *a, SIDE, *b, SIDE, 0, *c,
                SIDE);
    double sums[PERIOD][PERIOD] = {{0}}, magnitudes[PERIOD][PERIOD] = {{0}};
    for (int i = 0; i < PERIOD; i++)
        for (int j = 0; j < PERIOD; j++)
            for (int l = 0; l < SIDE; l++) {
                sums[i][j] += (double)a[i][l] * b[l][j];
                magnitudes[i][j] += fabs((double)a[i][l] * b[l][j]);
            }
    for (int i = 0; i < SIDE; i++)
        for (int j = 0; j < SIDE; j++)
            REQUIRE(fabs(c[i][j] - sums[i % PERIOD][j % PERIOD]) <=
                    ((2 * sqrt(SIDE) + 9) * 0x1p-24 + 0x1p-20) * magnitudes[i % PERIOD][j % PERIOD]);
}

static void small_products(void)
{
    for (int side = 1; side < 300; side += side)
        REQUIRE(multiply(side, side, side));
    REQUIRE(!dlopen("libtuneblas.so.0", RTLD_LAZY | RTLD_NOLOAD) &&
            !dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD));
}

/* Prints a letter for the side that computed each product. */
static void slow_products(void)
{
    client_nanoseconds = 1;
    for (int i = 0; i < 12; i++)
        putchar(multiply(200, 200, 200) ? 'd' : 'h');
    putchar('\n');
}

static void *many_products(void *unused)
{
    for (int i = 0; i < 200; i++)
        one_product();
    return unused;
}

static void threads(void)
{
    pthread_t ids[4];
    for (size_t i = 0; i < 4; i++)
        REQUIRE(!pthread_create(&ids[i], NULL, many_products, NULL));
    for (size_t i = 0; i < 4; i++)
        pthread_join(ids[i], NULL);
}

/* The mock sets this. */
_Atomic bool client_is_compiling;

static void *one_product_in_a_thread(void *unused)
{
    one_product();
    return unused;
}

static void exit_during_a_call(void)
{
    pthread_t id;
    REQUIRE(!pthread_create(&id, NULL, one_product_in_a_thread, NULL));
    while (!client_is_compiling)
        usleep(1000);
}

static void forks(void)
{
    one_product();
    int status;
    if (fork() == 0) {
        one_product();
        exit(0);
    }
    REQUIRE(wait(&status) > 0 && status == 0);
    one_product();
}

static void on_signal(int number)
{
    (void)number;
}

/* The signal would end the process if a thread of the driver's, or of ours, took it. */
static void state(void)
{
    struct sigaction before[32], after;
    signal(SIGINT, on_signal);
    for (int i = 1; i < 32; i++)
        sigaction(i, NULL, &before[i]);
    feclearexcept(FE_ALL_EXCEPT);
    feraiseexcept(FE_UNDERFLOW);
    int flags = fetestexcept(FE_ALL_EXCEPT);
    feenableexcept(FE_INVALID | FE_DIVBYZERO);
    errno = EDOM;
    large_products();
    REQUIRE(errno == EDOM && fetestexcept(FE_ALL_EXCEPT) == flags);
    for (int i = 1; i < 32; i++)
        REQUIRE(!sigaction(i, NULL, &after) && after.sa_handler == before[i].sa_handler);
    sigset_t mask, old;
    sigemptyset(&mask);
    sigaddset(&mask, SIGTERM);
    REQUIRE(!pthread_sigmask(SIG_BLOCK, &mask, &old) && !sigismember(&old, SIGTERM));
    REQUIRE(!kill(getpid(), SIGTERM) && sigwaitinfo(&mask, NULL) == SIGTERM);
}

static void rounding(void)
{
    fesetround(FE_UPWARD);
    one_product();
    REQUIRE(fegetround() == FE_UPWARD);
}

static void bad_arguments(void)
{
    double one = 1, c = 7;
    int two = 2;
    dgemm_("N", "?", &two, &two, &two, &one, NULL, &two, NULL, &two, &one, &c, &two);
    dgemm_("N", "N", &two, &two, &two, &one, NULL, &two, NULL, &two, &one, &c, &(int){1});
    cblas_dgemv(CblasColMajor, CblasNoTrans, 2, 2, 1, NULL, 2, NULL, 0, 1, &c, 1);
    REQUIRE(c == 7);
}

/* What the reference BLAS does where TuneBLAS's routines differ. */
static void corners(void)
{
    double x[] = {1, -5, 3}, y[] = {10, 20, 30};
    REQUIRE(cblas_idamax(3, x, 1) == 1 && idamax_(&(int){3}, x, &(int){1}) == 2);
    REQUIRE(scipy_idamax_64_(&(int64_t){2}, x, &(int64_t){2}) == 2);
    REQUIRE(idamax_(&(int){3}, x, &(int){-1}) == 0 && idamax_(&(int){-1}, x, &(int){1}) == 0);
    REQUIRE(cblas_dasum(3, x, -1) == 0 && cblas_ddot(0, NULL, 1, NULL, 1) == 0);
    cblas_dscal(3, 2, x, -1);
    cblas_dgemv(CblasColMajor, CblasNoTrans, 3, 0, 1, NULL, 3, NULL, 1, 0, y, 1);
    cblas_daxpy(3, 1, x, -1, y, 1);
    REQUIRE(y[0] == 13 && y[1] == 15 && y[2] == 31);
    cblas_daxpy(3, 1, x, 1, y, 0);
    REQUIRE(y[0] == 12 && y[1] == 15);
}

static void nan_search(void)
{
    printf("%d\n", idamax_(&(int){3}, (double[]){1, NAN, 3}, &(int){1}));
}

/* Prints what each module gets from its own BLAS. */
static void modules(void)
{
    void *opened[] = {dlopen("module1.so", RTLD_NOW | RTLD_LOCAL),
                      dlopen("module2.so", RTLD_NOW | RTLD_LOCAL)};
    REQUIRE(opened[0] && opened[1]);
    for (size_t i = 0; i < 4; i++)
        printf("%.0f ", ((double (*)(int64_t))dlsym(opened[i % 2], "module_dots"))(10000000000));
    dlclose(opened[0]);
    dlclose(opened[1]);
    printf("%.0f\n", cblas_ddot(1, &(double){1}, 1, &(double){1}, 1));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } scenarios[] = {
        {"one_product", one_product},
        {"large_products", large_products},
        {"fp32_product", fp32_product},
        {"small_products", small_products},
        {"slow_products", slow_products},
        {"threads", threads},
        {"exit_during_a_call", exit_during_a_call},
        {"forks", forks},
        {"state", state},
        {"rounding", rounding},
        {"bad_arguments", bad_arguments},
        {"corners", corners},
        {"nan_search", nan_search},
        {"modules", modules},
    };
    for (size_t i = 0; argc == 2 && i < sizeof scenarios / sizeof *scenarios; i++)
        if (strcmp(argv[1], scenarios[i].name) == 0) {
            scenarios[i].run();
            return 0;
        }
    return 2;
}
