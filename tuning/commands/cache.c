#include "runtime/cache.h"
#include "base/options.h"
#include "platform/environment.h"
#include "platform/private_files.h"
#include "tuning/cli/cli.h"
#include "tuning/commands/commands.h"

#include <inttypes.h>

static const char *state_of(const char *folder)
{
    if (!tb_cache_is_on())
        return "off, by TUNEBLAS_DISABLE or TUNEBLAS_CACHE_LIMIT";
    if (!tb_path_exists(folder))
        return "on; the first build makes the folder";
    if (tb_private_folder_check(folder, false))
        tb_fail(CLBLAS_BAD_FILE, "not used: %s", clblas_last_error());
    else if (tb_private_folder_check(folder, true))
        tb_fail(CLBLAS_BAD_FILE, "only read: %s", clblas_last_error());
    else
        return "on";
    return clblas_last_error();
}

int tb_command_cache(int argc, char **argv)
{
    tb_cli cli = {
        .name = "tuneblas cache",
        .summary = "Shows the cache of compiled kernels and the results of their self-checks, or clears it.\n"
                   "TUNEBLAS_CACHE_DIR moves it, TUNEBLAS_CACHE_LIMIT bounds it in bytes, and\n"
                   "TUNEBLAS_DISABLE=cache switches it off.",
        .example = "tuneblas cache --clear"};
    bool clear = false;
    tb_cli_switch(&cli, "clear", &clear, "remove every entry; other files in the folder stay");
    tb_cli_parse(&cli, argc, argv);
    char folder[TB_PATH_BYTES];
    if (tb_options_check())
        return tb_cli_failure(&cli);
    if (!tb_cache_folder(folder)) {
        puts("There is no cache: none of TUNEBLAS_CACHE_DIR, XDG_CACHE_HOME and " TB_HOME_VARIABLE
             " is set.");
        return TB_EXIT_OK;
    }
    tb_cache_usage usage = {0};
    if (tb_path_exists(folder) && tb_cache_trim(folder, UINT64_MAX, &usage))
        return tb_cli_failure(&cli);
    if (clear) {
        tb_cache_usage before = usage;
        if (before.entries && tb_cache_trim(folder, 0, &usage))
            return tb_cli_failure(&cli);
        printf("removed: %zu entries, %" PRIu64 " bytes\n", before.entries, before.bytes);
    }
    tb_print(stdout, "folder:  %s\nstate:   %s\nentries: %zu\nbytes:   %" PRIu64 " of at most %zu\n", folder,
             state_of(folder), usage.entries, usage.bytes, tb_option_bytes(TB_OPTION_CACHE_LIMIT));
    return TB_EXIT_OK;
}
