#include "platform/environment.h"

#include "base/array.h"
#include "base/text.h"
#include "platform/mutex.h"
#include "platform/windows/win32.h"

/* Callers keep what they get, as they may with getenv(), so each distinct text is kept for good. */
static const char *keep(const wchar_t *wide)
{
    static tb_mutex lock = TB_MUTEX_INITIALIZER;
    static char **texts;
    static size_t count;
    char text[3 * TB_PATH_BYTES + 1], *kept = NULL;
    if (!WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, sizeof text, NULL, NULL))
        return NULL;
    tb_mutex_lock(&lock);
    for (size_t i = 0; i < count && !kept; i++)
        kept = texts[i] && !strcmp(texts[i], text) ? texts[i] : NULL;
    char **added = kept ? NULL : (char **)TB_TRY_APPEND(texts, count);
    if (added)
        kept = *added = tb_try_format("%s", text);
    tb_mutex_unlock(&lock);
    return kept;
}

/* A value is truncated to TB_PATH_BYTES characters, which every caller still refuses as too long. */
const char *tb_environment_get(const char *name)
{
    enum { LONGEST_VALUE = 32768 };
    wchar_t wide_name[TB_PATH_BYTES];
    DWORD length = tb_to_wide(name, wide_name) ? GetEnvironmentVariableW(wide_name, NULL, 0) : 0;
    wchar_t *value = length ? calloc(LONGEST_VALUE, sizeof *value) : NULL;
    if (!value)
        return NULL;
    GetEnvironmentVariableW(wide_name, value, LONGEST_VALUE);
    value[TB_PATH_BYTES] = 0;
    const char *text = keep(value);
    free(value);
    return text;
}

/* Results belong to one machine's devices, so they do not go in the profile that roams. */
bool tb_user_folder(tb_user_folder_kind kind, char path[TB_PATH_BYTES])
{
    const char *base = tb_environment_get(kind == TB_USER_DATA ? "XDG_DATA_HOME" : "XDG_CACHE_HOME");
    const char *local = tb_environment_get(TB_HOME_VARIABLE);
    if (base && tb_path_root_length(base) > strlen("C:"))
        return snprintf(path, TB_PATH_BYTES, "%s\\tuneblas", base) < TB_PATH_BYTES;
    return local && *local &&
           snprintf(path, TB_PATH_BYTES, "%s\\tuneblas\\%s", local,
                    kind == TB_USER_DATA ? "results" : "cache") < TB_PATH_BYTES;
}

const char *tb_temporary_folder(void)
{
    const char *folder = tb_environment_get("TMPDIR");
    if (folder && *folder)
        return folder;
    wchar_t wide[MAX_PATH + 2];
    DWORD length = GetTempPathW(TB_COUNT(wide), wide);
    if (!length || length >= TB_COUNT(wide))
        return ".";
    wide[length - 1] = 0; /* the final backslash */
    folder = keep(wide);
    return folder ? folder : ".";
}
