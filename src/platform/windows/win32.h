/* What the Windows sources share. Text is UTF-8 everywhere else, and UTF-16 in the system's calls. */
#ifndef TB_WIN32_H
#define TB_WIN32_H

#include "platform/system.h"

#define WIN32_LEAN_AND_MEAN
#include <windows.h>

/* These fail on text that is too long, and on bytes that are not UTF-8. */
bool tb_to_wide(const char *text, wchar_t wide[TB_PATH_BYTES]);
bool tb_from_wide(const wchar_t *wide, char text[TB_PATH_BYTES]);

/* Also lifts the limit of 260 characters. */
bool tb_to_wide_path(const char *path, wchar_t wide[TB_PATH_BYTES]);

/* CreateFileW() that lets others read, write and remove the file meanwhile. NULL if it fails. */
HANDLE tb_handle_open(const char *path, DWORD access, DWORD disposition, DWORD flags);

/* Takes NULL too, and keeps the thread's last error. */
void tb_handle_close(HANDLE handle);

/* The stream takes over the handle, which may be NULL, even if it fails. */
FILE *tb_stream_of(HANDLE file, const char *mode);

/* An advisory lock on the whole file, with LockFileEx()'s flags. It replaces the handle's earlier lock. */
bool tb_handle_lock(HANDLE file, DWORD flags);
void tb_handle_unlock(HANDLE file);

int64_t tb_nanoseconds_since_1970(FILETIME time);

/* A descriptor that admits this user, the system and administrators, to be freed with LocalFree(). */
PSECURITY_DESCRIPTOR tb_private_descriptor(void);

#endif
