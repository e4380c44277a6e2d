#include "platform/windows/win32.h"

#include <fcntl.h>
#include <io.h>
#include <string.h>
#include <wchar.h>

bool tb_to_wide(const char *text, wchar_t wide[TB_PATH_BYTES])
{
    return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, text, -1, wide, TB_PATH_BYTES) > 0;
}

bool tb_from_wide(const wchar_t *wide, char text[TB_PATH_BYTES])
{
    return WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, TB_PATH_BYTES, NULL, NULL) > 0;
}

/* A long path must be absolute, and start with \\?\ or, on a server, with \\?\UNC\. */
bool tb_to_wide_path(const char *path, wchar_t wide[TB_PATH_BYTES])
{
    enum { LONGEST_PREFIX = 8, LONGEST_FOLDER = MAX_PATH - 13 };
    wchar_t full[TB_PATH_BYTES - LONGEST_PREFIX];
    if (!tb_to_wide(path, wide))
        return false;
    DWORD length = GetFullPathNameW(wide, TB_COUNT(full), full, NULL);
    if (length <= LONGEST_FOLDER || length >= TB_COUNT(full) || full[2] == L'?' || full[2] == L'.')
        return true;
    bool is_on_server = full[0] == L'\\';
    wcscpy(wide, is_on_server ? L"\\\\?\\UNC" : L"\\\\?\\");
    wcscat(wide, full + is_on_server);
    return true;
}

const char *tb_system_error(void)
{
    static _Thread_local char text[512];
    wchar_t wide[sizeof text / 3];
    DWORD code = GetLastError();
    DWORD length = FormatMessageW(FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS, NULL, code, 0,
                                  wide, TB_COUNT(wide), NULL);
    while (length && wcschr(L".\r\n ", wide[length - 1]))
        wide[--length] = 0;
    if (!length || !WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, sizeof text, NULL, NULL))
        snprintf(text, sizeof text, "Windows error %lu", code);
    return text;
}

HANDLE tb_handle_open(const char *path, DWORD access, DWORD disposition, DWORD flags)
{
    wchar_t wide[TB_PATH_BYTES];
    if (!tb_to_wide_path(path, wide))
        return NULL;
    HANDLE file = CreateFileW(wide, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              disposition, flags, NULL);
    return file == INVALID_HANDLE_VALUE ? NULL : file;
}

void tb_handle_close(HANDLE handle)
{
    DWORD error = GetLastError();
    if (handle)
        CloseHandle(handle);
    SetLastError(error);
}

FILE *tb_stream_of(HANDLE file, const char *mode)
{
    int descriptor = file ? _open_osfhandle((intptr_t)file, _O_BINARY | _O_NOINHERIT) : -1;
    FILE *stream = descriptor < 0 ? NULL : _fdopen(descriptor, mode);
    if (descriptor < 0)
        tb_handle_close(file);
    else if (!stream)
        _close(descriptor);
    return stream;
}

/* Windows keeps others from reading locked bytes, so we lock one that lies past the end of any file. */
static OVERLAPPED locked_byte(void)
{
    OVERLAPPED position = {0};
    position.OffsetHigh = 1U << 30;
    return position;
}

bool tb_handle_lock(HANDLE file, DWORD flags)
{
    OVERLAPPED position = locked_byte();
    tb_handle_unlock(file);
    return LockFileEx(file, flags, 0, 1, 0, &position);
}

void tb_handle_unlock(HANDLE file)
{
    OVERLAPPED position = locked_byte();
    UnlockFileEx(file, 0, 1, 0, &position);
}

/* A FILETIME counts 100 ns from 1601. */
int64_t tb_nanoseconds_since_1970(FILETIME time)
{
    uint64_t ticks = (uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime;
    return (int64_t)((ticks - UINT64_C(116444736000000000)) * 100);
}
