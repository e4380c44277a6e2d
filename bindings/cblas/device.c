#include "bindings/cblas/device.h"

#include "bindings/cblas/settings.h"
#include "bindings/cblas/workers.h"

#include <dlfcn.h>
#include <stdio.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64 };

offload_device_state offload_device;
static offload_device_state *const device = &offload_device;
static void *library;
static cl_device_id chosen;
static cl_device_type chosen_type;

clblas_status offload_check(clblas_status status, const char *action)
{
    if (status)
        snprintf(device->error, sizeof device->error, "%s failed with status %d", action, status);
    return status;
}

static bool fail(const char *cause)
{
    snprintf(device->error, sizeof device->error, "%s", cause);
    return false;
}

/* OpenCL's functions are found through libtuneblas, which needs them. */
static bool load_library(void)
{
    library = dlopen("libtuneblas.so.0", RTLD_NOW);
    if (!library)
        return fail(dlerror());
#define IMPORT(name) &&(device->name = (__typeof__(name) *)dlsym(library, #name))
    return (true OFFLOAD_IMPORTS(IMPORT)) || fail(dlerror());
#undef IMPORT
}

static cl_uint list_devices(cl_platform_id platform, cl_device_type type, cl_device_id ids[MAX_DEVICES])
{
    cl_uint count = 0;
    return device->clGetDeviceIDs(platform, type, MAX_DEVICES, ids, &count) ? 0
                                                                            : offload_min(count, MAX_DEVICES);
}

/* As in the commands: the first GPU, or else the first device, unless the variables name another. */
static bool find_device(void)
{
    const offload_settings *settings = offload_settings_get();
    const cl_device_type preferred[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ALL};
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_device_id ids[MAX_DEVICES];
    cl_uint count = 0;
    if (device->clGetPlatformIDs(MAX_PLATFORMS, platforms, &count) || !count)
        return fail("there is no OpenCL platform");
    for (size_t t = 0; t < OFFLOAD_COUNT(preferred); t++)
        for (size_t p = 0; p < offload_min(count, MAX_PLATFORMS); p++) {
            if ((settings->platform != SIZE_MAX && settings->platform != p) ||
                !list_devices(platforms[p], preferred[t], ids))
                continue;
            bool is_named = settings->device != SIZE_MAX;
            if (is_named && settings->device >= list_devices(platforms[p], CL_DEVICE_TYPE_ALL, ids))
                return fail("CLBLAST_DEVICE names no device: see \"tuneblas devices\"");
            chosen = ids[is_named ? settings->device : 0];
            return true;
        }
    return fail(settings->platform == SIZE_MAX
                    ? "there is no OpenCL device"
                    : "CLBLAST_PLATFORM names no platform with a device: see \"tuneblas devices\"");
}

static bool query(cl_device_info name, size_t bytes, void *value)
{
    return !offload_check(device->clGetDeviceInfo(chosen, name, bytes, value, NULL), "clGetDeviceInfo");
}

bool offload_device_choose(bool takes_cpu)
{
    static bool has_tried, has_device;
    if (!has_tried) {
        has_tried = true;
        has_device = load_library() && find_device() &&
                     query(CL_DEVICE_TYPE, sizeof chosen_type, &chosen_type) &&
                     query(CL_DEVICE_NAME, sizeof device->name, device->name) &&
                     query(CL_DEVICE_GLOBAL_MEM_SIZE, sizeof(cl_ulong), &device->memory_bytes) &&
                     query(CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof(cl_ulong), &device->max_buffer_bytes);
    }
    return has_device &&
           (takes_cpu || !(chosen_type & CL_DEVICE_TYPE_CPU) || fail("the device is the CPU itself"));
}

/* Mapping a buffer that the driver allocates on the host is OpenCL's way to get pinned memory. */
static bool make_slots(char **slots, size_t count, size_t bytes)
{
    cl_int status = CL_SUCCESS;
    for (size_t i = 0; i < count && !status; i++) {
        cl_mem buffer = device->clCreateBuffer(device->context, CL_MEM_ALLOC_HOST_PTR, bytes, NULL, &status);
        if (!status)
            slots[i] =
                device->clEnqueueMapBuffer(device->queues[0], buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                                           bytes, 0, NULL, NULL, &status);
    }
    return !offload_check(status, "allocating pinned memory");
}

static bool make_queues(void)
{
    cl_int status;
    device->context = device->clCreateContext(NULL, 1, &chosen, NULL, NULL, &status);
    for (size_t i = 0; i < OFFLOAD_QUEUES && !status; i++)
        device->queues[i] = device->clCreateCommandQueue(device->context, chosen, 0, &status);
    return !offload_check(status, "creating a context and its queues");
}

bool offload_device_open(void)
{
    static bool has_tried, is_open;
    if (!has_tried) {
        has_tried = true;
        is_open = make_queues() &&
                  make_slots(device->upload_slots, OFFLOAD_UPLOAD_SLOTS, OFFLOAD_UPLOAD_BYTES) &&
                  make_slots(device->download_slots, OFFLOAD_DOWNLOAD_SLOTS, OFFLOAD_DOWNLOAD_BYTES);
        if (is_open)
            offload_workers_start();
    }
    return is_open;
}

clblas_status offload_device_enqueue(const offload_call *call, offload_launch *launch)
{
    offload_routine *routine = call->symbol->function->routine;
    if (!routine->in_library)
        routine->in_library = (offload_pointer)dlsym(library, routine->library_name);
    if (!routine->in_library) {
        fail(dlerror());
        return CLBLAS_UNSUPPORTED;
    }
    launch->routine = routine->in_library;
    clblas_status status = routine->enqueue(call, launch);
    if (status)
        fail(device->clblas_last_error());
    return status;
}
