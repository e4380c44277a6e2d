#include "tuning/cli/cli.h"

#include <assert.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { FIRST_FLAG = 256, NAME_BYTES = 64 };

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

void tb_cli_problem(tb_cli *cli, tb_problem *problem)
{
    for (size_t i = 0; i < problem->op->field_count; i++) {
        const tb_field *field = &problem->op->fields[i];
        add(cli, (tb_flag){TB_FLAG_FIELD, field->name, i == TB_PRECISION ? "TYPE" : "N", field->meaning,
                           .target = &problem->field[i], .field = field});
    }
    for (size_t i = 0; i < problem->op->list_count; i++) {
        const tb_list_field *list = &problem->op->lists[i];
        add(cli,
            (tb_flag){TB_FLAG_LIST, list->name, "N,N,...", list->meaning, .target = problem, .list = list});
    }
}

bool tb_parse_integer(const char *text, uint64_t *value)
{
    if (!*text || text[strspn(text, "0123456789")])
        return false;
    errno = 0;
    *value = strtoull(text, NULL, 10);
    return errno == 0;
}

static clblas_status parse_precision(const char *text, uint64_t *value)
{
    if (tb_parse_integer(text, value) && tb_type_of(*value))
        return CLBLAS_SUCCESS;
    for (size_t i = 0; i < TB_TYPE_COUNT; i++)
        if (!strcasecmp(text, tb_types[i].name)) {
            *value = tb_types[i].code;
            return CLBLAS_SUCCESS;
        }
    return tb_fail(CLBLAS_INVALID_ARGUMENT,
                   "precision is \"%.40s\", not one of 16, 168, 32, 64, 3232, 6464 or fp16, bf16, fp32, "
                   "fp64, c32, c64",
                   text);
}

/* The words that people and spreadsheets write for small numbers. */
static bool parse_word(const tb_field *field, const char *text, uint64_t *value)
{
    static const struct {
        const char *prefix, *word;
        uint64_t value;
    } words[] = {{"", "false", 0},  {"", "true", 1},   {"", "no", 0},    {"", "yes", 1},
                 {"trans", "n", 0}, {"trans", "t", 1}, {"trans", "c", 2}};
    for (size_t i = 0; i < TB_COUNT(words) && field->role != TB_FIELD_SIZE; i++)
        if (!strncmp(field->name, words[i].prefix, strlen(words[i].prefix)) &&
            !strcasecmp(text, words[i].word)) {
            *value = words[i].value;
            return true;
        }
    return false;
}

clblas_status tb_parse_field(const tb_field *field, const char *text, uint64_t *value)
{
    if (!strcmp(field->name, "precision"))
        return parse_precision(text, value);
    if (!tb_parse_integer(text, value) && !parse_word(field, text, value))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is \"%.40s\", not a whole number in plain digits",
                       field->name, text);
    if (*value > field->max)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is %" PRIu64 ", above its limit of %" PRIu64, field->name,
                       *value, field->max);
    return CLBLAS_SUCCESS;
}

clblas_status tb_parse_list(const tb_list_field *list, const char *text, tb_problem *problem)
{
    static const char separators[] = " \t,;xX()[]";
    uint64_t values[TB_MAX_LIST];
    size_t count = 0;
    const char *at = text + strspn(text, separators);
    for (char *end; count < TB_MAX_LIST && *at >= '0' && *at <= '9'; at = end + strspn(end, separators))
        values[count++] = strtoull(at, &end, 10);
    if (*at || !count)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is \"%.60s\", not a list of 1 to %d whole numbers",
                       list->name, text, TB_MAX_LIST);
    return list->set(problem, values, count);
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

static _Noreturn void help(const tb_cli *cli)
{
    printf("Usage: %s [FLAGS] %s\n\n%s\n\nFlags, with one dash or two:\n", cli->name,
           cli->operands ? cli->operands : "", cli->summary);
    for (size_t i = 0; i < cli->flag_count; i++) {
        const tb_flag *flag = &cli->flags[i];
        char left[2 * NAME_BYTES];
        snprintf(left, sizeof left, "--%s %s", flag->name, flag->placeholder);
        printf("  %-22s %s\n", left, flag->help);
    }
    printf("  %-22s %s\n\nExample:\n  %s\n", "--help", "show this text", cli->example);
    exit(TB_EXIT_OK);
}

/* "trans_a" is also "trans-a", and "no-save" also "no_save". */
static const char *respell(const char *name, char other[NAME_BYTES])
{
    snprintf(other, NAME_BYTES, "%s", name);
    for (char *c = other; (c = strpbrk(c, "-_")); c++)
        *c = *c == '-' ? '_' : '-';
    return other;
}

int tb_cli_parse(tb_cli *cli, int argc, char **argv)
{
    struct option options[2 * TB_MAX_FLAGS + 2] = {{"help", no_argument, NULL, 'h'}};
    char spellings[TB_MAX_FLAGS][NAME_BYTES];
    size_t count = 1;
    for (size_t i = 0; i < cli->flag_count; i++) {
        struct option option = {cli->flags[i].name, cli->flags[i].kind != TB_FLAG_SWITCH, NULL,
                                FIRST_FLAG + (int)i};
        options[count++] = option;
        option.name = respell(option.name, spellings[i]);
        if (strpbrk(option.name, "-_"))
            options[count++] = option;
    }
    optind = 0;
    for (int code; (code = getopt_long_only(argc, argv, ":", options, NULL)) != -1;) {
        if (code == 'h')
            help(cli);
        if (code < FIRST_FLAG)
            tb_cli_usage_error(cli, code == ':' ? "%s needs a value" : "unknown flag %s", argv[optind - 1]);
        take_value(cli, &cli->flags[code - FIRST_FLAG], optarg);
    }
    if (optind < argc && !cli->operands)
        tb_cli_usage_error(cli, "unexpected argument \"%s\"", argv[optind]);
    return optind;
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
