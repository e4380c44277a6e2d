/* `tuneblas tune`: tunes a recording of any operations. */
#include "tuning/commands/commands.h"
#include "tuning/tuner/tuner.h"

enum { DEFAULT_BUDGET = 300 };

int tb_command_tune(int argc, char **argv)
{
    tb_cli cli = {
        "tuneblas tune", "[CALLS.csv]",
        "Tunes what a program calls, from a recording or a list of shapes of any operations. Writes the\n"
        "results as JSON, and adds the winners to your store, where the library finds them.",
        .example = "TUNEBLAS_RECORD=calls.csv ./app && tuneblas tune calls.csv --budget 60"};
    tb_settings settings;
    const char *precision = NULL;
    tb_settings_init(&settings);
    tb_cli_text(&cli, "precision", "TYPE", &precision, "of the rows that give none (fp32)");
    tb_settings_add_flags(&cli, &settings);
    int first = tb_cli_parse(&cli, argc, argv);
    tb_settings_check(&cli, &settings, DEFAULT_BUDGET);
    if (argc - first + (settings.shapes != NULL) != 1)
        tb_cli_usage_error(&cli, "name one recording or list of shapes");
    settings.shapes = first < argc ? argv[first] : settings.shapes;
    tb_problem *problem = &settings.problem;
    if (precision &&
        tb_parse_field(&problem->op->fields[TB_PRECISION], precision, &problem->field[TB_PRECISION]))
        tb_cli_usage_error(&cli, "%s", clblas_last_error());
    return tb_tune_list(cli.name, &settings);
}
