/* Multiplies two matrices with clblas_gemm(), checks the result, and prints the speed and the chosen config.
 *
 *     cc first_gemm.c $(pkg-config --cflags --libs tuneblas) -o first_gemm
 */
#include "example.h"

#include <time.h>

enum { N = 1024, CALLS = 20 };

static float a[N * N], b[N * N], c[N * N];

static double seconds_now(void)
{
#ifdef _WIN32 /* MinGW lacks timespec_get(), and clock() gives the elapsed time there. */
    return (double)clock() / CLOCKS_PER_SEC;
#else
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
#endif
}

/* Seconds for each call. */
static double multiply(cl_command_queue queue, const cl_mem buffers[3], int calls)
{
    double start = seconds_now();
    for (int i = 0; i < calls; i++)
        check(clblas_gemm(CLBLAS_F32, CLBLAS_COL_MAJOR, CLBLAS_NO_TRANS, CLBLAS_NO_TRANS, N, N, N, 1.0,
                          buffers[0], 0, N, buffers[1], 0, N, 0.0, buffers[2], 0, N, queue, 0, NULL, NULL),
              "clblas_gemm");
    check(clFinish(queue), "clFinish");
    return (seconds_now() - start) / calls;
}

/* The operands are small whole numbers, so every sum is exact. */
static int count_wrong_columns(void)
{
    int wrong = 0;
    for (int column = 0; column < N; column++) {
        float expected[N] = {0};
        for (int i = 0; i < N; i++)
            for (int row = 0; row < N; row++)
                expected[row] += a[i * N + row] * b[column * N + i];
        int row = 0;
        while (row < N && c[column * N + row] == expected[row])
            row++;
        wrong += row < N;
    }
    return wrong;
}

static void print_choice(cl_command_queue queue)
{
    clblas_gemm_desc desc = {.struct_size = sizeof desc,
                             .type = CLBLAS_F32,
                             .layout = CLBLAS_COL_MAJOR,
                             .trans_a = CLBLAS_NO_TRANS,
                             .trans_b = CLBLAS_NO_TRANS,
                             .m = N,
                             .n = N,
                             .k = N,
                             .alpha = {1},
                             .a.ld = N,
                             .b.ld = N,
                             .c.ld = N};
    clblas_choice choice = {.struct_size = sizeof choice};
    check(clblas_explain(CLBLAS_OP_GEMM, &desc, queue, &choice), "clblas_explain");
    printf("config: %s %s\nchosen: %s\n", choice.family, choice.parameters, choice.reason);
}

int main(void)
{
    session s = open_session();
    for (int i = 0; i < N * N; i++) {
        a[i] = (float)(i % 11 - 5);
        b[i] = (float)(i % 13 - 6);
    }
    cl_mem buffers[3] = {upload(s, a, sizeof a), upload(s, b, sizeof b), upload(s, c, sizeof c)};

    multiply(s.queue, buffers, 1); /* the first call builds the kernel */
    double seconds = multiply(s.queue, buffers, CALLS);
    download(s, buffers[2], c, sizeof c);
    int wrong = count_wrong_columns();
    printf("fp32 %d x %d x %d: %.3f ms, %.1f GFLOPS, the result is %s\n", N, N, N, 1e3 * seconds,
           2e-9 * N * N * N / seconds, wrong ? "WRONG" : "correct");
    print_choice(s.queue);

    for (int i = 0; i < 3; i++)
        clReleaseMemObject(buffers[i]);
    close_session(s);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
