#include "runtime/device.h"

#include "base/status.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* From cl_nv_device_attribute_query, cl_amd_device_attribute_query and cl_intel_required_subgroup_size. */
enum {
    NV_CAPABILITY_MAJOR = 0x4000,
    NV_CAPABILITY_MINOR = 0x4001,
    NV_KERNEL_EXEC_TIMEOUT = 0x4005,
    AMD_BOARD_NAME = 0x4038,
    INTEL_SUB_GROUP_SIZES = 0x4108
};

enum { LARGEST_SUB_GROUP = 64 };

/* Keeps the first error, so that many queries need only one check, at their end. */
typedef struct {
    cl_device_id device;
    cl_platform_id platform;
    cl_int status;
} query;

typedef enum { OF_DEVICE, OF_PLATFORM } subject;

static void query_info(query *q, subject of, cl_uint what, size_t bytes, void *value, size_t *needed)
{
    if (q->status != CL_SUCCESS)
        return;
    q->status = of == OF_PLATFORM ? clGetPlatformInfo(q->platform, what, bytes, value, needed)
                                  : clGetDeviceInfo(q->device, what, bytes, value, needed);
}

static uint64_t query_uint(query *q, cl_uint what)
{
    cl_uint value = 0;
    query_info(q, OF_DEVICE, what, sizeof value, &value, NULL);
    return value;
}

static uint64_t query_ulong(query *q, cl_uint what)
{
    cl_ulong value = 0;
    query_info(q, OF_DEVICE, what, sizeof value, &value, NULL);
    return value;
}

static uint64_t query_first_size(query *q, cl_uint what)
{
    size_t values[16] = {0};
    query_info(q, OF_DEVICE, what, sizeof values, values, NULL);
    return values[0];
}

/* To be freed; NULL after an error. */
static char *query_text(query *q, subject of, cl_uint what)
{
    size_t bytes = 0;
    query_info(q, of, what, 0, NULL, &bytes);
    char *text = calloc(bytes + 1, 1);
    if (!text)
        q->status = CL_OUT_OF_HOST_MEMORY;
    query_info(q, of, what, bytes, text, NULL);
    return text;
}

static void query_name(query *q, subject of, cl_uint what, char name[TB_NAME_BYTES])
{
    char *text = query_text(q, of, what);
    snprintf(name, TB_NAME_BYTES, "%s", text ? text : "");
    free(text);
}

/* PoCL lists every number up to its largest work-group. */
static uint64_t query_sub_group_sizes(query *q)
{
    size_t bytes = 0;
    query_info(q, OF_DEVICE, INTEL_SUB_GROUP_SIZES, 0, NULL, &bytes);
    size_t *sizes = calloc(bytes / sizeof *sizes + 1, sizeof *sizes);
    if (!sizes) {
        q->status = CL_OUT_OF_HOST_MEMORY;
        return 0;
    }
    query_info(q, OF_DEVICE, INTEL_SUB_GROUP_SIZES, bytes, sizes, NULL);
    uint64_t powers = 0;
    for (size_t i = 0; i < bytes / sizeof *sizes; i++)
        if (sizes[i] <= LARGEST_SUB_GROUP && !(sizes[i] & (sizes[i] - 1)))
            powers |= sizes[i];
    free(sizes);
    return powers;
}

/* The version of OpenCL C, past 1.2, in which to use an extension of Khronos's. 0 if there is none. */
static uint64_t language_with(query *q, const char *extensions, const char *extension)
{
    if (!strstr(extensions, extension))
        return 0;
    char version[TB_NAME_BYTES];
    query_name(q, OF_DEVICE, CL_DEVICE_VERSION, version);
    return strstr(version, "OpenCL 1.") ? 0 : strstr(version, "OpenCL 2.") ? 20 : 30;
}

static void query_shuffles(query *q, const char *extensions, tb_device *device)
{
    if (strstr(extensions, "cl_intel_subgroups") && strstr(extensions, "cl_intel_required_subgroup_size"))
        device->intel_sub_groups = query_sub_group_sizes(q);
    device->khronos_shuffles = language_with(q, extensions, "cl_khr_subgroup_shuffle");
}

/* What the embedded profile may leave out. */
static void query_profile(query *q, const char *extensions, tb_device *device)
{
    const uint64_t ieee = CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST;
    char profile[TB_NAME_BYTES];
    query_name(q, OF_DEVICE, CL_DEVICE_PROFILE, profile);
    if (!strstr(profile, "EMBEDDED"))
        return;
    device->lacks_int64 = !strstr(extensions, "cles_khr_int64");
    device->lacks_compiler = !query_uint(q, CL_DEVICE_COMPILER_AVAILABLE);
    device->lacks_ieee_floats = (query_ulong(q, CL_DEVICE_SINGLE_FP_CONFIG) & ieee) != ieee;
}

static void query_extensions(query *q, tb_device *device)
{
    char *extensions = query_text(q, OF_DEVICE, CL_DEVICE_EXTENSIONS);
    if (!extensions)
        return;
    device->fp64 = strstr(extensions, "cl_khr_fp64") != NULL;
    query_profile(q, extensions, device);
    query_shuffles(q, extensions, device);
    device->integer_dot = language_with(q, extensions, "cl_khr_integer_dot_product");
    if (strstr(extensions, "cl_amd_device_attribute_query") && !tb_device_is_cpu(device))
        query_name(q, OF_DEVICE, AMD_BOARD_NAME, device->board);
    /* Other drivers answer this query for NVIDIA's cards too, but only NVIDIA's own takes inline PTX. */
    if (strstr(extensions, "cl_nv_device_attribute_query") && strstr(device->platform, "NVIDIA"))
        device->ptx_arch = 10 * query_uint(q, NV_CAPABILITY_MAJOR) + query_uint(q, NV_CAPABILITY_MINOR);
    if (device->ptx_arch)
        device->reports_watchdog = query_uint(q, NV_KERNEL_EXEC_TIMEOUT);
    free(extensions);
}

clblas_status tb_device_query(cl_device_id id, tb_device *device)
{
    query q = {.device = id};
    memset(device, 0, sizeof *device);
    query_info(&q, OF_DEVICE, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &q.platform, NULL);
    query_name(&q, OF_DEVICE, CL_DEVICE_NAME, device->name);
    query_name(&q, OF_DEVICE, CL_DEVICE_VENDOR, device->vendor);
    query_name(&q, OF_DEVICE, CL_DRIVER_VERSION, device->driver);
    query_name(&q, OF_DEVICE, CL_DEVICE_OPENCL_C_VERSION, device->c_version);
    query_name(&q, OF_PLATFORM, CL_PLATFORM_NAME, device->platform);
    query_name(&q, OF_PLATFORM, CL_PLATFORM_VENDOR, device->platform_vendor);
    query_name(&q, OF_PLATFORM, CL_PLATFORM_VERSION, device->platform_version);
    device->type = query_ulong(&q, CL_DEVICE_TYPE);
    device->vendor_id = query_uint(&q, CL_DEVICE_VENDOR_ID);
    device->compute_units = query_uint(&q, CL_DEVICE_MAX_COMPUTE_UNITS);
    device->clock_mhz = query_uint(&q, CL_DEVICE_MAX_CLOCK_FREQUENCY);
    device->max_group = query_first_size(&q, CL_DEVICE_MAX_WORK_GROUP_SIZE);
    device->max_group_x = query_first_size(&q, CL_DEVICE_MAX_WORK_ITEM_SIZES);
    device->local_bytes = query_ulong(&q, CL_DEVICE_LOCAL_MEM_SIZE);
    device->cache_bytes = query_ulong(&q, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    device->global_bytes = query_ulong(&q, CL_DEVICE_GLOBAL_MEM_SIZE);
    device->max_alloc_bytes = query_ulong(&q, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    device->vector_width = query_uint(&q, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT);
    device->max_argument_bytes = query_first_size(&q, CL_DEVICE_MAX_PARAMETER_SIZE);
    device->address_bits = query_uint(&q, CL_DEVICE_ADDRESS_BITS);
    query_extensions(&q, device);
    return tb_check_cl(q.status, "clGetDeviceInfo");
}

static bool starts_with(const char *text, const char *start)
{
    return *text == *start && strncmp(text, start, strlen(start)) == 0;
}

const char *tb_device_why_unusable(const tb_device *device)
{
    if (device->lacks_compiler)
        return "the driver has no compiler, and kernels are built from source";
    if (device->lacks_ieee_floats)
        return "the device's fp32 lacks infinities or rounding to nearest, on which the error bounds rest";
    if (starts_with(device->c_version, "OpenCL C 1.") && device->c_version[strlen("OpenCL C 1.")] < '2')
        return "it needs OpenCL C 1.2 or later";
    /* Mesa 22 does so and Mesa 25 does not. No self-check is long enough to notice. */
    if (starts_with(device->name, "llvmpipe") && strtoull(device->driver, NULL, 10) < 25)
        return "llvmpipe before Mesa 25 may silently end a kernel's loops after 65,535 rounds";
    return NULL;
}

bool tb_device_is_pocl(const tb_device *device)
{
    return strcmp(device->platform, "Portable Computing Language") == 0;
}

uint64_t tb_device_nvidia_driver(const tb_device *device)
{
    return device->ptx_arch ? strtoull(device->driver, NULL, 10) : 0;
}

tb_device tb_device_with_newest_driver(const tb_device *device)
{
    tb_device updated = *device;
    snprintf(updated.driver, sizeof updated.driver, "%" PRIu32, UINT32_MAX);
    return updated;
}

/* The H20 and the H800 share the H100's compute capability, but have a sixtieth of its fp64 rate. GeForce and
 * workstation parts and the B300 are slow too. A MIG slice's name contains its GPU's. */
tb_fp64_rate tb_device_fp64_rate(const tb_device *device)
{
    static const struct {
        uint64_t ptx_arch;
        const char *in_name;
        tb_fp64_rate rate;
    } known[] = {
        {90, "H100", TB_FP64_BEATS_FP32}, {90, "H200", TB_FP64_BEATS_FP32}, /* and the GH200 */
        {80, "A100", TB_FP64_FULL_RATE},  {80, "A800", TB_FP64_FULL_RATE},
        {80, "A30", TB_FP64_FULL_RATE},   {100, "B200", TB_FP64_FULL_RATE},
    };
    for (size_t i = 0; i < TB_COUNT(known); i++)
        if (device->ptx_arch == known[i].ptx_arch && strstr(device->name, known[i].in_name))
            return known[i].rate;
    return TB_FP64_SLOW_OR_UNKNOWN;
}

/* NVIDIA's GPUs report 48 KB, and older ones keep a few bytes of that for themselves. On compute capability
 * 9.0 a static array can take nearly all of a multiprocessor's 228 KB. The driver does not document this, so
 * it is not assumed of other GPUs, or of drivers that are too old for the `hopper` family. */
uint64_t tb_device_local_limit(const tb_device *device)
{
    if (device->ptx_arch == 90 && tb_device_nvidia_driver(device) >= 555)
        return 225 * 1024 + 512;
    return device->local_bytes - (device->ptx_arch ? 64 : 0);
}
