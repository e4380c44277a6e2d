#include "tuning/profile/profile.h"
#include "tuning/prepare/sweep.h"

#include "results/format.h"
#include "tuning/cli/inputs.h"
#include "tuning/cli/operation.h"
#include "tuning/cli/target.h"
#include "tuning/commands/commands.h"

#include <string.h>

typedef struct {

    tb_problem problem, shown;
    tb_test_options options;
    tb_profile_steps steps;
    tb_target target;
    const char *data;
    bool as_json;
} request;

static void add_call_flags(tb_cli *cli, request *r)
{
    unsigned taken = r->problem.op->verifier->options;
    if (taken & TB_TAKES_ALPHA)
        tb_cli_real(cli, "alpha", "X", &r->options.alpha[0], "alpha (1)");
    if (taken & TB_TAKES_BETA)
        tb_cli_real(cli, "beta", "X", &r->options.beta[0], "beta (0)");
    if (taken & TB_TAKES_FLIP)
        tb_cli_switch(cli, "flip", &r->options.flips, "flip the filter");
}

/* Scripts may pass this field of im2col's problem, which says nothing about a convolution's. */
static void add_ignored_conv_flag(tb_cli *cli)
{
    static uint64_t ignored;
    tb_cli_integer(cli, "align", "N", &ignored, "accepted, and ignored");
}

static void add_step_flags(tb_cli *cli, request *r)
{
    tb_cli_text(cli, "data", "KIND", &r->data, "decimal (the default) or integer");
    tb_cli_integer(cli, "seed", "X", &r->options.seed, "of the data (0)");
    tb_cli_switch(cli, "no-verify", &r->steps.skips_verifying, "do not check the result");
    tb_cli_switch(cli, "no-time", &r->steps.skips_timing, "do not time the call");
    tb_cli_integer(cli, "runs", "N", &r->steps.rounds, "timings, of which the median counts (5)");
    tb_cli_switch(cli, "print", &r->steps.prints_tensors, "print the tensors, as they lie in memory");

    tb_cli_switch(cli, "pool", &r->steps.lists_configs, "also run every config that selection could choose");
    tb_cli_switch(cli, "json", &r->as_json, "print one JSON object");
    tb_cli_target(cli, &r->target);
}

static void parse(tb_cli *cli, request *r, int argc, char **argv)
{
    tb_cli_operation(cli, argc, argv, &r->problem);
    add_call_flags(cli, r);
    if (r->problem.op == &tb_conv_op)
        add_ignored_conv_flag(cli);
    add_step_flags(cli, r);
    tb_cli_parse_operation(cli, argc, argv);
    const tb_op *op = r->problem.op;
    if (strcmp(r->data, "integer") == 0)
        r->options.data = TB_DATA_INTEGERS;
    else if (strcmp(r->data, "decimal") != 0)
        tb_cli_usage_error(cli, "--data is \"%s\", not decimal or integer", r->data);
    tb_check_range(cli, "runs", r->steps.rounds, 1, 1000);
    r->options.is_row_major = cli->is_row_major;
    if (op->verifier->follow_alpha && tb_cli_given(cli, "alpha"))
        op->verifier->follow_alpha(&r->problem, r->options.alpha[0]);
    if (tb_problem_complete(&r->problem))
        tb_cli_usage_error(cli, "%s", clblas_last_error());
    r->shown = r->problem;
    if (cli->is_row_major) { /* the public call is made as the flags have it */
        tb_problem_clear_derived(&r->shown);
        op->swap_layout(&r->shown);
        op->swap_layout(&r->problem);
    }
}

static json_t *start_report(const request *r)
{
    char text[TB_PROBLEM_TEXT_BYTES];
    json_t *problem =
        json_sprintf("%s%s", tb_problem_text(&r->shown, text), r->options.is_row_major ? " row-major" : "");
    return json_pack("{sosssoss}", "device", tb_json_text(r->target.device.name), "operation",
                     r->problem.op->name, "problem", problem, "data", r->data);
}

int tb_command_profile(int argc, char **argv)
{
    tb_cli cli = {
        .name = "tuneblas profile",
        .summary = "Runs one problem through the public call, checks the result and times it. A wrong\n"
                   "result gives exit status 1. Name the operation before --help to see its flags.",
        .example = "tuneblas profile conv -n 32 -c 64 -k 64 -h 56 -w 56 -pad_h 1 -pad_w 1 -precision 16"};
    request r = {.options = TB_PLAIN_OPTIONS, .data = "decimal", .steps.rounds = 5};
    parse(&cli, &r, argc, argv);
    cl_context context = NULL;
    cl_command_queue queue = NULL;
    if (tb_target_find(&r.target) || tb_target_open(&r.target, &context, &queue))
        return tb_cli_failure(&cli);
    tb_inputs_warn_of_sources(&r.target.device);

    json_t *report = start_report(&r);
    bool is_right = false;
    if (tb_profile(&r.problem, &r.options, &r.steps, queue, report, &is_right)) {
        is_right = false;
        tb_cli_failure(&cli);
    } else if (r.as_json) {
        json_dumpf(report, stdout, JSON_INDENT(2) | JSON_ENSURE_ASCII);
        putchar('\n');
    } else {
        tb_profile_print(report);
    }
    json_decref(report);

    tb_target_close(context, queue);
    return is_right ? TB_EXIT_OK : TB_EXIT_FAILURE;
}
