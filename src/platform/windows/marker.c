/* The file has one byte for each attempt. A marker is its handle, of which only 32 bits ever matter. */
#include "platform/marker.h"

#include "platform/windows/win32.h"

#include <stdlib.h>

static HANDLE open_locked(const char *path, bool is_writing)
{
    HANDLE file = tb_handle_open(path, GENERIC_READ | (is_writing ? FILE_APPEND_DATA : 0),
                                 is_writing ? OPEN_ALWAYS : OPEN_EXISTING, FILE_FLAG_OPEN_REPARSE_POINT);
    if (file && tb_handle_lock(file, LOCKFILE_FAIL_IMMEDIATELY | (is_writing ? LOCKFILE_EXCLUSIVE_LOCK : 0)))
        return file;
    tb_handle_close(file);
    return NULL;
}

static void close_locked(HANDLE file)
{
    if (file)
        tb_handle_unlock(file);
    tb_handle_close(file);
}

int tb_marker_open(const char *path)
{
    DWORD written;
    HANDLE file = open_locked(path, true);
    if (file && SetFilePointerEx(file, (LARGE_INTEGER){0}, NULL, FILE_END) &&
        WriteFile(file, "x", 1, &written, NULL))
        return HandleToLong(file);
    close_locked(file);
    return TB_NO_MARKER;
}

void tb_marker_close(int marker)
{
    close_locked(marker == TB_NO_MARKER ? NULL : LongToHandle(marker));
}

uint64_t tb_marker_attempts(const char *path, uint64_t *seconds)
{
    BY_HANDLE_FILE_INFORMATION facts;
    FILETIME now;
    HANDLE file = open_locked(path, false);
    bool is_found = file && GetFileInformationByHandle(file, &facts);
    close_locked(file);
    *seconds = 0;
    if (!is_found)
        return 0;
    GetSystemTimeAsFileTime(&now);
    *seconds =
        llabs(tb_nanoseconds_since_1970(now) - tb_nanoseconds_since_1970(facts.ftLastWriteTime)) / 1000000000;
    return facts.nFileSizeLow;
}
