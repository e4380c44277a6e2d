#include "tuning/cli/cli.h"
#include "tuning/commands/commands.h"

int tb_command_version(int argc, char **argv)
{
    tb_cli cli = {"tuneblas version", NULL, "Prints the library's version.", .example = "tuneblas version"};
    tb_cli_parse(&cli, argc, argv);
    printf("TuneBLAS %s\n", clblas_version());
    return TB_EXIT_OK;
}
