/* The platform layer behaves alike on every system. */
#include "base/text.h"
#include "platform/clock.h"
#include "platform/commands/child_process.h"
#include "platform/commands/memory_stream.h"
#include "platform/commands/temporary_folder.h"
#include "platform/commands/this_process.h"
#include "platform/commands/threads.h"
#include "platform/environment.h"
#include "platform/files.h"
#include "platform/marker.h"
#include "platform/mutex.h"
#include "platform/private_files.h"
#include "platform/shared_file.h"
#include "test/support/device.h"

#include <stdlib.h>
#include <string.h>

/* No single code page of Windows has all these letters. */
#define LETTERS "na\xc3\xafve \xd0\x96 \xe6\x97\xa5"

enum { MESSAGE_BYTES = 1024, PATIENCE_SECONDS = 120, COUNTS = 20000 };

static const char *const nothing[] = {NULL};
static char folder[TB_PATH_BYTES];

static int make_folder(void **state)
{
    (void)state;
    return tb_temporary_folder_make(LETTERS, folder);
}

static int remove_folder(void **state)
{
    (void)state;
    tb_remove_tree(folder);
    return tb_path_exists(folder);
}

/* The last two results stay valid. */
static const char *in_folder(const char *name)
{
    static char paths[2][TB_PATH_BYTES];
    static size_t calls;
    char *path = paths[calls++ % 2];
    assert_success(tb_path_join(path, folder, name));
    return path;
}

static void assert_file_is(const char *path, const char *text)
{
    char *data;
    size_t bytes;
    assert_success(tb_file_read(path, &data, &bytes));
    assert_int_equal(bytes, strlen(text));
    assert_string_equal(data, text);
    free(data);
}

static void test_files_keep_their_bytes_and_names(void **state)
{
    (void)state;
    static const char text[] = "a\nb\r\nc\x1a d";
    const char *path = in_folder(LETTERS ".json");
    assert_success(tb_file_check_writable(path));
    assert_false(tb_path_exists(path));
    assert_success(tb_file_write(path, "old", 3));
    assert_success(tb_file_write(path, text, strlen(text)));
    assert_file_is(path, text);
    assert_string_equal(tb_path_name(path), LETTERS ".json");
    assert_true(tb_same_file(path, in_folder("./" LETTERS ".json")));
    assert_success(tb_file_remove(path));
    assert_success(tb_file_remove(path));
    assert_refused(tb_file_write(in_folder("missing/a"), "", 0), CLBLAS_BAD_FILE, LETTERS);
    assert_refused(tb_file_check_writable(in_folder("missing/a")), CLBLAS_BAD_FILE, "cannot write");
    assert_refused(tb_file_check_writable(folder), CLBLAS_BAD_FILE, "cannot write");
}

static clblas_status note_name(const char *path, void *names)
{
    tb_append(names, MESSAGE_BYTES, "%s;", tb_path_name(path));
    return CLBLAS_SUCCESS;
}

static void test_deep_folders_are_made_and_listed_in_byte_order(void **state)
{
    (void)state;
    static const char *const files[] = {"a.json", (LETTERS ".json"), "B.JSON", ".hidden.json", "c.txt"};
    char deep[TB_PATH_BYTES], path[TB_PATH_BYTES], names[MESSAGE_BYTES] = "";
    snprintf(deep, sizeof deep, "%.1000s/%0150d//%0150d", folder, 1, 2);
    assert_success(tb_path_join(path, deep, "folder.json"));
    assert_success(tb_folder_make(path));
    for (size_t i = 0; i < TB_COUNT(files); i++) {
        assert_success(tb_path_join(path, deep, files[i]));
        assert_success(tb_file_write(path, "x", 1));
    }
    assert_success(tb_folder_visit(deep, ".json", note_name, names));
    assert_string_equal(names, "B.JSON;a.json;" LETTERS ".json;");
    assert_refused(tb_folder_make(path), CLBLAS_BAD_FILE, "make the folder");
}

static void *close_soon(void *file)
{
    tb_sleep(0.02);
    fclose(*(FILE **)file);
    return NULL;
}

static void *close_or_write(void *file)
{
    if (*(FILE **)file)
        return close_soon(file);
    tb_file_write(in_folder("read"), "new", 3);
    return NULL;
}

static void test_a_file_is_replaced_while_it_is_read(void **state)
{
    (void)state;
    assert_success(tb_file_write(in_folder("read"), "old", 3));
    FILE *files[] = {tb_stream_open(in_folder("read"), "r"), NULL};
    assert_non_null(files[0]);
    tb_run_in_threads(close_or_write, (void *)files, TB_COUNT(files), sizeof(FILE *));
    assert_file_is(in_folder("read"), "new");
}

static void test_private_files_are_trusted(void **state)
{
    (void)state;
    char *data;
    size_t bytes;
    assert_success(tb_private_folder_make(in_folder("private")));
    assert_success(tb_private_folder_check(in_folder("private"), true));
    assert_success(tb_private_file_write(in_folder("private/a"), in_folder("private/draft"), "\n", 1));
    assert_success(tb_private_file_read(in_folder("private/a"), &data, &bytes));
    assert_string_equal(data, "\n");
    free(data);
    assert_refused(tb_private_folder_check(in_folder("private/a"), false), CLBLAS_BAD_FILE, "not a folder");
}

static bool is_free(const char *path)
{
    tb_shared_file *file;
    bool is_taken;
    assert_success(tb_shared_file_open_for_all_users(path, &file));
    assert_success(tb_shared_file_try_lock(file, &is_taken));
    tb_shared_file_close(file);
    return is_taken;
}

static void test_a_lock_stops_only_other_locks(void **state)
{
    (void)state;
    tb_shared_file *file;
    char text[] = "....";
    const char *path = in_folder("shared");
    assert_success(tb_shared_file_open(path, &file));
    assert_success(tb_shared_file_lock(file, TB_LOCK_SHARED));
    assert_false(is_free(path));
    assert_success(tb_shared_file_lock(file, TB_LOCK_EXCLUSIVE));
    assert_success(tb_shared_file_write(file, 0, "abcdef", 6));
    assert_success(tb_shared_file_truncate(file, 3));
    assert_success(tb_shared_file_read(file, 1, text, 4));
    assert_success(tb_shared_file_read(file, 9, text, 4));
    assert_string_equal(text, "bc..");
    assert_file_is(path, "abc");
    tb_shared_file_unlock(file);
    assert_true(is_free(path));
    assert_success(tb_file_remove(path));
    tb_shared_file_close(file);
    assert_false(tb_path_exists(path));
}

static void test_a_marker_counts_unfinished_attempts(void **state)
{
    (void)state;
    uint64_t seconds;
    const char *path = in_folder("marker");
    for (uint64_t attempts = 1; attempts <= 2; attempts++) {
        int marker = tb_marker_open(path);
        assert_int_not_equal(marker, TB_NO_MARKER);
        assert_int_equal(tb_marker_open(path), TB_NO_MARKER);
        assert_int_equal(tb_marker_attempts(path, &seconds), 0);
        tb_marker_close(marker);
        assert_int_equal(tb_marker_attempts(path, &seconds), attempts);
        assert_in_range(seconds, 0, 3600);
    }
}

static void test_a_memory_stream_keeps_its_bytes(void **state)
{
    (void)state;
    tb_memory_stream stream;
    assert_success(tb_memory_stream_open(&stream));
    fprintf(stream.file, "%s\n%100000d", LETTERS, 7);
    assert_success(tb_memory_stream_close(&stream));
    assert_int_equal(stream.bytes, sizeof LETTERS + 100000);
    assert_memory_equal(stream.text, LETTERS "\n ", sizeof LETTERS + 1);
    free(stream.text);
}

static void *count(void *last)
{
    static tb_mutex lock = TB_MUTEX_INITIALIZER;
    static int total;
    for (int i = 0; i < COUNTS; i++) {
        tb_mutex_lock(&lock);
        *(int *)last = ++total;
        tb_mutex_unlock(&lock);
    }
    return NULL;
}

static void test_a_mutex_excludes_other_threads(void **state)
{
    (void)state;
    int last[2] = {0};
    tb_run_in_threads(count, last, TB_COUNT(last), sizeof *last);
    assert_int_equal(last[last[1] > last[0]], 2 * COUNTS);
}

static tb_child_event await(const tb_child *child, char message[MESSAGE_BYTES])
{
    tb_child_event event;
    double deadline = tb_now() + PATIENCE_SECONDS;
    while ((event = tb_child_receive(child, message, MESSAGE_BYTES)) == TB_CHILD_SILENT &&
           tb_now() < deadline)
        tb_children_wait(child, 1, deadline - tb_now());
    return event;
}

static void assert_says(const tb_child *child, const char *text)
{
    char message[MESSAGE_BYTES];
    assert_int_equal(await(child, message), TB_CHILD_MESSAGE);
    assert_string_equal(message, text);
}

static void test_a_child_gets_arguments_variables_and_messages(void **state)
{
    (void)state;
    const char *arguments[] = {"echo", LETTERS, "", "a \"b\" \\\" c\\\\", NULL};
    const char *variables[] = {"OVERRIDDEN=" LETTERS, NULL};
    char message[MESSAGE_BYTES] = "hello", how[TB_CHILD_END_BYTES];
    tb_child child;
    tb_environment_set("OVERRIDDEN", "the parent's");
    tb_environment_set("INHERITED", LETTERS);
    assert_success(tb_child_start(&child, arguments, variables, false));
    for (size_t i = 1; arguments[i]; i++)
        assert_says(&child, arguments[i]);
    assert_says(&child, LETTERS);
    assert_says(&child, LETTERS);
    assert_int_equal(tb_child_receive(&child, message, sizeof message), TB_CHILD_SILENT);
    tb_child_send(&child, message, sizeof message);
    assert_says(&child, "hello");
    assert_int_equal(await(&child, message), TB_CHILD_GONE);
    tb_child_send(&child, message, sizeof message);
    tb_child_stop(&child, how);
    assert_string_equal(how, "exit status 7");
}

static void test_a_child_that_aborts_is_gone(void **state)
{
    (void)state;
    char message[MESSAGE_BYTES], how[TB_CHILD_END_BYTES];
    tb_child child;
    assert_success(tb_child_start(&child, (const char *[]){"abort", NULL}, nothing, false));
    assert_int_equal(await(&child, message), TB_CHILD_GONE);
    tb_child_stop(&child, how);
    assert_true(strstr(how, "Abort") || !strcmp(how, "exit status 3"));
}

/* The grandchild holds a lock for as long as it lives, and the child ends without stopping it. */
static void test_a_child_dies_with_its_parent(void **state)
{
    (void)state;
    char message[MESSAGE_BYTES] = "";
    const char *path = in_folder("held");
    tb_child child;
    assert_success(tb_child_start(&child, (const char *[]){"abandon", path, NULL}, nothing, false));
    assert_says(&child, "locked");
    assert_false(is_free(path));
    tb_child_send(&child, message, sizeof message);
    assert_int_equal(await(&child, message), TB_CHILD_GONE);
    for (double deadline = tb_now() + PATIENCE_SECONDS; !is_free(path) && tb_now() < deadline;)
        tb_sleep(0.01);
    assert_true(is_free(path));
    tb_child_stop(&child, NULL);
}

static void say(const char *text)
{
    tb_parent_send(text, strlen(text) + 1);
}

static int act_as_child(int argc, char **argv)
{
    char message[MESSAGE_BYTES];
    tb_child_attach(argv[argc - 1]);
    if (!strcmp(argv[1], "echo")) {
        for (int i = 2; i < argc - 1; i++)
            say(argv[i]);
        say(tb_environment_get("OVERRIDDEN"));
        say(tb_environment_get("INHERITED"));
        tb_parent_receive(message, sizeof message);
        say(message);
        return 7;
    }
    if (!strcmp(argv[1], "abandon")) {
        tb_child child;
        tb_child_start(&child, (const char *[]){"hold", argv[2], NULL}, nothing, false);
        say(await(&child, message) == TB_CHILD_MESSAGE ? message : "nothing");
        tb_parent_receive(message, sizeof message);
        return 0;
    }
    tb_shared_file *file;
    if (strcmp(argv[1], "hold") != 0 || tb_shared_file_open(argv[2], &file) ||
        tb_shared_file_lock(file, TB_LOCK_EXCLUSIVE))
        abort();
    say("locked");
    tb_sleep(2 * PATIENCE_SECONDS);
    return 0;
}

int main(int argc, char **argv)
{
    tb_program_start(&argc, &argv);
    if (argc > 2)
        return act_as_child(argc, argv);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_files_keep_their_bytes_and_names),
        cmocka_unit_test(test_deep_folders_are_made_and_listed_in_byte_order),
        cmocka_unit_test(test_a_file_is_replaced_while_it_is_read),
        cmocka_unit_test(test_private_files_are_trusted),
        cmocka_unit_test(test_a_lock_stops_only_other_locks),
        cmocka_unit_test(test_a_marker_counts_unfinished_attempts),
        cmocka_unit_test(test_a_memory_stream_keeps_its_bytes),
        cmocka_unit_test(test_a_mutex_excludes_other_threads),
        cmocka_unit_test(test_a_child_gets_arguments_variables_and_messages),
        cmocka_unit_test(test_a_child_that_aborts_is_gone),
        cmocka_unit_test(test_a_child_dies_with_its_parent),
    };
    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
