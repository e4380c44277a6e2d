#include "tuning/cli/cli.h"
#include "tuning/commands/commands.h"

int tb_command_version(int argc, char **argv)
{
    (void)argc, (void)argv;
    printf("TuneBLAS %d.%d.%d\n", TUNEBLAS_VERSION_MAJOR, TUNEBLAS_VERSION_MINOR, TUNEBLAS_VERSION_PATCH);
    return TB_EXIT_OK;
}
