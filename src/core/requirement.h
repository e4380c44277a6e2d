/* What a family's kernels assume about a device, as data. tb_unmet_requirement() is the only place that
 * compares these assumptions with a device's facts. */
#ifndef TB_REQUIREMENT_H
#define TB_REQUIREMENT_H

#include "core/problem.h"

typedef enum {
    TB_NEED_CPU,              /* with the value 1, a simulator that claims every device type will do */
    TB_NEED_LEAST_CAPABILITY, /* NVIDIA's compute capability, times 10 */
    TB_NEED_EXACT_CAPABILITY,
    TB_NEED_DRIVER, /* the major version of NVIDIA's driver */
    TB_NEED_INT64,
    TB_NEED_ARGUMENT_BYTES,
    TB_NEED_LOCAL_BYTES,
    TB_NEED_FP64_RATE, /* a tb_fp64_rate */
    TB_NEED_SHUFFLES   /* any of these kinds */
} tb_need;

enum { TB_INTEL_SHUFFLES = 1, TB_KHRONOS_SHUFFLES = 2 };

typedef struct {
    tb_need need;
    /* The kernel is right without it, but may be very slow. A measurement on the device overrides it. */
    bool is_for_speed;
    uint64_t value;
    const char *text; /* a sentence for the user; NULL ends a list */
    /* Optional: it holds only for these problems, or only for configs in which this parameter is not 0. */
    bool (*applies)(const tb_problem *problem);
    const char *param;
} tb_requirement;

/* The need, value and text of the usual requirements. `subject` is "it", or the part that has the need. */
#define TB_NEEDS_CPU(or_simulator) .need = TB_NEED_CPU, .value = (or_simulator), .text = "it needs a CPU"
#define TB_NEEDS_CAPABILITY(subject, major, minor)                                                           \
    .need = TB_NEED_LEAST_CAPABILITY, .value = 10 * (major) + (minor),                                       \
    .text = subject " needs an NVIDIA GPU of compute capability " #major "." #minor " or later"
#define TB_NEEDS_DRIVER(major)                                                                               \
    .need = TB_NEED_DRIVER, .value = (major), .text = "it needs NVIDIA's driver " #major " or later"

/* Every kernel needs these two. The full profile guarantees them, and the embedded profile does not. A
 * kernel's arguments are its operation's buffers, three more (runtime/plan.h) and two structs. */
// clang-format off
#define TB_BASE_REQUIREMENTS(buffers, operands, schedule) \
    {.need = TB_NEED_INT64, .text = "it needs 64-bit integers: the full profile, or cles_khr_int64"}, \
    {.need = TB_NEED_ARGUMENT_BYTES, .value = ((buffers) + 3) * sizeof(uint64_t) + sizeof(operands) + sizeof(schedule), \
     .text = "its kernel arguments exceed the device's CL_DEVICE_MAX_PARAMETER_SIZE"}
// clang-format on

/* The first requirement from `list` on that applies to the problem and that the device does not meet, or
 * NULL. The list may be NULL. */
const tb_requirement *tb_unmet_requirement(const tb_requirement *list, const tb_device *device,
                                           const tb_problem *problem);

#endif
