#include "platform/commands/temporary_folder.h"

#include "platform/environment.h"
#include "platform/system.h"
#include "platform/unique.h"

#include <inttypes.h>
#include <string.h>

clblas_status tb_temporary_folder_make(const char *prefix, char path[TB_PATH_BYTES])
{
    char name[TB_PATH_BYTES];
    snprintf(name, sizeof name, "%s-%016" PRIx64, prefix, tb_unique_number());
    clblas_status status = tb_path_join(path, tb_temporary_folder(), name);
    if (!status && !tb_folder_make_one(path, true))
        status = tb_fail_on_path(path, "make the folder");
    if (status)
        *path = '\0';
    return status;
}

static clblas_status remove_entry(const char *name, void *folder)
{
    char path[TB_PATH_BYTES];
    if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0 && !tb_path_join(path, folder, name))
        tb_remove_tree(path);
    return CLBLAS_SUCCESS;
}

/* On Windows, a link to a folder is removed as an empty folder is. */
void tb_remove_tree(const char *path)
{
    if (tb_file_unlink(path) || tb_folder_remove_if_empty(path) || tb_path_is_link(path))
        return;
    tb_folder_list(path, remove_entry, (void *)path);
    tb_folder_remove_if_empty(path);
}
