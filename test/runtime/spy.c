/* The OpenCL functions that the library calls, and the others that make objects in these tests. */
#include "test/runtime/tracked.h"

#include <stdio.h>
#include <string.h>

enum { MOST_REUSED = 32, OPTION_BYTES = 1024 };

#define FAIL_IF_DUE()                                                                                        \
    if (tb_spy_fails(__func__))                                                                              \
    return tb_spy.failure

static void *refuse(cl_int status, cl_int *errcode_ret)
{
    if (errcode_ret)
        *errcode_ret = status;
    return NULL;
}

static void *recorded(void *handle)
{
    tb_tracked_add(handle);
    return handle;
}

static cl_int with_event(cl_int status, const cl_event *event)
{
    if (!status && event)
        tb_tracked_add(*event);
    return status;
}

/* An injected failure still releases the object, since a caller could do nothing about a real one. */
#define REFERENCE_CALLS(Name, type, parameter)                                                               \
    cl_int clRetain##Name(type parameter)                                                                    \
    {                                                                                                        \
        FAIL_IF_DUE();                                                                                       \
        return tb_tracked_count(parameter, 1) ? REAL(clRetain##Name)(parameter) : CL_INVALID_VALUE;          \
    }                                                                                                        \
    cl_int clRelease##Name(type parameter)                                                                   \
    {                                                                                                        \
        cl_int status =                                                                                      \
            tb_tracked_count(parameter, -1) ? REAL(clRelease##Name)(parameter) : CL_INVALID_VALUE;           \
        return tb_spy_fails(__func__) ? tb_spy.failure : status;                                             \
    }

REFERENCE_CALLS(Context, cl_context, context)
REFERENCE_CALLS(CommandQueue, cl_command_queue, command_queue)
REFERENCE_CALLS(MemObject, cl_mem, memobj)
REFERENCE_CALLS(Program, cl_program, program)
REFERENCE_CALLS(Kernel, cl_kernel, kernel)
REFERENCE_CALLS(Event, cl_event, event)

#define INFO_PARAMETERS(name_type)                                                                           \
    name_type param_name, size_t param_value_size, void *param_value, size_t *param_value_size_ret
#define INFO_ARGUMENTS param_name, param_value_size, param_value, param_value_size_ret

#define INFO_CALL(function, type, parameter, name_type)                                                      \
    cl_int function(type parameter, INFO_PARAMETERS(name_type))                                              \
    {                                                                                                        \
        FAIL_IF_DUE();                                                                                       \
        return REAL(function)(parameter, INFO_ARGUMENTS);                                                    \
    }

INFO_CALL(clGetCommandQueueInfo, cl_command_queue, command_queue, cl_command_queue_info)
INFO_CALL(clGetMemObjectInfo, cl_mem, memobj, cl_mem_info)
INFO_CALL(clGetEventInfo, cl_event, event, cl_event_info)

static cl_int give(tb_answer answer, size_t room, void *value, size_t *needed)
{
    if (value && room < answer.bytes)
        return CL_INVALID_VALUE;
    if (value)
        memcpy(value, answer.text ? (const void *)answer.text : &answer.number, answer.bytes);
    if (needed)
        *needed = answer.bytes;
    return CL_SUCCESS;
}

static tb_answer made_up_answer(cl_uint name)
{
    if (name == CL_DRIVER_VERSION && tb_spy.driver_version)
        return tb_text_answer(tb_spy.driver_version);
    if (name == CL_DEVICE_EXTENSIONS && tb_spy.lacks_fp64)
        return tb_text_answer("");
    return tb_spy.fake_device ? tb_fake_device_answer(tb_spy.fake_device, name) : (tb_answer){0};
}

cl_int clGetDeviceInfo(cl_device_id device, INFO_PARAMETERS(cl_device_info))
{
    FAIL_IF_DUE();
    tb_spy.device_queries++;
    tb_answer answer = made_up_answer(param_name);
    return answer.bytes ? give(answer, param_value_size, param_value, param_value_size_ret)
                        : REAL(clGetDeviceInfo)(device, INFO_ARGUMENTS);
}

cl_int clGetPlatformInfo(cl_platform_id platform, INFO_PARAMETERS(cl_platform_info))
{
    FAIL_IF_DUE();
    tb_answer answer = made_up_answer(param_name);
    return answer.bytes ? give(answer, param_value_size, param_value, param_value_size_ret)
                        : REAL(clGetPlatformInfo)(platform, INFO_ARGUMENTS);
}

cl_context clCreateContext(const cl_context_properties *properties, cl_uint num_devices,
                           const cl_device_id *devices,
                           void (*pfn_notify)(const char *, const void *, size_t, void *), void *user_data,
                           cl_int *errcode_ret)
{
    return recorded(
        REAL(clCreateContext)(properties, num_devices, devices, pfn_notify, user_data, errcode_ret));
}

cl_event clCreateUserEvent(cl_context context, cl_int *errcode_ret)
{
    return recorded(REAL(clCreateUserEvent)(context, errcode_ret));
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device,
                                      cl_command_queue_properties properties, cl_int *errcode_ret)
{
    if (tb_spy_fails(__func__))
        return refuse(tb_spy.failure, errcode_ret);
    tb_spy.queues++;
    return recorded(REAL(clCreateCommandQueue)(context, device, properties, errcode_ret));
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                      cl_int *errcode_ret)
{
    if (tb_spy_fails(__func__))
        return refuse(tb_spy.failure, errcode_ret);
    if (tb_spy.buffers_fail)
        return refuse(CL_MEM_OBJECT_ALLOCATION_FAILURE, errcode_ret);
    tb_spy.buffers++;
    tb_spy.buffer_bytes += size;
    cl_mem buffer = REAL(clCreateBuffer)(context, flags, size, host_ptr, errcode_ret);
    if (buffer)
        tb_tracked_add(buffer)->is_buffer = true;
    return buffer;
}

/* A fake device without double precision must not be given a program that mentions it. For a fake NVIDIA
 * device, PTX is switched off except in GEMM, which sizes a launch by PTX_ARCH. In fp32 it calls none of
 * its PTX, so there the instructions are only left out. */
static const char *preamble_for(const char *source)
{
    if (tb_spy.fake_device && !tb_spy.fake_device->fp64)
        return "#define double no_such_type\n";
    if (!tb_spy.lacks_ptx)
        return "\n";
    return strstr(source, "SUM_THREADS") ? "#define __asm__(...)\n" : "#undef PTX_ARCH\n#define PTX_ARCH 0\n";
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char **strings,
                                     const size_t *lengths, cl_int *errcode_ret)
{
    if (tb_spy_fails(__func__))
        return refuse(tb_spy.failure, errcode_ret);
    assert_true(count == 1 && !lengths);
    const char *parts[] = {preamble_for(*strings), *strings};
    cl_program program = REAL(clCreateProgramWithSource)(context, 2, parts, NULL, errcode_ret);
    if (program)
        tb_tracked_add(program)->source = *strings;
    return program;
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint num_devices, const cl_device_id *device_list,
                                     const size_t *lengths, const unsigned char **binaries,
                                     cl_int *binary_status, cl_int *errcode_ret)
{
    if (tb_spy_fails(__func__))
        return refuse(tb_spy.failure, errcode_ret);
    if (tb_spy.loads_fail)
        return refuse(CL_INVALID_BINARY, errcode_ret);
    tb_spy.loads++;
    return recorded(REAL(clCreateProgramWithBinary)(context, num_devices, device_list, lengths, binaries,
                                                    binary_status, errcode_ret));
}

static struct {
    const char *source;
    char options[OPTION_BYTES];
    cl_program program;
} reused[MOST_REUSED];
static size_t reused_count;

void tb_spy_forget_builds(void)
{
    while (reused_count)
        REAL(clReleaseProgram)(reused[--reused_count].program);
}

static cl_int build_or_reuse(tb_tracked *program, const cl_device_id *device, const char *options)
{
    for (size_t i = 0; i < reused_count; i++)
        if (reused[i].source == program->source && strcmp(reused[i].options, options) == 0) {
            program->reused_build = reused[i].program;
            return CL_SUCCESS;
        }
    cl_int status = REAL(clBuildProgram)(program->handle, 1, device, options, NULL, NULL);
    if (!status && reused_count < MOST_REUSED) {
        REAL(clRetainProgram)(program->handle);
        reused[reused_count].source = program->source;
        snprintf(reused[reused_count].options, OPTION_BYTES, "%s", options);
        reused[reused_count++].program = program->handle;
    }
    return status;
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, void (*pfn_notify)(cl_program, void *), void *user_data)
{
    FAIL_IF_DUE();
    tb_tracked *tracked = tb_tracked_find(program);
    if (!tracked->source)
        return REAL(clBuildProgram)(program, num_devices, device_list, options, pfn_notify, user_data);
    tb_spy.builds++;
    if (tb_spy.during_build)
        tb_spy.during_build();
    if (tb_spy.builds_lack_resources)
        return CL_OUT_OF_RESOURCES;
    if (tb_spy.failing_builds) {
        tb_spy.failing_builds--;
        return CL_BUILD_PROGRAM_FAILURE;
    }
    tracked->is_faulty = tb_spy.faulty_builds > 0;
    tb_spy.faulty_builds -= tracked->is_faulty;
    return tb_spy.reuses_builds
               ? build_or_reuse(tracked, device_list, options)
               : REAL(clBuildProgram)(program, num_devices, device_list, options, pfn_notify, user_data);
}

static cl_program built(cl_program program)
{
    cl_program reused_build = tb_tracked_find(program)->reused_build;
    return reused_build ? reused_build : program;
}

cl_int clGetProgramInfo(cl_program program, INFO_PARAMETERS(cl_program_info))
{
    FAIL_IF_DUE();
    return REAL(clGetProgramInfo)(built(program), INFO_ARGUMENTS);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, INFO_PARAMETERS(cl_program_build_info))
{
    FAIL_IF_DUE();
    return REAL(clGetProgramBuildInfo)(built(program), device, INFO_ARGUMENTS);
}

cl_kernel clCreateKernel(cl_program program, const char *kernel_name, cl_int *errcode_ret)
{
    if (tb_spy_fails(__func__))
        return refuse(tb_spy.failure, errcode_ret);
    cl_kernel kernel = REAL(clCreateKernel)(built(program), kernel_name, errcode_ret);
    if (kernel)
        tb_tracked_add(kernel)->is_faulty =
            tb_tracked_find(program)->is_faulty &&
            (!tb_spy.faulty_kernel || !strcmp(kernel_name, tb_spy.faulty_kernel));
    return kernel;
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint arg_index, size_t arg_size, const void *arg_value)
{
    FAIL_IF_DUE();
    if (tb_spy.fault && arg_index < TB_SPY_ARGUMENTS) {
        const tb_tracked *value =
            arg_value && arg_size == sizeof(cl_mem) ? tb_tracked_find(*(const cl_mem *)arg_value) : NULL;
        tb_tracked_find(kernel)->arguments[arg_index] = value && value->is_buffer ? value->handle : NULL;
    }
    return tb_spy.skips_launches ? CL_SUCCESS : REAL(clSetKernelArg)(kernel, arg_index, arg_size, arg_value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t *global_work_offset, const size_t *global_work_size,
                              const size_t *local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event *event_wait_list, cl_event *event)
{
    FAIL_IF_DUE();
    if (tb_spy.during_launch)
        tb_spy.during_launch();
    if (++tb_spy.launches == tb_spy.failing_launch)
        return CL_INVALID_WORK_GROUP_SIZE;
    if (tb_spy.launches_lack_resources || tb_spy.context_is_dead)
        return CL_OUT_OF_RESOURCES;
    if (event)
        *event = NULL;
    if (tb_spy.skips_launches)
        return CL_SUCCESS;
    if (tb_spy.fake_device &&
        !tb_fake_device_allows(tb_spy.fake_device, kernel, work_dim, global_work_size, local_work_size))
        return CL_INVALID_WORK_GROUP_SIZE;
    if (tb_spy.fault && tb_tracked_find(kernel)->is_faulty)
        return tb_spy_launch_faulty(command_queue, kernel, *global_work_size, *local_work_size);
    return with_event(REAL(clEnqueueNDRangeKernel)(command_queue, kernel, work_dim, global_work_offset,
                                                   global_work_size, local_work_size, num_events_in_wait_list,
                                                   event_wait_list, event),
                      event);
}

cl_int clEnqueueNativeKernel(cl_command_queue command_queue, void(CL_CALLBACK *user_func)(void *), void *args,
                             size_t cb_args, cl_uint num_mem_objects, const cl_mem *mem_list,
                             const void **args_mem_loc, cl_uint num_events_in_wait_list,
                             const cl_event *event_wait_list, cl_event *event)
{
    if (tb_spy.native_kernels_fail || tb_spy.skips_launches)
        return CL_INVALID_OPERATION;
    cl_int status =
        REAL(clEnqueueNativeKernel)(command_queue, user_func, args, cb_args, num_mem_objects, mem_list,
                                    args_mem_loc, num_events_in_wait_list, event_wait_list, event);
    tb_spy.native_kernels += !status;
    return with_event(status, event);
}

cl_int clFlush(cl_command_queue command_queue)
{
    tb_spy.flushes++;
    return REAL(clFlush)(command_queue);
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                   const cl_event *event_wait_list, cl_event *event)
{
    FAIL_IF_DUE();
    tb_spy.markers++;
    return with_event(
        REAL(clEnqueueMarkerWithWaitList)(command_queue, num_events_in_wait_list, event_wait_list, event),
        event);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue command_queue, cl_uint num_events_in_wait_list,
                                    const cl_event *event_wait_list, cl_event *event)
{
    FAIL_IF_DUE();
    tb_spy.barriers++;
    return with_event(
        REAL(clEnqueueBarrierWithWaitList)(command_queue, num_events_in_wait_list, event_wait_list, event),
        event);
}

cl_int clEnqueueReadBuffer(cl_command_queue command_queue, cl_mem buffer, cl_bool blocking_read,
                           size_t offset, size_t size, void *ptr, cl_uint num_events_in_wait_list,
                           const cl_event *event_wait_list, cl_event *event)
{
    FAIL_IF_DUE();
    if (tb_spy.context_is_dead)
        return CL_OUT_OF_RESOURCES;
    return with_event(REAL(clEnqueueReadBuffer)(command_queue, buffer, blocking_read, offset, size, ptr,
                                                num_events_in_wait_list, event_wait_list, event),
                      event);
}

cl_int clFinish(cl_command_queue command_queue)
{
    FAIL_IF_DUE();
    return tb_spy.context_is_dead ? CL_INVALID_COMMAND_QUEUE : REAL(clFinish)(command_queue);
}
