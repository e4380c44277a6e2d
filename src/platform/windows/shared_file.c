#include "platform/shared_file.h"

#include "platform/windows/win32.h"

#include <stdlib.h>
#include <string.h>

struct tb_shared_file {
    HANDLE handle;
    char path[];
};

static clblas_status open_for(DWORD access, const char *path, tb_shared_file **file)
{
    *file = malloc(sizeof **file + strlen(path) + 1);
    if (!*file)
        return tb_fail(CL_OUT_OF_HOST_MEMORY, "%s: out of memory", path);
    memcpy((*file)->path, path, strlen(path) + 1);
    if (((*file)->handle = tb_handle_open(path, access, OPEN_ALWAYS, 0)))
        return CLBLAS_SUCCESS;
    clblas_status status = tb_fail_on_path(path, "open");
    free(*file);
    *file = NULL;
    return status;
}

clblas_status tb_shared_file_open(const char *path, tb_shared_file **file)
{
    return open_for(GENERIC_READ | GENERIC_WRITE, path, file);
}

/* The right to read another user's file is enough to lock it. */
clblas_status tb_shared_file_open_for_all_users(const char *path, tb_shared_file **file)
{
    return tb_shared_file_open(path, file) ? open_for(GENERIC_READ, path, file) : CLBLAS_SUCCESS;
}

/* Closing alone frees a lock only after a while. */
void tb_shared_file_close(tb_shared_file *file)
{
    if (file) {
        tb_handle_unlock(file->handle);
        tb_handle_close(file->handle);
    }
    free(file);
}

static clblas_status check(bool is_done, const tb_shared_file *file, const char *action)
{
    return is_done ? CLBLAS_SUCCESS : tb_fail_on_path(file->path, action);
}

clblas_status tb_shared_file_lock(const tb_shared_file *file, tb_lock_mode mode)
{
    return check(tb_handle_lock(file->handle, mode == TB_LOCK_SHARED ? 0 : LOCKFILE_EXCLUSIVE_LOCK), file,
                 "lock");
}

clblas_status tb_shared_file_try_lock(const tb_shared_file *file, bool *is_taken)
{
    *is_taken = tb_handle_lock(file->handle, LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY);
    return check(*is_taken || GetLastError() == ERROR_LOCK_VIOLATION, file, "lock");
}

void tb_shared_file_unlock(const tb_shared_file *file)
{
    tb_handle_unlock(file->handle);
}

clblas_status tb_shared_file_size(const tb_shared_file *file, uint64_t *bytes)
{
    LARGE_INTEGER size = {0};
    bool is_known = GetFileSizeEx(file->handle, &size);
    *bytes = size.QuadPart;
    return check(is_known, file, "seek");
}

clblas_status tb_shared_file_truncate(const tb_shared_file *file, uint64_t bytes)
{
    LARGE_INTEGER end = {.QuadPart = (LONGLONG)bytes};
    return check(SetFilePointerEx(file->handle, end, NULL, FILE_BEGIN) && SetEndOfFile(file->handle), file,
                 "truncate");
}

static OVERLAPPED at(uint64_t offset)
{
    OVERLAPPED position = {0};
    position.Offset = (DWORD)offset;
    position.OffsetHigh = (DWORD)(offset >> 32);
    return position;
}

clblas_status tb_shared_file_read(const tb_shared_file *file, uint64_t offset, void *data, size_t bytes)
{
    OVERLAPPED position = at(offset);
    DWORD count;
    return check(ReadFile(file->handle, data, (DWORD)bytes, &count, &position) ||
                     GetLastError() == ERROR_HANDLE_EOF,
                 file, "read");
}

clblas_status tb_shared_file_write(const tb_shared_file *file, uint64_t offset, const void *data,
                                   size_t bytes)
{
    OVERLAPPED position = at(offset);
    DWORD count;
    return check(WriteFile(file->handle, data, (DWORD)bytes, &count, &position) && count == bytes, file,
                 "write");
}
