/* The disk cache. Most tests use a tiny program and a check that counts its runs, which keeps them quick. */
#include "platform/files.h"
#include "runtime/queue_state.h"
#include "test/runtime/allocations.h"
#include "test/runtime/spy.h"
#include "test/support/routines.h"

#include <glob.h>
#include <locale.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char source[] = "kernel void put(global int *to) { *to = VALUE; }";
static const char other_source[] = "kernel void put(global int *to) { to[0] = VALUE; }";

static const tb_test_device *device;
static const char *folder;
static unsigned checks;
static clblas_status check_status;

static int setup(void **state)
{
    int status = tb_spy_setup(state);
    device = *state;
    folder = tb_spy_use_cache();
    checks = 0;
    check_status = CLBLAS_SUCCESS;
    return status;
}

static clblas_status count_check(tb_program *program, void *context)
{
    (void)program;
    (void)context;
    checks++;
    return check_status ? tb_fail(check_status, "a made-up finding") : CLBLAS_SUCCESS;
}

static void assert_puts(const tb_program *program, int value)
{
    cl_kernel kernel = clCreateKernel(program->handle, "put", NULL);
    cl_mem buffer = tb_test_buffer(device, sizeof(int), NULL);
    int got = 0;
    size_t one = 1;
    assert_success(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
    assert_success(clEnqueueNDRangeKernel(device->queue, kernel, 1, NULL, &one, &one, 0, NULL, NULL));
    assert_success(clEnqueueReadBuffer(device->queue, buffer, CL_TRUE, 0, sizeof got, &got, 0, NULL, NULL));
    assert_int_equal(got, value);
    clReleaseMemObject(buffer);
    clReleaseKernel(kernel);
}

/* As a new process would: nothing is left in memory. */
static clblas_status get_afresh(const char *text, int value)
{
    tb_program_spec spec = {.source = text};
    snprintf(spec.options, sizeof spec.options, "-DVALUE=%d", value);
    tb_queue_state *queue_state;
    tb_program *program;
    clblas_release_context(NULL);
    clblas_status status = tb_queue_state_open(device->queue, &queue_state);
    if (status)
        return status;
    status = tb_programs_get_checked(&queue_state->context_state->programs, &spec,
                                     &queue_state->context_state->device, count_check, NULL, &program);
    unsigned failing_call = tb_spy.failing_call;
    tb_spy.failing_call = 0;
    if (!status)
        assert_puts(program, value);
    tb_queue_state_close(queue_state);
    tb_spy.failing_call = failing_call;
    return status;
}

static bool is_built(const char *text, int value)
{
    unsigned builds = tb_spy.builds, checks_before = checks;
    assert_success(get_afresh(text, value));
    assert_int_equal(checks - checks_before, tb_spy.builds - builds);
    return tb_spy.builds > builds;
}

static tb_cache_usage usage(void)
{
    tb_cache_usage found = {0};
    if (tb_path_is_folder(folder))
        assert_success(tb_cache_trim(folder, UINT64_MAX, &found));
    return found;
}

/* The path is valid until the next call. */
static const char *only_entry(void)
{
    static char path[TB_PATH_BYTES];
    glob_t found;
    assert_success(tb_path_join(path, folder, "*"));
    assert_int_equal(glob(path, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    snprintf(path, sizeof path, "%s", found.gl_pathv[0]);
    globfree(&found);
    return path;
}

static void test_a_later_process_neither_builds_nor_checks(void **state)
{
    (void)state;
    tb_routine_case test = tb_routine_open(tb_routine_named("deep gemm"), device, 0);
    assert_success(clblas_prepare(CLBLAS_OP_GEMM, test.desc, device->queue));
    assert_int_equal(usage().entries, 1);
    tb_assert_routine(&test, device);
    clblas_release_context(NULL);
    tb_spy = (tb_spy_state){0};
    tb_assert_routine(&test, device);
    assert_int_equal(tb_spy.loads, 1);
    assert_int_equal(tb_spy.builds + tb_spy.queues, 0);

    /* A binary that does not launch must not be every later process's first try. */
    tb_spy = (tb_spy_state){.failing_launch = 1, .failing_builds = 1000};
    assert_refused(tb_routine_call(&test, device->queue, 0, NULL, NULL), CLBLAS_NO_KERNEL, NULL);
    assert_int_equal(usage().entries, 0);
    tb_routine_close(&test);
}

static void test_a_new_driver_is_checked_again(void **state)
{
    (void)state;
    tb_routine_case test = tb_routine_open(tb_routine_named("deep gemm"), device, 0);
    tb_assert_routine(&test, device);
    clblas_choice before = tb_test_explain(device, test.desc);
    tb_spy = (tb_spy_state){.driver_version = "a broken one",
                            .fault = TB_FAULT_ONE_BIT,
                            .faulty_builds = 1,
                            .watched = test.output};
    for (int process = 0; process < 2; process++) {
        clblas_release_context(NULL);
        tb_assert_routine(&test, device);
        assert_string_not_equal(tb_test_explain(device, test.desc).parameters, before.parameters);
        assert_int_equal(tb_spy.builds, 2);
    }
    tb_routine_close(&test);
}

static void test_the_key_has_source_options_device_and_driver(void **state)
{
    (void)state;
    assert_true(is_built(source, 1));
    assert_true(is_built(source, 2));
    assert_true(is_built(other_source, 1));
    tb_spy.driver_version = "the next one";
    assert_true(is_built(source, 1));
    tb_spy.driver_version = NULL;
    tb_spy.fake_device = &tb_fake_devices[0];
    assert_true(is_built(source, 1));
    tb_spy.fake_device = NULL;
    assert_false(is_built(source, 1));
    assert_false(is_built(source, 2));
    assert_int_equal(usage().entries, 5);
}

static void test_a_wrong_result_is_remembered_and_an_error_is_not(void **state)
{
    (void)state;
    check_status = CL_OUT_OF_RESOURCES;
    assert_refused(get_afresh(source, 1), CL_OUT_OF_RESOURCES, "could not run");
    assert_int_equal(usage().entries, 0);
    check_status = TB_WRONG_RESULT;
    assert_refused(get_afresh(source, 1), TB_WRONG_RESULT, "a made-up finding");
    check_status = CLBLAS_SUCCESS;
    tb_spy.builds = 0;
    assert_refused(get_afresh(source, 1), TB_WRONG_RESULT, "a made-up finding");
    assert_int_equal(tb_spy.builds + tb_spy.loads, 0);
    tb_spy.driver_version = "a mended one";
    assert_true(is_built(source, 1));
}

static void overwrite(const char *path, const char *data, size_t bytes)
{
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, bytes, file), bytes);
    fclose(file);
}

static void assert_rebuilt(void)
{
    unsigned loads = tb_spy.loads;
    assert_true(is_built(source, 1));
    assert_int_equal(tb_spy.loads, loads);
    assert_false(is_built(source, 1));
}

static void test_a_damaged_entry_never_reaches_the_driver(void **state)
{
    (void)state;
    char *others, *data;
    size_t other_bytes, bytes;
    tb_spy.reuses_builds = true;
    assert_true(is_built(source, 2));
    assert_success(tb_file_read(only_entry(), &others, &other_bytes));
    assert_success(tb_file_remove(only_entry()));
    assert_true(is_built(source, 1));
    assert_success(tb_file_read(only_entry(), &data, &bytes));
    const size_t offsets[] = {0, 16, 32, 40, bytes / 2, bytes - 1};
    for (size_t i = 0; i < TB_COUNT(offsets); i++) {
        overwrite(only_entry(), data, offsets[i]);
        assert_rebuilt();
        data[offsets[i]] ^= 1;
        overwrite(only_entry(), data, bytes);
        data[offsets[i]] ^= 1;
        assert_rebuilt();
    }
    overwrite(only_entry(), others, other_bytes);
    assert_rebuilt();
    const char *path = only_entry();
    assert_int_equal(unlink(path) || mkfifo(path, 0600), 0);
    assert_rebuilt();
    free(others);
    free(data);

    tb_spy.loads_fail = true;
    assert_true(is_built(source, 1));
}

static void test_only_what_this_user_wrote_is_loaded(void **state)
{
    (void)state;
    struct stat facts;
    mode_t mask = umask(0);
    assert_true(is_built(source, 1));
    umask(mask);
    assert_true(stat(folder, &facts) == 0 && (facts.st_mode & 0777) == 0700);
    assert_true(stat(only_entry(), &facts) == 0 && (facts.st_mode & 0777) == 0600);
    assert_int_equal(chmod(only_entry(), 0620), 0);
    assert_rebuilt();
    if (chown(only_entry(), geteuid() + 1, (gid_t)-1) == 0)
        assert_rebuilt();
    assert_int_equal(chmod(folder, 0777), 0);
    assert_true(is_built(source, 1));
    assert_true(is_built(source, 2));
    assert_int_equal(usage().entries, 1);
}

static void test_a_cache_that_cannot_be_written_costs_only_time(void **state)
{
    (void)state;
    tb_allocations.disk_is_full = true;
    bool was_built = is_built(source, 1);
    tb_allocations.disk_is_full = false;
    assert_true(was_built);
    assert_int_equal(usage().entries, 0);

    assert_true(is_built(source, 1));
    assert_int_equal(chmod(folder, 0500), 0);
    assert_false(is_built(source, 1));
    assert_true(is_built(source, 2));
    assert_int_equal(chmod(folder, 0700), 0);

    assert_success(clblas_set_option("TUNEBLAS_CACHE_DIR", "/dev/null/kernels"));
    tb_log_capture_start();
    clblas_status status = get_afresh(source, 1);
    assert_non_null(strstr(tb_log_capture_end(), "not caching: /dev/null"));
    assert_success(status);
}

static void test_each_call_of_storing_and_loading_may_fail(void **state)
{
    (void)state;
    tb_spy.reuses_builds = true;
    for (int is_warm = 0; is_warm <= 1; is_warm++) {
        unsigned turn = 0;
        do {
            is_built(source, 1);
            if (!is_warm)
                assert_success(tb_file_remove(only_entry()));
            tb_spy.failed = NULL;
            tb_spy.failure = CL_OUT_OF_HOST_MEMORY;
            tb_spy.failing_call = tb_spy.calls + ++turn;
            clblas_status status = get_afresh(source, 1);
            tb_spy.failing_call = 0;
            if (status &&
                (!strcmp(tb_spy.failed, "clGetProgramInfo") || (is_warm && strstr(tb_spy.failed, "Program"))))
                fail_msg("the cache's %s failed the call", tb_spy.failed);
        } while (tb_spy.failed);
        assert_true(turn > 20);
    }
}

static void test_it_can_be_switched_off(void **state)
{
    (void)state;
    assert_true(is_built(source, 1));
    assert_success(clblas_set_option("TUNEBLAS_DISABLE", "exact, cache"));
    assert_true(is_built(source, 1) && is_built(source, 2));
    assert_success(clblas_set_option("TUNEBLAS_DISABLE", NULL));
    assert_success(clblas_set_option("TUNEBLAS_CACHE_LIMIT", "0"));
    assert_true(is_built(source, 1) && is_built(source, 2));
    assert_int_equal(usage().entries, 1);
    assert_refused(clblas_set_option("TUNEBLAS_CACHE_LIMIT", "1G"), CLBLAS_INVALID_ARGUMENT, "1G");
}

static void test_the_tuners_builds_leave_it_alone(void **state)
{
    (void)state;
    tb_queue_state *queue_state;
    tb_program *program;
    assert_success(tb_queue_state_open(device->queue, &queue_state));
    assert_success(tb_programs_get(&queue_state->context_state->programs,
                                   &(tb_program_spec){source, .options = "-DVALUE=1"}, &program));
    tb_queue_state_close(queue_state);
    assert_false(tb_path_exists(folder));
}

static void test_the_locale_changes_nothing(void **state)
{
    (void)state;
    if (!setlocale(LC_ALL, "de_DE.UTF-8"))
        fail_msg("test_outside.sh has not made de_DE.UTF-8");
    tb_routine_case test = tb_routine_open(tb_routine_named("deep gemm"), device, 0);
    tb_assert_routine(&test, device);
    setlocale(LC_ALL, "C");
    clblas_release_context(NULL);
    tb_assert_routine(&test, device);
    assert_int_equal(tb_spy.builds, 1);
    tb_routine_close(&test);
}

enum { ENTRY_BYTES = 50000, WRITERS = 4, KEYS = 8 };

static void put_filled(uint64_t number, int byte)
{
    static char data[ENTRY_BYTES];
    memset(data, byte, sizeof data);
    tb_cache_put((tb_cache_key){{number}}, &(tb_cache_entry){true, data, sizeof data});
}

/* The byte that fills the entry; 0 if there is none, and -1 if it is a mixture. */
static int filling_of(uint64_t number)
{
    tb_cache_entry entry;
    if (!tb_cache_get((tb_cache_key){{number}}, &entry))
        return 0;
    bool is_whole = entry.bytes == ENTRY_BYTES && !memcmp(entry.data, entry.data + 1, ENTRY_BYTES - 1);
    int byte = is_whole ? (unsigned char)*entry.data : -1;
    free(entry.data);
    return byte;
}

static void test_the_least_recently_used_make_room(void **state)
{
    (void)state;
    assert_success(clblas_set_option("TUNEBLAS_CACHE_LIMIT", "160000"));
    for (uint64_t number = 1; number <= 6; number++) {
        put_filled(number, 1);
        usleep(20000); /* file times advance by the kernel's ticks */
        assert_int_equal(filling_of(1), 1);
        usleep(20000);
    }
    assert_int_equal(usage().entries, 3);
    assert_true(filling_of(6) && filling_of(5));
}

static int write_and_read(int writer)
{
    for (uint64_t round = 0; round < 300; round++) {
        put_filled(round % KEYS, 1 + writer);
        if (filling_of((round * 3 + writer) % KEYS) < 0)
            return 1;
    }
    return 0;
}

/* The children do not touch OpenCL. */
static void test_processes_share_it(void **state)
{
    (void)state;
    assert_success(clblas_set_option("TUNEBLAS_CACHE_LIMIT", "310000"));
    pid_t children[WRITERS];
    tb_log_capture_start();
    for (int i = 0; i < WRITERS; i++)
        if ((children[i] = fork()) == 0)
            _exit(write_and_read(i));
    int failures = 0;
    for (int i = 0, status = 0; i < WRITERS; i++)
        failures += waitpid(children[i], &status, 0) != children[i] || status != 0;
    assert_null(strstr(tb_log_capture_end(), "damaged"));
    assert_int_equal(failures, 0);
    assert_in_range(usage().entries, 1, 6);
}

#define cache_test(test) cmocka_unit_test_setup_teardown(test, setup, tb_spy_teardown)

int main(int argc, char **argv)
{
    const struct CMUnitTest tests[] = {
        cache_test(test_a_later_process_neither_builds_nor_checks),
        cache_test(test_a_new_driver_is_checked_again),
        cache_test(test_the_key_has_source_options_device_and_driver),
        cache_test(test_a_wrong_result_is_remembered_and_an_error_is_not),
        cache_test(test_a_damaged_entry_never_reaches_the_driver),
        cache_test(test_only_what_this_user_wrote_is_loaded),
        cache_test(test_a_cache_that_cannot_be_written_costs_only_time),
        cache_test(test_each_call_of_storing_and_loading_may_fail),
        cache_test(test_it_can_be_switched_off),
        cache_test(test_the_tuners_builds_leave_it_alone),
        cache_test(test_the_least_recently_used_make_room),
        cache_test(test_processes_share_it),
    };
    const struct CMUnitTest with_locale[] = {cache_test(test_the_locale_changes_nothing)};
    if (argc > 1 && strcmp(argv[1], "locale") == 0)
        return cmocka_run_group_tests(with_locale, NULL, NULL);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
