/* What files can be relied on for: whole after a power cut, and in the folders that XDG's rules name. */
#include "platform/environment.h"
#include "platform/files.h"
#include "platform/private_files.h"
#include "test/support/device.h"
#include "test/support/made_up.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static off_t bytes_on_disk, bytes_on_disk_at_rename;

int fsync(int fd)
{
    struct stat facts;
    bytes_on_disk = fstat(fd, &facts) ? 0 : facts.st_size;
    return 0;
}

int rename(const char *old, const char *new)
{
    __typeof__(rename) *real = dlsym(RTLD_NEXT, "rename");
    bytes_on_disk_at_rename = bytes_on_disk;
    return real(old, new);
}

static void a_file_reaches_the_disk_before_it_gets_its_name(void **state)
{
    (void)state;
    char draft[TB_PATH_BYTES];
    snprintf(draft, sizeof draft, "%s", made_up_path("draft"));
    assert_success(tb_file_write(made_up_path("results"), "12345", 5));
    assert_int_equal(bytes_on_disk_at_rename, 5);
    assert_success(tb_private_file_write(made_up_path("binary"), draft, "123", 3));
    assert_int_equal(bytes_on_disk_at_rename, 3);
}

static void a_relative_xdg_folder_is_ignored(void **state)
{
    (void)state;
    char folder[TB_PATH_BYTES];
    setenv("HOME", "/home/user", 1);
    setenv("XDG_CACHE_HOME", "cache", 1);
    assert_true(tb_user_folder(TB_USER_CACHE, folder));
    assert_string_equal(folder, "/home/user/.cache/tuneblas");
    setenv("XDG_CACHE_HOME", "/cache", 1);
    assert_true(tb_user_folder(TB_USER_CACHE, folder));
    assert_string_equal(folder, "/cache/tuneblas");
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_file_reaches_the_disk_before_it_gets_its_name),
                                       cmocka_unit_test(a_relative_xdg_folder_is_ignored)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
