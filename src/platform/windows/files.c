#include "platform/files.h"

#include "platform/unique.h"
#include "platform/windows/win32.h"

#include <inttypes.h>
#include <io.h>
#include <string.h>

enum { IS_A_FOLDER = 336 }; /* ERROR_DIRECTORY_NOT_SUPPORTED, which MinGW lacks */

FILE *tb_stream_open(const char *path, const char *mode)
{
    if (tb_path_is_folder(path)) {
        SetLastError(IS_A_FOLDER);
        return NULL;
    }
    if (*mode == 'r')
        return tb_stream_of(tb_handle_open(path, GENERIC_READ, OPEN_EXISTING, 0), "rb");
    return tb_stream_of(
        tb_handle_open(path, GENERIC_WRITE, strchr(mode, 'x') ? CREATE_NEW : CREATE_ALWAYS, 0), "wb");
}

bool tb_stream_flush_to_disk(FILE *file)
{
    HANDLE handle = (HANDLE)_get_osfhandle(_fileno(file));
    return fflush(file) == 0 && (GetFileType(handle) != FILE_TYPE_DISK || FlushFileBuffers(handle));
}

/* No open file can be replaced. Our readers, virus scanners and the search index all close theirs soon. */
bool tb_file_rename(const char *path, const char *new_path)
{
    enum { LONGEST_PAUSE_MS = 1024 };
    wchar_t from[TB_PATH_BYTES], to[TB_PATH_BYTES];
    if (!tb_to_wide_path(path, from) || !tb_to_wide_path(new_path, to))
        return false;
    for (DWORD ms = 1; !MoveFileExW(from, to, MOVEFILE_REPLACE_EXISTING | MOVEFILE_WRITE_THROUGH); ms *= 2) {
        DWORD error = GetLastError();
        if (ms > LONGEST_PAUSE_MS || (error != ERROR_ACCESS_DENIED && error != ERROR_SHARING_VIOLATION))
            return false;
        Sleep(ms);
    }
    return true;
}

bool tb_file_unlink(const char *path)
{
    wchar_t wide[TB_PATH_BYTES];
    return tb_to_wide_path(path, wide) && (DeleteFileW(wide) || GetLastError() == ERROR_FILE_NOT_FOUND ||
                                           GetLastError() == ERROR_PATH_NOT_FOUND);
}

/* Only opening tells whether the access lists, or a program such as Excel that has the file open, allow it. A
 * new file vanishes when it is closed. */
clblas_status tb_file_check_writable(const char *path)
{
    tb_path_kind kind = tb_path_kind_of(path);
    if (kind == TB_PATH_STREAM)
        return CLBLAS_SUCCESS;
    HANDLE file = NULL;
    char beside[TB_PATH_BYTES + 32];
    snprintf(beside, sizeof beside, "%s.%016" PRIx64 ".tmp", path, tb_unique_number());
    if (kind == TB_PATH_FOLDER || !*path)
        SetLastError(*path ? IS_A_FOLDER : ERROR_FILE_NOT_FOUND);
    else if (kind == TB_PATH_FILE)
        file = tb_handle_open(path, GENERIC_WRITE, OPEN_EXISTING, 0);
    else
        file = tb_handle_open(beside, GENERIC_WRITE, CREATE_NEW, FILE_FLAG_DELETE_ON_CLOSE);
    tb_handle_close(file);
    return file ? CLBLAS_SUCCESS
                : tb_fail(CLBLAS_BAD_FILE, "cannot write \"%s\": %s", path, tb_system_error());
}

/* Opening a pipe would use up a connection to it, so only plain files are described. */
static bool inspect(const char *path, BY_HANDLE_FILE_INFORMATION *facts)
{
    HANDLE file = tb_path_kind_of(path) == TB_PATH_FILE
                      ? tb_handle_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, 0)
                      : NULL;
    bool is_found = file && GetFileInformationByHandle(file, facts);
    tb_handle_close(file);
    return is_found;
}

bool tb_same_file(const char *a, const char *b)
{
    BY_HANDLE_FILE_INFORMATION x, y;
    return inspect(a, &x) && inspect(b, &y) && x.dwVolumeSerialNumber == y.dwVolumeSerialNumber &&
           x.nFileIndexHigh == y.nFileIndexHigh && x.nFileIndexLow == y.nFileIndexLow;
}

bool tb_file_describe(const char *path, tb_file_facts *facts)
{
    BY_HANDLE_FILE_INFORMATION found;
    if (!inspect(path, &found))
        return false;
    *facts = (tb_file_facts){(uint64_t)found.nFileSizeHigh << 32 | found.nFileSizeLow,
                             tb_nanoseconds_since_1970(found.ftLastWriteTime)};
    return true;
}
