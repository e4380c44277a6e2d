#include "platform/private_files.h"

#include "platform/files.h"
#include "platform/windows/win32.h"

#include <aclapi.h>
#include <sddl.h>

typedef union {
    TOKEN_USER token;
    char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
} user_record;

/* The result points into `record`. NULL if it fails. */
static PSID this_user(user_record *record)
{
    HANDLE token = NULL;
    DWORD bytes;
    bool is_known = OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) &&
                    GetTokenInformation(token, TokenUser, record, sizeof *record, &bytes);
    tb_handle_close(token);
    return is_known ? record->token.User.Sid : NULL;
}

PSECURITY_DESCRIPTOR tb_private_descriptor(void)
{
    user_record record;
    PSID user = this_user(&record);
    PSECURITY_DESCRIPTOR descriptor = NULL;
    char *name, text[512];
    if (!user || !ConvertSidToStringSidA(user, &name))
        return NULL;
    snprintf(text, sizeof text, "O:%sD:P(A;OICI;FA;;;%s)(A;OICI;FA;;;SY)(A;OICI;FA;;;BA)", name, name);
    LocalFree(name);
    ConvertStringSecurityDescriptorToSecurityDescriptorA(text, SDDL_REVISION_1, &descriptor, NULL);
    return descriptor;
}

clblas_status tb_private_folder_make(const char *path)
{
    return tb_folders_make(path, true);
}

/* What a user makes from an elevated prompt belongs to the administrators. */
static bool is_trusted(PSID who, PSID user)
{
    return who && ((user && EqualSid(who, user)) || IsWellKnownSid(who, WinBuiltinAdministratorsSid) ||
                   IsWellKnownSid(who, WinLocalSystemSid) || IsWellKnownSid(who, WinCreatorOwnerRightsSid));
}

/* Without an access list, as on FAT, everyone may write. */
static bool others_may_write(PACL list, PSID user)
{
    const DWORD writing =
        FILE_WRITE_DATA | FILE_APPEND_DATA | WRITE_DAC | WRITE_OWNER | GENERIC_WRITE | GENERIC_ALL;
    ACCESS_ALLOWED_ACE *entry;
    for (DWORD i = 0; list && GetAce(list, i, (void **)&entry); i++)
        if (entry->Header.AceType == ACCESS_ALLOWED_ACE_TYPE &&
            !(entry->Header.AceFlags & INHERIT_ONLY_ACE) && (entry->Mask & writing) &&
            !is_trusted(&entry->SidStart, user))
            return true;
    return !list;
}

static clblas_status check_private(const char *path, HANDLE file)
{
    user_record record;
    PSID owner, user = this_user(&record);
    PACL list;
    PSECURITY_DESCRIPTOR descriptor;
    DWORD error =
        GetSecurityInfo(file, SE_FILE_OBJECT, OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, &owner,
                        NULL, &list, NULL, &descriptor);
    if (error) {
        SetLastError(error);
        return tb_fail_on_path(path, "read its permissions");
    }
    const char *why = !is_trusted(owner, user)       ? "it belongs to another user"
                      : others_may_write(list, user) ? "other users may write to it"
                                                     : NULL;
    LocalFree(descriptor);
    return why ? tb_fail(CLBLAS_BAD_FILE, "%s: %s", path, why) : CLBLAS_SUCCESS;
}

clblas_status tb_private_folder_check(const char *path, bool for_writing)
{
    if (tb_path_kind_of(path) == TB_PATH_FILE)
        return tb_fail(CLBLAS_BAD_FILE, "%s: it is not a folder", path);
    HANDLE folder = tb_handle_open(path, READ_CONTROL | (for_writing ? FILE_ADD_FILE : 0), OPEN_EXISTING,
                                   FILE_FLAG_BACKUP_SEMANTICS);
    clblas_status status =
        folder ? check_private(path, folder) : tb_fail_on_path(path, for_writing ? "write" : "open");
    tb_handle_close(folder);
    return status;
}

/* The checks are made on the open file, which nobody can swap. */
clblas_status tb_private_file_read(const char *path, char **data, size_t *bytes)
{
    const DWORD flags = FILE_FLAG_OPEN_REPARSE_POINT;
    HANDLE handle = tb_handle_open(path, GENERIC_READ | FILE_WRITE_ATTRIBUTES, OPEN_EXISTING, flags);
    if (!handle) /* A cache may be read-only. */
        handle = tb_handle_open(path, GENERIC_READ, OPEN_EXISTING, flags);
    FILE *file = tb_stream_of(handle, "rb");
    if (!file)
        return tb_fail_on_path(path, "open");
    LARGE_INTEGER size = {0};
    FILETIME now;
    GetFileSizeEx(handle, &size);
    GetSystemTimeAsFileTime(&now);
    clblas_status status = check_private(path, handle);
    if (!status && !(status = tb_stream_read_whole(file, path, size.QuadPart, data, bytes)))
        SetFileTime(handle, NULL, NULL, &now);
    fclose(file);
    return status;
}

/* The file inherits its folder's permissions. */
clblas_status tb_private_file_write(const char *path, const char *draft_path, const void *data, size_t bytes)
{
    return tb_file_write_and_rename(draft_path, path, path, data, bytes);
}
