#include "platform/environment.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/auxv.h>
#endif

/* A phone's shell has no /tmp. From Android 13 on, an app's TMPDIR is its cache folder. */
#ifdef __ANDROID__
#define TEMPORARY_FOLDER "/data/local/tmp"
#else
#define TEMPORARY_FOLDER "/tmp"
#endif

const char *tb_environment_get(const char *name)
{
#if defined(__ANDROID__)
    /* AT_SECURE is set in every app. */
    bool is_privileged = getuid() != geteuid() || getgid() != getegid();
#elif defined(__linux__)
    bool is_privileged = getauxval(AT_SECURE);
#else
    bool is_privileged = issetugid();
#endif
    return is_privileged ? NULL : getenv(name);
}

bool tb_user_folder(tb_user_folder_kind kind, char path[TB_PATH_BYTES])
{
#ifdef __APPLE__
    const char *in_home = kind == TB_USER_DATA ? "Library/Application Support" : "Library/Caches";
#else
    const char *in_home = kind == TB_USER_DATA ? ".local/share" : ".cache";
#endif
    const char *base = tb_environment_get(kind == TB_USER_DATA ? "XDG_DATA_HOME" : "XDG_CACHE_HOME");
    const char *home = tb_environment_get("HOME");
    if (base && *base == '/')
        return snprintf(path, TB_PATH_BYTES, "%s/tuneblas", base) < TB_PATH_BYTES;
#ifdef __ANDROID__
    /* Only a terminal app has a home that it may write to. */
    if (!home || access(home, W_OK) != 0)
        home = tb_temporary_folder();
#endif
    return home && *home && snprintf(path, TB_PATH_BYTES, "%s/%s/tuneblas", home, in_home) < TB_PATH_BYTES;
}

const char *tb_temporary_folder(void)
{
    const char *folder = tb_environment_get("TMPDIR");
    return folder && *folder ? folder : TEMPORARY_FOLDER;
}
