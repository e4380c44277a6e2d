/* `tuneblas tune`: tunes the whole device, or a recording of any operations. */
#include "base/text.h"
#include "tuning/commands/commands.h"
#include "tuning/device/device.h"
#include "tuning/tuner/tuner.h"

enum { DEFAULT_BUDGET = 300 };

static clblas_type parse_type(const tb_cli *cli, const char *text)
{
    uint64_t code = 0;
    if (tb_parse_field(&tb_ops[0]->fields[TB_PRECISION], text, &code))
        tb_cli_usage_error(cli, "%s", clblas_last_error());
    return (clblas_type)code;
}

static size_t parse_types(const tb_cli *cli, const char *text, clblas_type types[TB_TYPE_COUNT])
{
    size_t count = 0;
    char list[TB_PATH_BYTES];
    snprintf(list, sizeof list, "%s", text);
    for (char *word, *rest = list; (word = tb_next_word(&rest, ", "));) {
        clblas_type type = parse_type(cli, word);
        size_t at = 0;
        while (at < count && types[at] != type)
            at++;
        types[at] = type;
        count += at == count;
    }
    if (count == 0)
        tb_cli_usage_error(cli, "--precision names no type");
    return count;
}

/* A bit for each of tb_ops. A routine stands for its operation. */
static uint64_t parse_operations(const tb_cli *cli, const char *text)
{
    uint64_t ops = 0;
    char list[TB_PATH_BYTES];
    snprintf(list, sizeof list, "%s", text);
    for (char *word, *rest = list; (word = tb_next_word(&rest, ", "));) {
        tb_problem problem;
        if (!tb_problem_init_named(&problem, word))
            tb_cli_usage_error(cli, "--operation has \"%.40s\", not an operation such as gemm, gemv or axpy",
                               word);
        for (size_t i = 0; i < tb_op_count; i++)
            ops |= (uint64_t)(tb_ops[i] == problem.op) << i;
    }
    if (ops == 0)
        tb_cli_usage_error(cli, "--operation names no operation");
    return ops;
}

static int tune_device(const tb_cli *cli, const tb_settings *settings, const char *precision,
                       const char *operations)
{
    static const char *const list_flags[] = {"equal-weight", "strategy", "evaluations", "fraction",
                                             "start",        "configs",  "shard"};
    for (size_t i = 0; i < TB_COUNT(list_flags); i++)
        if (tb_cli_given(cli, list_flags[i]))
            tb_cli_usage_error(cli, "--%s needs a recording or a list of shapes", list_flags[i]);
    clblas_type types[TB_TYPE_COUNT];
    tb_device_scope scope = {.types = types,
                             .type_count = parse_types(cli, precision ? precision : "32,16", types)};
    scope.ops = operations ? parse_operations(cli, operations) : UINT64_MAX;
    return tb_tune_device(cli->name, settings, &scope);
}

int tb_command_tune(int argc, char **argv)
{
    tb_cli cli = {
        "tuneblas tune", "[CALLS.csv]",
        "Tunes this device for every operation. Given a recording or a list of shapes, tunes those instead.\n"
        "Writes the results as JSON, and adds them to your store, where the library finds them.",
        .example = "tuneblas tune\n  TUNEBLAS_RECORD=calls.csv ./app && tuneblas tune calls.csv --budget 60"};
    /* Otherwise the tuners' -m and -n would be taken for --max_l2_norm and --no-save. */
    cli.needs_whole_names = true;
    tb_settings settings;
    const char *precision = NULL, *operations = NULL;
    tb_settings_init(&settings);
    tb_cli_text(&cli, "precision", "TYPES", &precision,
                "a list (fp32,fp16); with a file, the type of rows that give none (fp32)");
    tb_cli_text(&cli, "operation", "NAMES", &operations, "without a file: only these, such as gemm,gemv");
    tb_settings_add_flags(&cli, &settings);
    int first = tb_cli_parse(&cli, argc, argv);
    tb_settings_check(&cli, &settings, DEFAULT_BUDGET);
    if (argc - first + (settings.shapes != NULL) > 1)
        tb_cli_usage_error(&cli, "name at most one recording or list of shapes");
    settings.shapes = first < argc ? argv[first] : settings.shapes;
    if (!settings.shapes)
        return tune_device(&cli, &settings, precision, operations);
    if (operations)
        tb_cli_usage_error(&cli, "--operation is for tuning the device; a file's rows name their own");
    if (precision)
        settings.problem.field[TB_PRECISION] = parse_type(&cli, precision);
    return tb_tune_list(cli.name, &settings);
}
