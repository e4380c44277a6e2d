#include "platform/shared_file.h"

#include "platform/system.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct tb_shared_file {
    int descriptor;
    char path[];
};

static clblas_status wrap(int descriptor, const char *path, tb_shared_file **file)
{
    *file = NULL;
    if (descriptor < 0)
        return tb_fail_on_path(path, "open");
    *file = malloc(sizeof **file + strlen(path) + 1);
    if (!*file) {
        close(descriptor);
        return tb_fail(CL_OUT_OF_HOST_MEMORY, "%s: out of memory", path);
    }
    (*file)->descriptor = descriptor;
    memcpy((*file)->path, path, strlen(path) + 1);
    return CLBLAS_SUCCESS;
}

clblas_status tb_shared_file_open(const char *path, tb_shared_file **file)
{
    return wrap(open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666), path, file);
}

/* NFS gives an exclusive lock only on a file that is open for writing. A file that another user has made
 * read-only still serves on a local disk. */
clblas_status tb_shared_file_open_for_all_users(const char *path, tb_shared_file **file)
{
    const int flags = O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    /* In a sticky folder, O_CREAT without O_EXCL is refused on another user's file. */
    int descriptor = open(path, flags | O_RDWR | O_CREAT | O_EXCL, 0666);
    if (descriptor >= 0)
        fchmod(descriptor, 0666);
    else if (errno == EEXIST && (descriptor = open(path, flags | O_RDWR)) < 0 && errno == EACCES)
        descriptor = open(path, flags | O_RDONLY);
    return wrap(descriptor, path, file);
}

void tb_shared_file_close(tb_shared_file *file)
{
    if (file)
        close(file->descriptor);
    free(file);
}

clblas_status tb_shared_file_lock(const tb_shared_file *file, tb_lock_mode mode)
{
    while (flock(file->descriptor, mode == TB_LOCK_SHARED ? LOCK_SH : LOCK_EX) != 0)
        if (errno != EINTR)
            return tb_fail_on_path(file->path, "lock");
    return CLBLAS_SUCCESS;
}

clblas_status tb_shared_file_try_lock(const tb_shared_file *file, bool *is_taken)
{
    *is_taken = flock(file->descriptor, LOCK_EX | LOCK_NB) == 0;
    return *is_taken || errno == EWOULDBLOCK ? CLBLAS_SUCCESS : tb_fail_on_path(file->path, "lock");
}

void tb_shared_file_unlock(const tb_shared_file *file)
{
    flock(file->descriptor, LOCK_UN);
}

clblas_status tb_shared_file_size(const tb_shared_file *file, uint64_t *bytes)
{
    off_t end = lseek(file->descriptor, 0, SEEK_END);
    *bytes = end < 0 ? 0 : (uint64_t)end;
    return end < 0 ? tb_fail_on_path(file->path, "seek") : CLBLAS_SUCCESS;
}

clblas_status tb_shared_file_truncate(const tb_shared_file *file, uint64_t bytes)
{
    return ftruncate(file->descriptor, (off_t)bytes) ? tb_fail_on_path(file->path, "truncate")
                                                     : CLBLAS_SUCCESS;
}

clblas_status tb_shared_file_read(const tb_shared_file *file, uint64_t offset, void *data, size_t bytes)
{
    return pread(file->descriptor, data, bytes, (off_t)offset) < 0 ? tb_fail_on_path(file->path, "read")
                                                                   : CLBLAS_SUCCESS;
}

clblas_status tb_shared_file_write(const tb_shared_file *file, uint64_t offset, const void *data,
                                   size_t bytes)
{
    errno = ENOSPC; /* a short write sets none */
    bool is_whole = pwrite(file->descriptor, data, bytes, (off_t)offset) == (ssize_t)bytes;
    return is_whole ? CLBLAS_SUCCESS : tb_fail_on_path(file->path, "write");
}
