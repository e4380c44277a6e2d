#include "bindings/cblas/profile.h"

#include "bindings/cblas/hash.h"
#include "bindings/cblas/process.h"
#include "bindings/cblas/settings.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Change it when the meaning of offload_profile changes. */
#define FORMAT "tuneblas offload 1"

/* Empty if there is no cache. */
static char path[PATH_MAX];

/* The variables that switch the kernels' cache off apply, since the times assume that it is on. */
static bool is_cache_on(void)
{
    const char *disabled = offload_variable("TUNEBLAS_DISABLE"),
               *limit = offload_variable("TUNEBLAS_CACHE_LIMIT");
    return !(disabled && strcasestr(disabled, "cache")) && !(limit && strcmp(limit, "0") == 0);
}

/* The nodes of a cluster share a home folder, and these variables change either side's speed. */
static uint64_t machine_key(void)
{
    static const char *const variables[] = {"OMP_NUM_THREADS",
                                            "OPENBLAS_NUM_THREADS",
                                            "MKL_NUM_THREADS",
                                            "BLIS_NUM_THREADS",
                                            "CLBLAST_PLATFORM",
                                            "CLBLAST_DEVICE",
                                            "TUNEBLAS_OFFLOAD_MEMORY_LIMIT"};
    char host[HOST_NAME_MAX + 1] = "";
    gethostname(host, sizeof host - 1);
    int cores = offload_core_count();
    uint64_t key = offload_hash(offload_hash_text(OFFLOAD_HASH_START, host), &cores, sizeof cores);
    for (size_t i = 0; i < OFFLOAD_COUNT(variables); i++)
        key = offload_hash_text(key, offload_variable(variables[i]));
    return key;
}

static const char *find_folder(const char **below)
{
    const char *named = offload_variable("TUNEBLAS_CACHE_DIR"), *xdg = offload_variable("XDG_CACHE_HOME");
    bool has_xdg = xdg && *xdg == '/';
    *below = named ? "" : has_xdg ? "/tuneblas" : "/.cache/tuneblas";
    return named ? named : has_xdg ? xdg : offload_variable("HOME");
}

/* It is named as a kernel's entry is, so that clearing the cache also drops the times that rely on it. */
static void find_path(void)
{
    const char *below, *folder = find_folder(&below);
    if (!folder || !is_cache_on() ||
        snprintf(path, sizeof path, "%s%s/%032" PRIx64 "-offload.kernel", folder, below, machine_key()) >=
            PATH_MAX)
        *path = '\0';
}

static uint64_t checksum_of(const offload_profile *profile)
{
    return offload_hash(offload_hash_text(OFFLOAD_HASH_START, FORMAT), profile, sizeof *profile);
}

void offload_profile_load(offload_profile *profile)
{
    find_path();
    FILE *file = *path ? fopen(path, "rbe") : NULL;
    if (!file)
        return;
    uint64_t checksum;
    if (fread(&checksum, sizeof checksum, 1, file) != 1 || fread(profile, sizeof *profile, 1, file) != 1 ||
        checksum != checksum_of(profile))
        memset(profile, 0, sizeof *profile);
    fclose(file);
}

void offload_profile_save(const offload_profile *profile)
{
    if (!*path)
        return;
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    char temporary[PATH_MAX + 8];
    snprintf(temporary, sizeof temporary, "%s.XXXXXX", path);
    int descriptor = mkstemp(temporary);
    if (descriptor < 0)
        return;
    uint64_t checksum = checksum_of(profile);
    bool is_whole = write(descriptor, &checksum, sizeof checksum) == sizeof checksum &&
                    write(descriptor, profile, sizeof *profile) == sizeof *profile;
    if (close(descriptor) || !is_whole || rename(temporary, path))
        unlink(temporary);
}
