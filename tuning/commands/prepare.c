#include "tuning/prepare/prepare.h"
#include "base/options.h"
#include "base/text.h"
#include "platform/clock.h"
#include "platform/commands/signals.h"
#include "tuning/cli/inputs.h"
#include "tuning/cli/operation.h"
#include "tuning/commands/commands.h"
#include "tuning/prepare/all_calls.h"
#include "tuning/prepare/sweep.h"
#include "tuning/util/memory.h"

#include <stdlib.h>
#include <string.h>

enum { SIGNAL_EXIT_BASE = 128 };

typedef struct {
    tb_cli cli;
    tb_target target;
    tb_prepare_settings settings;
    const char *path, *sweep, *vary;
    bool only_lists, names_operation, gives_sizes;
    tb_call_range range;
    tb_shapes shapes; /* none where the range is prepared */
} command;

static void parse_varied_fields(command *c)
{
    const tb_op *op = c->range.base.op;
    for (const char *rest = c->vary; rest; rest = strchr(rest, ',') ? strchr(rest, ',') + 1 : NULL) {
        char *name = tb_format("%.*s", (int)strcspn(rest, ","), rest);
        size_t i = TB_PRECISION + 1;
        while (i < op->field_count && !tb_is_name_for(op, op->fields[i].name, name))
            i++;
        if (i == op->field_count || op->fields[i].role == TB_FIELD_SIZE)
            tb_cli_usage_error(&c->cli, "--vary: %s has no option \"%.40s\"", op->name, name);
        if (c->range.fixed_fields >> i & 1)
            tb_cli_usage_error(&c->cli, "--vary: %s is also given a value", op->fields[i].name);
        c->range.varied_fields |= TB_FIELD_BIT(i);
        free(name);
    }
}

/* A row-major flag fixes the field that takes its place in the column-major problem. */
static void note_given_fields(command *c)
{
    const tb_op *op = c->range.base.op;
    tb_problem given = {.op = op};
    for (const tb_flag *flag = c->cli.flags; flag < c->cli.flags + c->cli.flag_count; flag++) {
        bool is_of_problem = flag->field || flag->list || flag->kind == TB_FLAG_LAYOUT;
        if (!flag->given || !is_of_problem || flag->field == &op->fields[TB_PRECISION])
            continue;
        if (!c->names_operation)
            tb_cli_usage_error(&c->cli, "-%s needs an operation first, as in \"tuneblas prepare %s\"",
                               flag->name, op->name);
        if (flag->field)
            given.field[flag->field - op->fields] = 1;
        c->gives_sizes |= flag->list || (flag->field && flag->field->role == TB_FIELD_SIZE);
    }
    if (c->cli.is_row_major)
        op->swap_layout(&given);
    for (size_t i = 0; i < op->field_count; i++)
        c->range.fixed_fields |= (uint64_t)(given.field[i] != 0) << i;
}

static void parse(command *c, int argc, char **argv)
{
    tb_cli *cli = &c->cli;
    tb_cli_input(cli, "shapes", "FILE.csv", &c->path, "a recording, or a list of shapes");
    tb_cli_sweep(cli, &c->sweep);
    tb_cli_text(cli, "vary", "LIST", &c->vary,
                "without shapes: options to take every value, as in bias,activation");
    tb_cli_switch(cli, "list", &c->only_lists, "print the programs, and build nothing");
    tb_cli_integer(cli, "jobs", "N", &c->settings.jobs, "programs to build at once (one for each core)");
    tb_cli_real(cli, "timeout", "S", &c->settings.timeout, "seconds for one program (600)");
    tb_cli_target(cli, &c->target);
    tb_cli_operation(cli, argc, argv, &c->range.base);
    c->names_operation = !cli->needs_operation;
    if (c->names_operation)
        tb_cli_parse_operation(cli, argc, argv);
    else
        tb_cli_parse(cli, argc, argv);
    c->range.is_one_routine = cli->names_routine;
    note_given_fields(c);
    if (tb_cli_given(cli, "jobs"))
        tb_check_range(cli, "jobs", c->settings.jobs, 1, TB_MOST_BUILDERS);
    if (tb_cli_given(cli, "timeout") && !(c->settings.timeout > 0))
        tb_cli_usage_error(cli, "--timeout must be above 0");
    bool has_shapes = c->path || c->gives_sizes;
    if (c->sweep && !has_shapes)
        tb_cli_usage_error(cli, "--sweep needs --shapes, or an operation with its sizes");
    if (c->vary && (has_shapes || !c->names_operation))
        tb_cli_usage_error(cli, "--vary needs an operation, and neither --shapes nor sizes");
    parse_varied_fields(c);
}

static clblas_status read_shapes(command *c)
{
    const tb_problem *base = &c->range.base;
    clblas_status status = CLBLAS_SUCCESS;
    if (c->path && c->names_operation) {
        status = tb_shapes_read_for(&c->cli, c->path, base, &c->shapes);
    } else if (c->path) {
        status = tb_shapes_read_mixed(&c->cli, c->path, base->field[TB_PRECISION], &c->shapes);
    } else if (c->gives_sizes) {
        *TB_APPEND(c->shapes.items, c->shapes.count) = (tb_shape){*base, .is_row_major = c->cli.is_row_major};
        if (tb_problem_complete(&c->shapes.items[0].problem))
            tb_cli_usage_error(&c->cli, "%s", clblas_last_error());
    }
    return status || !c->sweep ? status : tb_shapes_sweep(&c->shapes, c->sweep);
}

/* A list may come from another device, so shapes in a type that this one lacks are only left out. */
static clblas_status skip_unsupported(command *c)
{
    size_t kept = 0;
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < c->shapes.count; i++) {
        clblas_status support = tb_check_device_support(&c->target.device, &c->shapes.items[i].problem);
        if (support)
            status = support;
        else
            c->shapes.items[kept++] = c->shapes.items[i];
    }
    if (status && kept)
        tb_print(stderr, "Skipped %zu of %zu shapes: %s\n", c->shapes.count - kept, c->shapes.count,
                 clblas_last_error());
    c->shapes.count = kept;
    return kept ? CLBLAS_SUCCESS : status;
}

static clblas_status add_shapes(tb_program_list *list, const void *context)
{
    const tb_shapes *shapes = &((const command *)context)->shapes;
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < shapes->count; i++) {
        clblas_status added =
            tb_program_list_add(list, &(tb_configured_problem){.problem = shapes->items[i].problem});
        status = added ? added : status;
    }
    return status;
}

static clblas_status add_range(tb_program_list *list, const void *context)
{
    const command *c = context;
    tb_call_range range = c->range;
    size_t count = c->names_operation ? tb_program_list_add_range(list, &range) : 0;
    for (size_t i = 0; !c->names_operation && i < tb_op_count; i++) {
        tb_problem_init(&range.base, tb_ops[i]);
        range.base.field[TB_PRECISION] = c->range.base.field[TB_PRECISION];
        count += tb_program_list_add_range(list, &range);
    }
    if (count)
        return CLBLAS_SUCCESS;
    /* The call with the default sizes tells why none can be made. */
    tb_configured_problem usual = {.problem = c->range.base};
    clblas_status status = tb_problem_complete(&usual.problem);
    return status ? status : tb_program_list_add(list, &usual);
}

static clblas_status print_programs(const command *c, tb_call_source source)
{
    char problem[TB_PROBLEM_TEXT_BYTES], config[TB_CONFIG_TEXT_BYTES];
    tb_program_list list;
    tb_program_list_init(&list, &c->target.device);
    clblas_status status = source.add_calls(&list, source.context);
    for (size_t i = 0; i < list.count && !status; i++) {
        const tb_configured_problem *call = &list.programs[i].call;
        printf("%s: %s %s\n", tb_problem_text(&call->problem, problem), call->config.family->name,
               tb_config_text(&call->config, config));
    }
    tb_program_list_close(&list);
    return status;
}

static clblas_status build_programs(const command *c, tb_call_source source, double start, size_t *left)
{
    tb_prepare_summary s;
    clblas_status status = tb_prepare_calls(&c->target, source, &c->settings, &s);
    *left = s.left;
    if (status)
        return status;
    char folder[TB_PATH_BYTES];
    size_t ready = s.built + s.cached_before;
    tb_cache_folder(folder);
    tb_print(stdout, "%zu program%s ready in %s: %zu built, %zu there before, %.1f s\n", ready,
             ready == 1 ? " is" : "s are", folder, s.built, s.cached_before, tb_now() - start);
    if (s.failed)
        printf("%zu failed. Calls use the next config in line, which is %s.\n", s.failed,
               s.left ? "prepared last" : "among those above");
    if (s.left)
        printf("Interrupted with %zu left. The same command goes on from here.\n", s.left);
    return CLBLAS_SUCCESS;
}

int tb_command_prepare(int argc, char **argv)
{
    command c = {
        .cli =
            {.name = "tuneblas prepare",
             .may_omit_operation = true,
             .summary =
                 "Builds and checks kernels in parallel, and stores them in the disk cache, so that no call\n"
                 "waits for them. With --shapes or sizes, it takes those that these calls need. Otherwise "
                 "it\n"
                 "takes all that the device can choose in one precision, for aligned operands: those of the\n"
                 "operation that is named, or of every one.",
             .example = "tuneblas prepare --shapes calls.csv\n"
                        "  tuneblas prepare gemm -m 4096 -n 2048 -k 4096 -trans_a 1 -precision 16 --sweep n\n"
                        "  tuneblas prepare gemm -precision 16"},
        .settings.shows_progress = true};
    double start = tb_now();
    size_t left = 0;
    parse(&c, argc, argv);
    clblas_status status = tb_options_check();
    if (!status && !(status = read_shapes(&c)) && !(status = tb_target_find(&c.target)) &&
        !(status = skip_unsupported(&c))) {
        const tb_call_source source = {c.shapes.count ? add_shapes : add_range, &c};
        tb_inputs_warn_of_sources(&c.target.device);
        status = c.only_lists ? print_programs(&c, source) : build_programs(&c, source, start, &left);
    }
    tb_shapes_close(&c.shapes);
    return status ? tb_cli_failure(&c.cli) : left ? SIGNAL_EXIT_BASE + tb_interrupt() : TB_EXIT_OK;
}
