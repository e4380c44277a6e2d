#include "platform/windows/win32.h"

#include <string.h>
#include <wchar.h>

/* Pipes, and devices such as NUL and CON, have full paths that start with \\.\ and no drive. */
tb_path_kind tb_path_kind_of(const char *path)
{
    wchar_t wide[TB_PATH_BYTES], full[MAX_PATH];
    if (!tb_to_wide_path(path, wide))
        return TB_PATH_MISSING;
    DWORD length = GetFullPathNameW(wide, MAX_PATH, full, NULL);
    if (length > 5 && length < MAX_PATH && !wcsncmp(full, L"\\\\.\\", 4) && full[5] != L':')
        return TB_PATH_STREAM;
    DWORD attributes = GetFileAttributesW(wide);
    if (attributes == INVALID_FILE_ATTRIBUTES)
        return TB_PATH_MISSING;
    return attributes & FILE_ATTRIBUTE_DIRECTORY ? TB_PATH_FOLDER : TB_PATH_FILE;
}

bool tb_path_is_link(const char *path)
{
    wchar_t wide[TB_PATH_BYTES];
    DWORD attributes = tb_to_wide_path(path, wide) ? GetFileAttributesW(wide) : INVALID_FILE_ATTRIBUTES;
    return attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_REPARSE_POINT);
}

/* "\\?\C:\" has the form of a server's share. */
size_t tb_path_root_length(const char *path)
{
    size_t length = strspn(path, TB_PATH_SEPARATORS);
    if (!length && *path && path[1] == ':')
        return 2 + strspn(path + 2, TB_PATH_SEPARATORS);
    for (int names = length != 2 ? 0 : strncmp(path + 2, "?\\UNC\\", 6) ? 2 : 4; names > 0; names--) {
        length += strcspn(path + length, TB_PATH_SEPARATORS);
        length += path[length] != '\0';
    }
    return length;
}

bool tb_path_resolve(const char *path, char resolved[TB_PATH_BYTES])
{
    wchar_t wide[TB_PATH_BYTES];
    HANDLE file = tb_handle_open(path, FILE_READ_ATTRIBUTES, OPEN_EXISTING, 0);
    DWORD length = file ? GetFinalPathNameByHandleW(file, wide, TB_PATH_BYTES, 0) : 0;
    tb_handle_close(file);
    return length && length < TB_PATH_BYTES && tb_from_wide(wide, resolved);
}

bool tb_folder_make_one(const char *path, bool is_private)
{
    wchar_t wide[TB_PATH_BYTES];
    SECURITY_ATTRIBUTES security = {sizeof security, is_private ? tb_private_descriptor() : NULL, FALSE};
    bool is_made = tb_to_wide_path(path, wide) && CreateDirectoryW(wide, &security);
    DWORD error = GetLastError();
    LocalFree(security.lpSecurityDescriptor);
    SetLastError(error);
    return is_made;
}

bool tb_folder_remove_if_empty(const char *path)
{
    wchar_t wide[TB_PATH_BYTES];
    return tb_to_wide_path(path, wide) && RemoveDirectoryW(wide);
}

clblas_status tb_folder_list(const char *folder, clblas_status (*visit)(const char *name, void *context),
                             void *context)
{
    char text[TB_PATH_BYTES];
    wchar_t pattern[TB_PATH_BYTES];
    WIN32_FIND_DATAW entry;
    clblas_status status = tb_path_join(text, folder, "*");
    if (status)
        return status;
    HANDLE search = tb_to_wide_path(text, pattern) ? FindFirstFileW(pattern, &entry) : INVALID_HANDLE_VALUE;
    if (search == INVALID_HANDLE_VALUE) /* An empty drive has not even the entry "." */
        return GetLastError() == ERROR_FILE_NOT_FOUND ? CLBLAS_SUCCESS : tb_fail_on_path(folder, "list");
    do
        status = tb_from_wide(entry.cFileName, text) ? visit(text, context) : CLBLAS_SUCCESS;
    while (!status && FindNextFileW(search, &entry));
    if (!status && GetLastError() != ERROR_NO_MORE_FILES)
        status = tb_fail_on_path(folder, "list");
    FindClose(search);
    return status;
}
