/* Device facts: plain data, so that tests and result files can make them up. */
#ifndef TB_DEVICE_H
#define TB_DEVICE_H

#include <stdbool.h>
#include <stdint.h>
#include <tuneblas.h>

enum { TB_NAME_BYTES = 192 };

/* As the driver reports them. Longer texts are cut. */
typedef struct {
    char name[TB_NAME_BYTES];
    char board[TB_NAME_BYTES]; /* AMD's board name, else empty */
    char vendor[TB_NAME_BYTES];
    char platform[TB_NAME_BYTES];
    char platform_vendor[TB_NAME_BYTES];
    char platform_version[TB_NAME_BYTES];
    char driver[TB_NAME_BYTES];
    char c_version[TB_NAME_BYTES];
    uint64_t type; /* CL_DEVICE_TYPE_* */
    uint64_t vendor_id;
    uint64_t compute_units;
    uint64_t clock_mhz;
    uint64_t max_group;   /* work-items in a group */
    uint64_t max_group_x; /* ... along the first dimension, the only one that our launches use */
    uint64_t local_bytes;
    uint64_t cache_bytes;
    uint64_t global_bytes;
    uint64_t max_alloc_bytes;
    uint64_t vector_width; /* floats in a native vector */
    uint64_t fp64;         /* 0 or 1 */
    uint64_t ptx_arch;     /* compute capability times 10 under NVIDIA's own driver, else 0 */
    /* With Intel's shuffles, the sum of the sub-group sizes that a kernel may require: powers of two. */
    uint64_t intel_sub_groups;
    uint64_t khronos_shuffles; /* 0, or the version of OpenCL C that has them there: 20 or 30 */
    /* Result files do not store the rest. Zero stands for a 64-bit device of the full profile. */
    uint64_t integer_dot; /* 0, or the version of OpenCL C that has cl_khr_integer_dot_product: 20 or 30 */
    uint64_t max_argument_bytes;
    uint64_t address_bits;
    bool lacks_int64, lacks_compiler;
    bool lacks_ieee_floats; /* it has no infinities, or does not round to nearest */
    bool reports_watchdog;  /* only NVIDIA's driver does */
} tb_device;

clblas_status tb_device_query(cl_device_id id, tb_device *device);

/* NULL, or why no kernel can be trusted to run on the device. */
const char *tb_device_why_unusable(const tb_device *device);

/* The major version of NVIDIA's driver, such as 580. It is 0 for any other driver. */
uint64_t tb_device_nvidia_driver(const tb_device *device);

/* The same device with a driver that meets every requirement on its version. */
tb_device tb_device_with_newest_driver(const tb_device *device);

/* How fast the fp64 tensor cores are known to be. No query tells, and the compute capability does not. */
typedef enum {
    TB_FP64_SLOW_OR_UNKNOWN,
    TB_FP64_FULL_RATE, /* the best way to multiply fp64 */
    TB_FP64_BEATS_FP32 /* also the best way to multiply fp32 */
} tb_fp64_rate;

tb_fp64_rate tb_device_fp64_rate(const tb_device *device);

/* The most local memory that a kernel may declare. */
uint64_t tb_device_local_limit(const tb_device *device);

bool tb_device_is_pocl(const tb_device *device);

static inline bool tb_device_is_cpu(const tb_device *device)
{
    return (device->type & CL_DEVICE_TYPE_CPU) && !(device->type & CL_DEVICE_TYPE_GPU);
}

static inline uint64_t tb_device_group_limit(const tb_device *device)
{
    return device->max_group < device->max_group_x ? device->max_group : device->max_group_x;
}

#endif
