#include "runtime/device.h"

#include "runtime/status.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From cl_nv_device_attribute_query and cl_amd_device_attribute_query. */
enum { NV_CAPABILITY_MAJOR = 0x4000, NV_CAPABILITY_MINOR = 0x4001, AMD_BOARD_NAME = 0x4038 };

/* Keeps the first error, so that a run of queries needs one check. */
typedef struct {
    cl_device_id device;
    cl_platform_id platform;
    cl_int status;
} inquiry;

typedef enum { OF_DEVICE, OF_PLATFORM } subject;

static void ask(inquiry *q, subject of, cl_uint what, size_t bytes, void *value, size_t *needed)
{
    if (q->status != CL_SUCCESS)
        return;
    q->status = of == OF_PLATFORM ? clGetPlatformInfo(q->platform, what, bytes, value, needed)
                                  : clGetDeviceInfo(q->device, what, bytes, value, needed);
}

static uint64_t ask_uint(inquiry *q, cl_uint what)
{
    cl_uint value = 0;
    ask(q, OF_DEVICE, what, sizeof value, &value, NULL);
    return value;
}

static uint64_t ask_ulong(inquiry *q, cl_uint what)
{
    cl_ulong value = 0;
    ask(q, OF_DEVICE, what, sizeof value, &value, NULL);
    return value;
}

static uint64_t ask_first_size(inquiry *q, cl_uint what)
{
    size_t values[16] = {0};
    ask(q, OF_DEVICE, what, sizeof values, values, NULL);
    return values[0];
}

/* To be freed; NULL after an error. */
static char *ask_text(inquiry *q, subject of, cl_uint what)
{
    size_t bytes = 0;
    ask(q, of, what, 0, NULL, &bytes);
    char *text = calloc(bytes + 1, 1);
    if (!text)
        q->status = CL_OUT_OF_HOST_MEMORY;
    ask(q, of, what, bytes, text, NULL);
    return text;
}

static void ask_name(inquiry *q, subject of, cl_uint what, char name[TB_NAME_BYTES])
{
    char *text = ask_text(q, of, what);
    snprintf(name, TB_NAME_BYTES, "%s", text ? text : "");
    free(text);
}

static void ask_extensions(inquiry *q, tb_device *device)
{
    char *extensions = ask_text(q, OF_DEVICE, CL_DEVICE_EXTENSIONS);
    if (!extensions)
        return;
    device->fp64 = strstr(extensions, "cl_khr_fp64") != NULL;
    if (strstr(extensions, "cl_amd_device_attribute_query") && !tb_device_is_cpu(device))
        ask_name(q, OF_DEVICE, AMD_BOARD_NAME, device->board);
    /* Other drivers answer this query for NVIDIA's cards too, but only NVIDIA's own takes inline PTX. */
    if (strstr(extensions, "cl_nv_device_attribute_query") && strstr(device->platform, "NVIDIA"))
        device->ptx_arch = 10 * ask_uint(q, NV_CAPABILITY_MAJOR) + ask_uint(q, NV_CAPABILITY_MINOR);
    free(extensions);
}

clblas_status tb_device_query(cl_device_id id, tb_device *device)
{
    inquiry q = {.device = id};
    memset(device, 0, sizeof *device);
    ask(&q, OF_DEVICE, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &q.platform, NULL);
    ask_name(&q, OF_DEVICE, CL_DEVICE_NAME, device->name);
    ask_name(&q, OF_DEVICE, CL_DEVICE_VENDOR, device->vendor);
    ask_name(&q, OF_DEVICE, CL_DRIVER_VERSION, device->driver);
    ask_name(&q, OF_DEVICE, CL_DEVICE_OPENCL_C_VERSION, device->c_version);
    ask_name(&q, OF_PLATFORM, CL_PLATFORM_NAME, device->platform);
    ask_name(&q, OF_PLATFORM, CL_PLATFORM_VENDOR, device->platform_vendor);
    ask_name(&q, OF_PLATFORM, CL_PLATFORM_VERSION, device->platform_version);
    device->type = ask_ulong(&q, CL_DEVICE_TYPE);
    device->vendor_id = ask_uint(&q, CL_DEVICE_VENDOR_ID);
    device->compute_units = ask_uint(&q, CL_DEVICE_MAX_COMPUTE_UNITS);
    device->clock_mhz = ask_uint(&q, CL_DEVICE_MAX_CLOCK_FREQUENCY);
    device->max_group = ask_first_size(&q, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    device->max_group_x = ask_first_size(&q, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    device->local_bytes = ask_ulong(&q, CL_DEVICE_LOCAL_MEM_SIZE);
    device->cache_bytes = ask_ulong(&q, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    device->global_bytes = ask_ulong(&q, CL_DEVICE_GLOBAL_MEM_SIZE);
    device->max_alloc_bytes = ask_ulong(&q, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    device->vector_width = ask_uint(&q, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
    ask_extensions(&q, device);
    return tb_check_cl(q.status, "clGetDeviceInfo");
}
