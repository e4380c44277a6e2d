/* Stands in for libtuneblas and OpenCL, so that the offload library is tested without compiling kernels.
 *
 * A command runs as late as OpenCL allows, which exposes a missing wait. Its failure does not spread to later
 * commands. Like a real driver, it also changes errno, the floating-point flags and a signal handler. */
#include "test/offload/mock_device.h"

#include <tuneblas.h>

#include <cblas.h>
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters, bugprone-reserved-identifier, cert-dcl*, readability-inconsistent-*) */

mock_device mock;

struct _cl_mem {
    size_t bytes;
    char data[];
};

struct _cl_event {
    int references;
    bool has_run, has_failed;
    cl_event after[2]; /* the command before it in its queue, and its wait list */
    void *to;
    const void *from;
    size_t bytes;
    level3_call call;
};

struct _cl_command_queue {
    cl_event last;
};

static bool fails(void)
{
    return mock.steps_until_failure && --mock.steps_until_failure == 0;
}

cl_int clReleaseEvent(cl_event event)
{
    if (event && --event->references == 0) {
        clReleaseEvent(event->after[0]);
        clReleaseEvent(event->after[1]);
        free(event);
        mock.events--;
    }
    return CL_SUCCESS;
}

static void run(cl_event event)
{
    if (!event || event->has_run)
        return;
    for (int i = 0; i < 2; i++) {
        run(event->after[i]);
        clReleaseEvent(event->after[i]);
        event->after[i] = NULL;
    }
    event->has_run = true;
    event->has_failed = fails();
    if (!event->has_failed && event->to)
        memcpy(event->to, event->from, event->bytes);
    else if (!event->has_failed)
        level3_call_run(&event->call, dlopen("libopenblas.so.0", RTLD_LAZY));
}

static cl_int enqueue(struct _cl_event command, cl_command_queue queue, cl_uint num_wait,
                      const cl_event *wait_list, cl_event *event)
{
    if (fails())
        return CL_OUT_OF_RESOURCES;
    command.references = event ? 2 : 1;
    command.after[0] = queue->last;
    if (num_wait)
        (command.after[1] = *wait_list)->references++;
    queue->last = memcpy(malloc(sizeof command), &command, sizeof command);
    mock.events++;
    if (event)
        *event = queue->last;
    return CL_SUCCESS;
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events)
{
    run(*events);
    return !*events || (*events)->has_failed ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : CL_SUCCESS;
}

cl_int clFinish(cl_command_queue queue)
{
    run(queue->last);
    return CL_SUCCESS;
}

cl_int clFlush(cl_command_queue queue)
{
    return fails() ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset,
                            size_t bytes, const void *from, cl_uint num_wait, const cl_event *wait_list,
                            cl_event *event)
{
    mock.uploaded_bytes += bytes;
    return enqueue((struct _cl_event){.to = buffer->data + offset, .from = from, .bytes = bytes}, queue,
                   num_wait, wait_list, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
                           void *to, cl_uint num_wait, const cl_event *wait_list, cl_event *event)
{
    return enqueue((struct _cl_event){.to = to, .from = buffer->data + offset, .bytes = bytes}, queue,
                   num_wait, wait_list, event);
}

/* New memory is full of NaN. */
cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host, cl_int *status)
{
    bool is_pinned = flags & CL_MEM_ALLOC_HOST_PTR;
    *status = !is_pinned && fails() ? CL_MEM_OBJECT_ALLOCATION_FAILURE : CL_SUCCESS;
    if (*status)
        return NULL;
    cl_mem buffer = malloc(sizeof *buffer + bytes + 8);
    buffer->bytes = is_pinned ? 0 : bytes;
    memset(buffer->data, 0xff, buffer->bytes);
    mock.bytes += buffer->bytes;
    mock.most_bytes = mock.bytes > mock.most_bytes ? mock.bytes : mock.most_bytes;
    return buffer;
}

cl_int clReleaseMemObject(cl_mem buffer)
{
    mock.bytes -= buffer->bytes;
    free(buffer);
    return CL_SUCCESS;
}

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                         size_t offset, size_t bytes, cl_uint num_wait, const cl_event *wait_list,
                         cl_event *event, cl_int *status)
{
    *status = CL_SUCCESS;
    return buffer->data;
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id *platforms, cl_uint *count)
{
    *platforms = NULL;
    *count = 1;
    return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id *ids,
                      cl_uint *count)
{
    *ids = NULL;
    *count = 1;
    return CL_SUCCESS;
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t room, void *value, size_t *bytes)
{
    if (name == CL_DEVICE_NAME)
        memcpy(value, "a mock", sizeof "a mock");
    else if (name == CL_DEVICE_TYPE)
        *(cl_device_type *)value = getenv("MOCK_IS_CPU") ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU;
    else
        *(cl_ulong *)value = 1 << 30;
    return CL_SUCCESS;
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint count,
                           const cl_device_id *devices,
                           void (*notify)(const char *, const void *, size_t, void *), void *data,
                           cl_int *status)
{
    *status = CL_SUCCESS;
    return NULL;
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *status)
{
    *status = CL_SUCCESS;
    return calloc(1, sizeof(struct _cl_command_queue));
}

const char *clblas_last_error(void)
{
    return "as planned";
}

static void ignore(int number) {}

static void *call_back(void *unused)
{
    __typeof__(cblas_ddot) *dot = dlsym(RTLD_DEFAULT, "cblas_ddot");
    if (dot(1, &(double){2}, 1, &(double){3}, 1) != 6)
        abort();
    return NULL;
}

extern _Atomic bool client_is_compiling __attribute__((weak));

static void destroy_compiler(void)
{
    if (client_is_compiling)
        abort();
}

/* Like LLVM, it registers an exit handler at its first use. */
static void compile(void)
{
    atexit(destroy_compiler);
    client_is_compiling = true;
    usleep(200000);
    client_is_compiling = false;
}

static clblas_status launch(level3_call call, cl_mem a, cl_mem b, cl_mem c, cl_command_queue queue,
                            cl_uint num_wait, const cl_event *wait_list, cl_event *event)
{
    errno = ENOENT;
    feraiseexcept(FE_INVALID);
    signal(SIGUSR1, ignore);
    if (getenv("MOCK_COMPILES"))
        compile();
    pthread_t thread;
    if (getenv("MOCK_CALLS_BACK") && !call_back(NULL) && !pthread_create(&thread, NULL, call_back, NULL))
        pthread_join(thread, NULL);
    static double zeros[1024]; /* OpenBLAS reads its inputs even if alpha is 0 */
    call.a = a ? (void *)a->data : zeros;
    call.b = b ? (void *)b->data : zeros;
    call.c = c->data;
    mock.launches++;
    return enqueue((struct _cl_event){.call = call}, queue, num_wait, wait_list, event);
}

#define QUEUE cl_command_queue queue, cl_uint num_wait, const cl_event *wait_list, cl_event *event
#define MATRIX(x) cl_mem x, size_t x##_offset, size_t ld##x
#define PARTS(x) .x = {(x).value[0], (x).value[1]}
#define LAUNCH(name, a, b, c, ...)                                                                           \
    launch((level3_call){.routine = name, .type = type, __VA_ARGS__}, a, b, c, queue, num_wait, wait_list,   \
           event)

clblas_status clblas_gemm_ex(const clblas_gemm_desc *d, QUEUE)
{
    clblas_type type = d->type;
    return LAUNCH("gemm", d->a.buffer, d->b.buffer, d->c.buffer, .layout = d->layout, .trans = d->trans_a,
                  .trans_b = d->trans_b, .m = d->m, .n = d->n, .k = d->k, .alpha = {d->alpha[0], d->alpha[1]},
                  .beta = {d->beta[0], d->beta[1]}, .lda = d->a.ld, .ldb = d->b.ld, .ldc = d->c.ld);
}

#define SYMM(name)                                                                                           \
    clblas_status clblas_##name(clblas_type type, clblas_layout layout, clblas_side side, clblas_uplo uplo,  \
                                size_t m, size_t n, clblas_scalar alpha, MATRIX(a), MATRIX(b),               \
                                clblas_scalar beta, MATRIX(c), QUEUE)                                        \
    {                                                                                                        \
        return LAUNCH(#name, a, b, c, .layout = layout, .side = side, .uplo = uplo, .m = m, .n = n,          \
                      PARTS(alpha), PARTS(beta), .lda = lda, .ldb = ldb, .ldc = ldc);                        \
    }
#define SYRK(name)                                                                                           \
    clblas_status clblas_##name(clblas_type type, clblas_layout layout, clblas_uplo uplo,                    \
                                clblas_transpose trans, size_t n, size_t k, clblas_scalar alpha, MATRIX(a),  \
                                clblas_scalar beta, MATRIX(c), QUEUE)                                        \
    {                                                                                                        \
        return LAUNCH(#name, a, NULL, c, .layout = layout, .uplo = uplo, .trans = trans, .n = n, .k = k,     \
                      PARTS(alpha), PARTS(beta), .lda = lda, .ldc = ldc);                                    \
    }
#define SYR2K(name)                                                                                          \
    clblas_status clblas_##name(clblas_type type, clblas_layout layout, clblas_uplo uplo,                    \
                                clblas_transpose trans, size_t n, size_t k, clblas_scalar alpha, MATRIX(a),  \
                                MATRIX(b), clblas_scalar beta, MATRIX(c), QUEUE)                             \
    {                                                                                                        \
        return LAUNCH(#name, a, b, c, .layout = layout, .uplo = uplo, .trans = trans, .n = n, .k = k,        \
                      PARTS(alpha), PARTS(beta), .lda = lda, .ldb = ldb, .ldc = ldc);                        \
    }
#define TRMM(name)                                                                                           \
    clblas_status clblas_##name(clblas_type type, clblas_layout layout, clblas_side side, clblas_uplo uplo,  \
                                clblas_transpose trans, clblas_diag diag, size_t m, size_t n,                \
                                clblas_scalar alpha, MATRIX(a), MATRIX(c), QUEUE)                            \
    {                                                                                                        \
        return LAUNCH(#name, a, NULL, c, .layout = layout, .side = side, .uplo = uplo, .trans = trans,       \
                      .diag = diag, .m = m, .n = n, PARTS(alpha), .lda = lda, .ldc = ldc);                   \
    }

SYMM(symm)
SYMM(hemm)
SYRK(syrk)
SYRK(herk)
SYR2K(syr2k)
SYR2K(her2k)
TRMM(trmm)
TRMM(trsm)

/* NOLINTEND(misc-unused-parameters, bugprone-reserved-identifier, cert-dcl*, readability-inconsistent-*) */
