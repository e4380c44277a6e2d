#include "bench/first_call/caches.h"

#include "platform/commands/temporary_folder.h"
#include "platform/commands/this_process.h"
#include "tuning/util/memory.h"

#include <stdlib.h>

void tb_set_caches(const char *root, tb_cache_state ours, tb_cache_state drivers)
{
    char *our_folder = tb_format("%s/ours", root), *drivers_folder = tb_format("%s/drivers", root);
    if (ours == TB_COLD)
        tb_remove_tree(our_folder);
    if (drivers != TB_WARM)
        tb_remove_tree(drivers_folder);
    tb_environment_set("TUNEBLAS_CACHE_DIR", our_folder);
    tb_environment_set("TUNEBLAS_CACHE_LIMIT", ours == TB_OFF ? "0" : "");
    tb_environment_set("POCL_CACHE_DIR", drivers_folder);
    tb_environment_set("POCL_KERNEL_CACHE", drivers == TB_OFF ? "0" : "1");
    tb_environment_set("CUDA_CACHE_PATH", drivers_folder);
    tb_environment_set("CUDA_CACHE_DISABLE", drivers == TB_OFF ? "1" : "0");
    free(our_folder);
    free(drivers_folder);
}
