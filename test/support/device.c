#include "test/support/device.h"

#include "tuning/util/memory.h"

#include <stdlib.h>
#include <string.h>

int tb_test_device_setup(void **state)
{
    tb_test_device *device = tb_allocate(1, sizeof *device);
    device->target.platform_index = device->target.device_index = TB_ANY_INDEX;
    if (tb_target_find(&device->target) ||
        tb_target_open(&device->target, &device->context, &device->queue)) {
        print_error("no device to test: %s\n", clblas_last_error());
        free(device);
        return -1;
    }
    device->has_write_only_outputs = tb_test_setting("TEST_WRITE_ONLY", 0);
    *state = device;
    return 0;
}

int tb_test_device_teardown(void **state)
{
    tb_test_device *device = *state;
    if (device)
        tb_target_close(device->context, device->queue);
    free(device);
    return 0;
}

void tb_test_device_renew(tb_test_device *device)
{
    tb_target_close(device->context, device->queue);
    device->context = NULL;
    device->queue = NULL;
    assert_success(tb_target_open(&device->target, &device->context, &device->queue));
}

cl_command_queue tb_test_queue(const tb_test_device *device, cl_command_queue_properties properties)
{
    return clCreateCommandQueue(device->context, device->target.id, properties, NULL);
}

cl_mem tb_test_buffer(const tb_test_device *device, size_t bytes, const void *contents)
{
    return tb_test_operand_buffer(device, bytes, contents, false);
}

cl_mem tb_test_operand_buffer(const tb_test_device *device, size_t bytes, const void *contents,
                              bool is_only_written)
{
    cl_int status;
    cl_mem_flags flags =
        is_only_written && device->has_write_only_outputs ? CL_MEM_WRITE_ONLY : CL_MEM_READ_WRITE;
    flags |= contents ? CL_MEM_COPY_HOST_PTR : 0;
    cl_mem buffer = clCreateBuffer(device->context, flags, bytes, (void *)contents, &status);
    assert_success(status);
    return buffer;
}

uint64_t tb_test_setting(const char *name, uint64_t absent)
{
    const char *text = getenv(name);
    uint64_t value = absent;
    if (text && *text && !tb_parse_integer(text, &value)) {
        tb_print(stderr, "%s must be a whole number, not \"%s\"\n", name, text);
        exit(TB_EXIT_USAGE);
    }
    return value;
}

void tb_test_assert_status(clblas_status status, clblas_status expected, const char *words, const char *file,
                           int line)
{
    if (status == expected && (!words || strstr(clblas_last_error(), words)))
        return;
    print_error("expected %s \"%s\", got %s (%d) \"%s\"\n", clblas_status_string(expected),
                words ? words : "", clblas_status_string(status), status, clblas_last_error());
    _fail(file, line);
}
