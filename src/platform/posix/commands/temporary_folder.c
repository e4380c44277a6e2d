#include "platform/commands/temporary_folder.h"

#include "platform/environment.h"
#include "platform/system.h"

#include <ftw.h>
#include <stdlib.h>

clblas_status tb_temporary_folder_make(const char *prefix, char path[TB_PATH_BYTES])
{
    snprintf(path, TB_PATH_BYTES, "%s/%s-XXXXXX", tb_temporary_folder(), prefix);
    if (mkdtemp(path))
        return CLBLAS_SUCCESS;
    clblas_status status = tb_fail_on_path(path, "make the folder");
    *path = '\0';
    return status;
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status, (void)kind, (void)place;
    return remove(path);
}

void tb_remove_tree(const char *path)
{
    nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}
