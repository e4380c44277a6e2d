/* The device under test: the one that CLBLAST_PLATFORM and CLBLAST_DEVICE name, else the first GPU. */
#ifndef TB_TEST_DEVICE_H
#define TB_TEST_DEVICE_H

#include "test/support/test.h"
#include "tuning/cli/target.h"

typedef struct {
    tb_target target;
    cl_context context;
    cl_command_queue queue;
    bool has_write_only_outputs; /* see tb_test_operand_buffer(); TEST_WRITE_ONLY=1 sets it too */
} tb_test_device;

/* cmocka's set-up and teardown, for a group or for one test. *state is a tb_test_device. */
int tb_test_device_setup(void **state);
int tb_test_device_teardown(void **state);

/* Replaces the context and the queue, and with them all that the library has built and remembered. */
void tb_test_device_renew(tb_test_device *device);

/* Another queue in the same context; NULL if the device lacks the properties. */
cl_command_queue tb_test_queue(const tb_test_device *device, cl_command_queue_properties properties);

/* A buffer with a copy of `contents`, which may be NULL. */
cl_mem tb_test_buffer(const tb_test_device *device, size_t bytes, const void *contents);

/* The same for an operand of a call. If the device has_write_only_outputs, an output that the call does not
 * read is CL_MEM_WRITE_ONLY. */
cl_mem tb_test_operand_buffer(const tb_test_device *device, size_t bytes, const void *contents,
                              bool is_only_written);

/* A whole number from the environment. */
uint64_t tb_test_setting(const char *name, uint64_t absent);

void tb_test_assert_status(clblas_status status, clblas_status expected, const char *words, const char *file,
                           int line);

#define assert_success(status) tb_test_assert_status(status, CLBLAS_SUCCESS, NULL, __FILE__, __LINE__)

/* The call fails with this code, and clblas_last_error() contains `words`. */
#define assert_refused(status, code, words) tb_test_assert_status(status, code, words, __FILE__, __LINE__)

#endif
