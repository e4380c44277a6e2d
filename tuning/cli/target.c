#include "tuning/cli/target.h"

#include "platform/environment.h"

#include <inttypes.h>
#include <stdlib.h>

static void list_platform(cl_platform_id platform, cl_uint index, tb_target *targets, size_t *count)
{
    cl_device_id ids[TB_MAX_TARGETS];
    cl_uint found = 0;
    if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, TB_MAX_TARGETS, ids, &found))
        return;
    for (cl_uint i = 0; i < found && i < TB_MAX_TARGETS && *count < TB_MAX_TARGETS; i++) {
        targets[*count] = (tb_target){index, i, .id = ids[i]};
        *count += tb_device_query(ids[i], &targets[*count].device) == CLBLAS_SUCCESS;
    }
}

/* Asking a platform for its devices starts its driver, so one that is not wanted is left alone. */
static clblas_status list_targets(uint64_t only_platform, tb_target *targets, size_t *count)
{
    cl_platform_id platforms[TB_MAX_TARGETS];
    cl_uint found = 0;
    *count = 0;
    if (clGetPlatformIDs(TB_MAX_TARGETS, platforms, &found) || !found)
        return tb_fail(CL_DEVICE_NOT_FOUND, "there is no OpenCL platform: install a driver, such as PoCL");
    if (only_platform != TB_ANY_INDEX && only_platform >= found)
        return tb_fail(CL_DEVICE_NOT_FOUND, "there is no platform %" PRIu64 ": see \"tuneblas devices\"",
                       only_platform);
    for (cl_uint i = 0; i < found && i < TB_MAX_TARGETS; i++)
        if (only_platform == TB_ANY_INDEX || only_platform == i)
            list_platform(platforms[i], i, targets, count);
    return *count ? CLBLAS_SUCCESS : tb_fail(CL_DEVICE_NOT_FOUND, "there is no OpenCL device");
}

clblas_status tb_targets_list(tb_target *targets, size_t *count)
{
    return list_targets(TB_ANY_INDEX, targets, count);
}

void tb_cli_target(tb_cli *cli, tb_target *target)
{
    target->platform_index = target->device_index = TB_ANY_INDEX;
    tb_cli_integer(cli, "platform", "I", &target->platform_index,
                   "the OpenCL platform (CLBLAST_PLATFORM, else that of the first GPU)");
    tb_cli_integer(cli, "device", "I", &target->device_index,
                   "the device on that platform (CLBLAST_DEVICE, else the first GPU)");
}

static clblas_status index_from_environment(const char *name, uint64_t *index)
{
    const char *text = tb_environment_get(name);
    if (*index != TB_ANY_INDEX || !text || !*text || tb_parse_integer(text, index))
        return CLBLAS_SUCCESS;
    return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is \"%.40s\", not an index", name, text);
}

static const tb_target *preferred(const tb_target *targets, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (targets[i].device.type & CL_DEVICE_TYPE_GPU)
            return &targets[i];
    return &targets[0];
}

clblas_status tb_target_find(tb_target *target)
{
    tb_target targets[TB_MAX_TARGETS] = {0};
    size_t count = 0;
    clblas_status status = index_from_environment("CLBLAST_PLATFORM", &target->platform_index);
    if (!status)
        status = index_from_environment("CLBLAST_DEVICE", &target->device_index);
    if (!status)
        status = list_targets(target->platform_index, targets, &count);
    if (status)
        return status;
    const tb_target *first = preferred(targets, count);
    uint64_t wanted = target->device_index == TB_ANY_INDEX ? first->device_index : target->device_index;
    for (size_t i = 0; i < count; i++)
        if (targets[i].platform_index == first->platform_index && targets[i].device_index == wanted) {
            *target = targets[i];
            return CLBLAS_SUCCESS;
        }
    return tb_fail(CL_DEVICE_NOT_FOUND,
                   "platform %" PRIu64 " has no device %" PRIu64 ": see \"tuneblas devices\"",
                   first->platform_index, wanted);
}

clblas_status tb_target_open(const tb_target *target, cl_context *context, cl_command_queue *queue)
{
    cl_int status = CL_SUCCESS;
    *context = clCreateContext(NULL, 1, &target->id, NULL, NULL, &status);
    if (status)
        return tb_check_cl(status, "clCreateContext");
    *queue = clCreateCommandQueue(*context, target->id, 0, &status);
    if (status)
        clReleaseContext(*context);
    return tb_check_cl(status, "clCreateCommandQueue");
}

void tb_target_close(cl_context context, cl_command_queue queue)
{
    clFinish(queue);
    clblas_release_context(context);
    clReleaseCommandQueue(queue);
    clReleaseContext(context);
}
