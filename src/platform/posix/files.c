#include "platform/files.h"

#include "platform/system.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

const char *tb_system_error(void)
{
    return strerror(errno);
}

FILE *tb_stream_open(const char *path, const char *mode)
{
    char closed_on_exec[8];
    snprintf(closed_on_exec, sizeof closed_on_exec, "%se", mode);
    return fopen(path, closed_on_exec);
}

/* Pipes and terminals cannot be synchronised, and need not be. */
bool tb_stream_flush_to_disk(FILE *file)
{
    return fflush(file) == 0 &&
           (fsync(fileno(file)) == 0 || errno == EINVAL || errno == EROFS || errno == ENOTSUP);
}

bool tb_file_rename(const char *path, const char *new_path)
{
    return rename(path, new_path) == 0;
}

bool tb_file_unlink(const char *path)
{
    return unlink(path) == 0 || errno == ENOENT;
}

clblas_status tb_file_check_writable(const char *path)
{
    char copy[TB_PATH_BYTES];
    snprintf(copy, sizeof copy, "%s", path);
    int error = !*path ? ENOENT : tb_path_is_folder(path) ? EISDIR : 0;
    if (!error && access(tb_path_exists(path) ? path : dirname(copy), W_OK))
        error = errno;
    return error ? tb_fail(CLBLAS_BAD_FILE, "cannot write \"%s\": %s", path, strerror(error))
                 : CLBLAS_SUCCESS;
}

bool tb_same_file(const char *a, const char *b)
{
    struct stat x, y;
    return stat(a, &x) == 0 && stat(b, &y) == 0 && S_ISREG(x.st_mode) && x.st_dev == y.st_dev &&
           x.st_ino == y.st_ino;
}

bool tb_file_describe(const char *path, tb_file_facts *facts)
{
    struct stat found;
    if (stat(path, &found) != 0)
        return false;
    *facts =
        (tb_file_facts){found.st_size, found.st_mtim.tv_sec * INT64_C(1000000000) + found.st_mtim.tv_nsec};
    return true;
}
