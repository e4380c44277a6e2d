#include "platform/private_files.h"

#include "platform/system.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

clblas_status tb_private_folder_make(const char *path)
{
    return tb_folders_make(path, true);
}

static clblas_status check_private(const char *path, const struct stat *facts, mode_t forbidden)
{
    if (facts->st_uid != geteuid())
        return tb_fail(CLBLAS_BAD_FILE, "%s: it belongs to another user", path);
    return facts->st_mode & forbidden ? tb_fail(CLBLAS_BAD_FILE, "%s: other users may write to it", path)
                                      : CLBLAS_SUCCESS;
}

/* Many systems give each user a group, and new folders its write access. Every file is checked as well. */
clblas_status tb_private_folder_check(const char *path, bool for_writing)
{
    struct stat facts;
    if (stat(path, &facts) != 0)
        return tb_fail_on_path(path, "open");
    if (!S_ISDIR(facts.st_mode))
        return tb_fail(CLBLAS_BAD_FILE, "%s: it is not a folder", path);
    if (for_writing && access(path, W_OK) != 0)
        return tb_fail_on_path(path, "write");
    return check_private(path, &facts, S_IWOTH);
}

/* The checks are made on the open file, which nobody can swap. Opening a pipe must not wait for a writer. */
clblas_status tb_private_file_read(const char *path, char **data, size_t *bytes)
{
    struct stat facts;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    FILE *file = descriptor < 0 || fstat(descriptor, &facts) != 0 ? NULL : fdopen(descriptor, "rb");
    if (!file) {
        clblas_status status = tb_fail_on_path(path, "open");
        if (descriptor >= 0)
            close(descriptor);
        return status;
    }
    clblas_status status = check_private(path, &facts, S_IWGRP | S_IWOTH);
    if (!status && !(status = tb_stream_read_whole(file, path, facts.st_size, data, bytes)))
        futimens(descriptor, NULL);
    fclose(file);
    return status;
}

/* Passing the process's limit on file sizes would end it with SIGXFSZ. */
clblas_status tb_private_file_write(const char *path, const char *draft_path, const void *data, size_t bytes)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && bytes > limit.rlim_cur)
        return tb_fail(CLBLAS_BAD_FILE, "%s: larger than the process may write", path);
    int descriptor = open(draft_path, O_WRONLY | O_CLOEXEC | O_CREAT | O_EXCL, S_IRUSR | S_IWUSR);
    if (descriptor < 0)
        return tb_fail_on_path(path, "write");
    errno = ENOSPC; /* a short write sets none */
    bool is_written =
        write(descriptor, data, bytes) == (ssize_t)bytes && (fsync(descriptor) == 0 || errno == EINVAL);
    if (close(descriptor) == 0 && is_written && rename(draft_path, path) == 0)
        return CLBLAS_SUCCESS;
    clblas_status status = tb_fail_on_path(path, "write");
    unlink(draft_path);
    return status;
}
