#include "core/requirement.h"

static bool is_met(const tb_requirement *requirement, const tb_device *device)
{
    uint64_t value = requirement->value;
    switch (requirement->need) {
    case TB_NEED_CPU:
        return value ? (device->type & CL_DEVICE_TYPE_CPU) != 0 : tb_device_is_cpu(device);
    case TB_NEED_LEAST_CAPABILITY:
        return device->ptx_arch >= value;
    case TB_NEED_EXACT_CAPABILITY:
        return device->ptx_arch == value;
    case TB_NEED_DRIVER:
        return tb_device_nvidia_driver(device) >= value;
    case TB_NEED_INT64:
        return !device->lacks_int64;
    case TB_NEED_ARGUMENT_BYTES:
        return !device->max_argument_bytes || device->max_argument_bytes >= value;
    case TB_NEED_LOCAL_BYTES:
        return device->local_bytes >= value;
    case TB_NEED_FP64_RATE:
        return tb_device_fp64_rate(device) >= value;
    case TB_NEED_SHUFFLES:
        return (value & TB_INTEL_SHUFFLES && device->intel_sub_groups) ||
               (value & TB_KHRONOS_SHUFFLES && device->khronos_shuffles);
    }
    return false;
}

const tb_requirement *tb_unmet_requirement(const tb_requirement *list, const tb_device *device,
                                           const tb_problem *problem)
{
    for (; list && list->text; list++)
        if ((!list->applies || list->applies(problem)) && !is_met(list, device))
            return list;
    return NULL;
}
