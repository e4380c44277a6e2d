/* Multiplies two matrices with clblas_gemm(), checks the result, and prints the speed and the chosen config.
 *
 *     cc first_gemm.c -ltuneblas -lOpenCL -o first_gemm
 *
 * It runs on the first GPU, else on the first device; CLBLAST_PLATFORM and CLBLAST_DEVICE name another. */
#define CL_TARGET_OPENCL_VERSION 120
#include <tuneblas.h>

#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { N = 1024, CALLS = 20, MOST = 16 };

static float a[N * N], b[N * N], c[N * N];

static void check(clblas_status status, const char *what)
{
    if (status == CLBLAS_SUCCESS)
        return;
    fprintf(stderr, "%s: %s %s\n", what, clblas_status_string(status), clblas_last_error());
    exit(EXIT_FAILURE);
}

static cl_device_id find_device(void)
{
    const char *platform_text = getenv("CLBLAST_PLATFORM"), *device_text = getenv("CLBLAST_DEVICE");
    size_t platform = platform_text ? strtoul(platform_text, NULL, 10) : 0;
    size_t device = device_text ? strtoul(device_text, NULL, 10) : 0;
    cl_platform_id platforms[MOST] = {0};
    cl_device_id devices[MOST] = {0};
    check(clGetPlatformIDs(MOST, platforms, NULL), "looking for OpenCL platforms");
    for (size_t i = 0; i < MOST && platforms[i] && !platform_text && !device_text; i++)
        if (clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, 1, devices, NULL) == CL_SUCCESS)
            return devices[0];
    if (platform < MOST && platforms[platform])
        clGetDeviceIDs(platforms[platform], CL_DEVICE_TYPE_ALL, MOST, devices, NULL);
    check(device < MOST && devices[device] ? CL_SUCCESS : CL_DEVICE_NOT_FOUND, "looking for the device");
    return devices[device];
}

static cl_mem upload(cl_context context, float *matrix)
{
    cl_int status;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof a, matrix, &status);
    check(status, "clCreateBuffer");
    return buffer;
}

/* Seconds for each call. */
static double multiply(cl_command_queue queue, const cl_mem buffers[3], int calls)
{
    struct timespec start, end;
    timespec_get(&start, TIME_UTC);
    for (int i = 0; i < calls; i++)
        check(clblas_gemm(CLBLAS_F32, CLBLAS_COL_MAJOR, CLBLAS_NO_TRANS, CLBLAS_NO_TRANS, N, N, N, 1.0, buffers[0],
                          0, N, buffers[1], 0, N, 0.0, buffers[2], 0, N, queue, 0, NULL, NULL),
              "clblas_gemm");
    check(clFinish(queue), "clFinish");
    timespec_get(&end, TIME_UTC);
    return ((double)(end.tv_sec - start.tv_sec) + 1e-9 * (double)(end.tv_nsec - start.tv_nsec)) / calls;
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
    clblas_gemm_desc desc = {.struct_size = sizeof desc, .type = CLBLAS_F32, .layout = CLBLAS_COL_MAJOR,
                             .trans_a = CLBLAS_NO_TRANS, .trans_b = CLBLAS_NO_TRANS, .m = N, .n = N, .k = N,
                             .alpha = {1}, .a.ld = N, .b.ld = N, .c.ld = N};
    clblas_choice choice = {.struct_size = sizeof choice};
    check(clblas_explain(CLBLAS_OP_GEMM, &desc, queue, &choice), "clblas_explain");
    printf("config: %s %s\nchosen: %s\n", choice.family, choice.parameters, choice.reason);
}

int main(void)
{
    cl_int status;
    cl_device_id device = find_device();
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    check(status, "clCreateContext");
    cl_command_queue queue = clCreateCommandQueue(context, device, 0, &status);
    check(status, "clCreateCommandQueue");
    for (int i = 0; i < N * N; i++) {
        a[i] = (float)(i % 11 - 5);
        b[i] = (float)(i % 13 - 6);
    }
    cl_mem buffers[3] = {upload(context, a), upload(context, b), upload(context, c)};

    multiply(queue, buffers, 1); /* the first call builds the kernel */
    double seconds = multiply(queue, buffers, CALLS);
    check(clEnqueueReadBuffer(queue, buffers[2], CL_TRUE, 0, sizeof c, c, 0, NULL, NULL), "reading C");
    int wrong = count_wrong_columns();
    printf("fp32 %d x %d x %d: %.3f ms, %.1f GFLOPS, the result is %s\n", N, N, N, 1e3 * seconds,
           2e-9 * N * N * N / seconds, wrong ? "WRONG" : "correct");
    print_choice(queue);

    for (int i = 0; i < 3; i++)
        clReleaseMemObject(buffers[i]);
    clblas_release_context(context);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
