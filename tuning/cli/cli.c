#include "tuning/cli/cli.h"

#include "platform/commands/signals.h"
#include "platform/files.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { NAME_BYTES = 64 };

static void add(tb_cli *cli, tb_flag flag)
{
    assert(cli->flag_count < TB_MAX_FLAGS);
    cli->flags[cli->flag_count++] = flag;
}

void tb_cli_switch(tb_cli *cli, const char *name, bool *target, const char *help)
{
    add(cli, (tb_flag){TB_FLAG_SWITCH, name, "", help, .target = target});
}

void tb_cli_text(tb_cli *cli, const char *name, const char *placeholder, const char **target,
                 const char *help)
{
    add(cli, (tb_flag){TB_FLAG_TEXT, name, placeholder, help, .target = (void *)target});
}

void tb_cli_integer(tb_cli *cli, const char *name, const char *placeholder, uint64_t *target,
                    const char *help)
{
    add(cli, (tb_flag){TB_FLAG_INTEGER, name, placeholder, help, .target = target});
}

void tb_cli_real(tb_cli *cli, const char *name, const char *placeholder, double *target, const char *help)
{
    add(cli, (tb_flag){TB_FLAG_REAL, name, placeholder, help, .target = target});
}

void tb_cli_input(tb_cli *cli, const char *name, const char *placeholder, const char **path, const char *help)
{
    add(cli, (tb_flag){TB_FLAG_INPUT, name, placeholder, help, .target = (void *)path});
}

void tb_cli_output(tb_cli *cli, const char *name, const char *placeholder, const char **path,
                   const char *help)
{
    add(cli, (tb_flag){TB_FLAG_OUTPUT, name, placeholder, help, .target = (void *)path});
}

void tb_cli_set_operation(tb_cli *cli, const char *operation)
{
    snprintf(cli->full_name, sizeof cli->full_name, "%s %s", cli->name, operation);
    cli->name = cli->full_name;
    cli->needs_operation = false;
}

void tb_cli_problem(tb_cli *cli, tb_problem *problem)
{
    cli->problem = problem;
    for (size_t i = 0; i < problem->op->field_count; i++) {
        const tb_field *field = &problem->op->fields[i];
        add(cli, (tb_flag){TB_FLAG_FIELD, field->name,
                           i == TB_PRECISION || tb_field_is_operand_type(field) ? "TYPE" : "N",
                           field->meaning, .target = &problem->field[i], .field = field});
    }
    for (size_t i = 0; i < problem->op->list_count; i++) {
        const tb_list_field *list = &problem->op->lists[i];
        add(cli,
            (tb_flag){TB_FLAG_LIST, list->name, "N,N,...", list->meaning, .target = problem, .list = list});
    }
    if (problem->op->swap_layout)
        add(cli, (tb_flag){TB_FLAG_LAYOUT, "layout", "L", "column (the default) or row",
                           .target = &cli->is_row_major});
}

static void take_value(const tb_cli *cli, tb_flag *flag, const char *text)
{
    char *end = NULL;
    flag->given = true;
    switch (flag->kind) {
    case TB_FLAG_SWITCH:
        *(bool *)flag->target = true;
        break;
    case TB_FLAG_TEXT:
    case TB_FLAG_INPUT:
    case TB_FLAG_OUTPUT:
        *(const char **)flag->target = text;
        break;
    case TB_FLAG_INTEGER:
        if (!tb_parse_integer(text, flag->target))
            tb_cli_usage_error(cli, "--%s is \"%s\", not a whole number from 0 up", flag->name, text);
        break;
    case TB_FLAG_REAL:
        *(double *)flag->target = strtod(text, &end);
        if (end == text || *end || !isfinite(*(double *)flag->target))
            tb_cli_usage_error(cli, "--%s is \"%s\", not a number", flag->name, text);
        break;
    case TB_FLAG_LAYOUT:
        if (tb_parse_layout(text, flag->target))
            tb_cli_usage_error(cli, "%s", clblas_last_error());
        break;
    case TB_FLAG_LIST:
        if (tb_parse_list(flag->list, text, flag->target))
            tb_cli_usage_error(cli, "%s", clblas_last_error());
        break;
    case TB_FLAG_FIELD:
        if (tb_parse_field(flag->field, text, flag->target))
            tb_cli_usage_error(cli, "%s", clblas_last_error());
        break;
    }
}

static const tb_op *operation_of(const tb_cli *cli)
{
    return cli->problem ? cli->problem->op : NULL;
}

static _Noreturn void help(const tb_cli *cli)
{
    printf("Usage: %s%s [FLAGS] %s\n\n%s\n\nFlags, with one dash or two:\n", cli->name,
           !cli->needs_operation     ? ""
           : cli->may_omit_operation ? " [OPERATION]"
                                     : " OPERATION",
           cli->operands ? cli->operands : "", cli->summary);
    for (size_t i = 0; i < cli->flag_count; i++) {
        const tb_flag *flag = &cli->flags[i];
        char left[2 * NAME_BYTES];
        snprintf(left, sizeof left, "--%s %s", flag->name, flag->placeholder);
        printf("  %-22s %s", left, flag->help);
        const char *const *aliases = tb_aliases(operation_of(cli), flag->name);
        for (size_t j = 0; flag->kind == TB_FLAG_FIELD && aliases[j]; j++)
            printf(j ? ", --%s" : "\n                         also --%s", aliases[j]);
        putchar('\n');
    }
    printf("  %-22s %s\n\nExample:\n  %s\n", "--help", "show this text", cli->example);
    exit(TB_EXIT_OK);
}

/* A name may be cut short, as long as that leaves one flag. Aliases come last and must be whole, so that they
 * never make an abbreviation ambiguous. */
static tb_flag *find_flag(tb_cli *cli, const char *dashed_name)
{
    const char *name = dashed_name + (dashed_name[1] == '-' ? 2 : 1);
    tb_flag *abbreviated = NULL, *end = cli->flags + cli->flag_count;
    size_t length = strlen(name), matches = !strncmp("help", name, length);
    for (tb_flag *flag = cli->flags; flag < end; flag++) {
        if (!strcmp(flag->name, name))
            return flag;
        if (!cli->needs_whole_names && !strncmp(flag->name, name, length)) {
            abbreviated = flag;
            matches++;
        }
    }
    if (!strcmp(name, "help") || (matches == 1 && !abbreviated))
        help(cli);
    if (matches == 1)
        return abbreviated;
    for (tb_flag *flag = cli->flags; flag < end; flag++)
        if (tb_is_name_for(operation_of(cli), flag->name, dashed_name))
            return flag;
    return NULL;
}

/* Takes the flag that is the first of `count` words, and returns how many of them it has used. */
static int take_flag(tb_cli *cli, char *const *words, int count)
{
    const char *value = strchr(words[0], '=');
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(words[0], "="), words[0]);
    tb_flag *flag = find_flag(cli, name);
    if (!flag)
        tb_cli_usage_error(cli, "unknown flag %s", words[0]);
    if (flag->kind == TB_FLAG_SWITCH && value)
        tb_cli_usage_error(cli, "%s takes no value", name);
    bool takes_next = flag->kind != TB_FLAG_SWITCH && !value;
    if (takes_next && count == 1)
        tb_cli_usage_error(cli, "%s needs a value", words[0]);
    take_value(cli, flag, takes_next ? words[1] : value ? value + 1 : "");
    return 1 + takes_next;
}

/* Flags and operands may come in any order, and every word after "--" is an operand. Moves the operands to
 * the end, and returns the first one's index. */
static int take_flags(tb_cli *cli, int argc, char **argv)
{
    int first = 1;
    bool has_ended = false;
    for (int next = 1; next < argc && !has_ended;) {
        has_ended = !strcmp(argv[next], "--");
        bool is_operand = argv[next][0] != '-' || !argv[next][1];
        int used = has_ended ? 1 : is_operand ? 0 : take_flag(cli, argv + next, argc - next);
        for (next += is_operand; used > 0; used--) {
            char *word = argv[next];
            memmove((void *)(argv + first + 1), (void *)(argv + first), (next++ - first) * sizeof *argv);
            argv[first++] = word;
        }
    }
    return first;
}

static clblas_status fail_if_same(const char *input, void *output)
{
    return tb_same_file(input, output) ? CLBLAS_BAD_FILE : CLBLAS_SUCCESS;
}

void tb_cli_protect_input(const tb_cli *cli, const char *flag, const char *path, const char *input)
{
    if (!path || !input)
        return;
    if (tb_same_file(input, path) || (tb_path_is_folder(input) && tb_path_exists(path) &&
                                      tb_folder_visit(input, ".json", fail_if_same, (void *)path)))
        tb_cli_usage_error(cli, "--%s would overwrite the input %s", flag, path);
}

static void prepare_output(const tb_cli *cli, const tb_flag *output, char *const *operands, int count)
{
    const char *path = *(const char **)output->target;
    for (const tb_flag *flag = cli->flags; flag < cli->flags + cli->flag_count; flag++)
        if (flag->kind == TB_FLAG_INPUT)
            tb_cli_protect_input(cli, output->name, path, *(const char **)flag->target);
    for (int i = 0; i < count && !cli->may_replace_operands; i++)
        tb_cli_protect_input(cli, output->name, path, operands[i]);
    tb_outlive_closed_pipes();
}

int tb_cli_parse(tb_cli *cli, int argc, char **argv)
{
    int first = take_flags(cli, argc, argv);
    if (first < argc && !cli->operands)
        tb_cli_usage_error(cli, "unexpected argument \"%s\"", argv[first]);
    for (const tb_flag *flag = cli->flags; flag < cli->flags + cli->flag_count; flag++)
        if (flag->kind == TB_FLAG_OUTPUT)
            prepare_output(cli, flag, argv + first, argc - first);
    if (cli->is_row_major)
        cli->problem->op->swap_layout(cli->problem);
    return first;
}

bool tb_cli_given(const tb_cli *cli, const char *name)
{
    for (size_t i = 0; i < cli->flag_count; i++)
        if (!strcmp(cli->flags[i].name, name))
            return cli->flags[i].given;
    return false;
}

void tb_cli_usage_error(const tb_cli *cli, const char *format, ...)
{
    va_list arguments;
    fprintf(stderr, "%s: ", cli->name);
    va_start(arguments, format);
    tb_vprint(stderr, format, arguments);
    va_end(arguments);
    fprintf(stderr, "\nTry \"%s --help\".\n", cli->name);
    exit(TB_EXIT_USAGE);
}

int tb_cli_failure(const tb_cli *cli)
{
    tb_print(stderr, "%s: %s\n", cli->name, clblas_last_error());
    return TB_EXIT_FAILURE;
}
