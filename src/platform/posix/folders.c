#include "platform/system.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

tb_path_kind tb_path_kind_of(const char *path)
{
    struct stat facts;
    if (stat(path, &facts) != 0)
        return TB_PATH_MISSING;
    return S_ISREG(facts.st_mode) ? TB_PATH_FILE : S_ISDIR(facts.st_mode) ? TB_PATH_FOLDER : TB_PATH_STREAM;
}

bool tb_path_is_link(const char *path)
{
    struct stat facts;
    return lstat(path, &facts) == 0 && S_ISLNK(facts.st_mode);
}

size_t tb_path_root_length(const char *path)
{
    return *path == '/';
}

bool tb_path_resolve(const char *path, char resolved[TB_PATH_BYTES])
{
    return realpath(path, resolved);
}

bool tb_folder_make_one(const char *path, bool is_private)
{
    return mkdir(path, is_private ? S_IRWXU : 0777) == 0;
}

bool tb_folder_remove_if_empty(const char *path)
{
    return rmdir(path) == 0;
}

clblas_status tb_folder_list(const char *folder, clblas_status (*visit)(const char *name, void *context),
                             void *context)
{
    DIR *listing = opendir(folder);
    if (!listing)
        return tb_fail_on_path(folder, "list");
    clblas_status status = CLBLAS_SUCCESS;
    for (const struct dirent *entry; !status && (errno = 0, entry = readdir(listing));)
        status = visit(entry->d_name, context);
    if (!status && errno)
        status = tb_fail_on_path(folder, "list");
    closedir(listing);
    return status;
}
