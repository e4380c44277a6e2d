#include "api/sequence.h"
#include "base/options.h"
#include "core/watchdog.h"
#include "select/select.h"
#include "tuning/cli/inputs.h"
#include "tuning/cli/operation.h"
#include "tuning/cli/target.h"
#include "tuning/commands/commands.h"
#include "verify/test_case.h"

#include <inttypes.h>

enum { MOST_CHOICES = 64 };

/* Asks the library which calls a sequence would make. That needs a context, though no buffers. */
static clblas_status summarise(const tb_request *request, const tb_target *target,
                               const tb_prepared *prepared, tb_sequence_summary *summary)
{
    cl_context context = NULL;
    cl_command_queue queue = NULL;
    tb_queue_state *queue_state;
    tb_test_case test;
    tb_call call;
    clblas_status status = tb_test_open(&test, request->problem, &TB_PLAIN_OPTIONS);
    if (!status && !(status = tb_call_form(&call, request->problem->op, test.desc, NULL)) &&
        !(status = tb_target_open(target, &context, &queue))) {
        call.scratch_limit = request->scratch_limit;
        if (!(status = tb_queue_state_open(queue, &queue_state))) {
            status = tb_sequence_explain(queue_state->context_state, prepared, &call, summary);
            tb_queue_state_close(queue_state);
        }
        tb_target_close(context, queue);
    }
    tb_test_close(&test);
    return status;
}

static void print_alternative(const tb_choice *choice)
{
    char text[TB_CONFIG_TEXT_BYTES];
    tb_print(stdout, "  %s %s\n      %s\n", choice->config.family->name,
             tb_config_text(&choice->config, text), choice->reason);
}

static clblas_status print_choice(const tb_request *request, const tb_target *target, const tb_choice *choice)
{
    char text[TB_PROBLEM_TEXT_BYTES];
    tb_prepared prepared = {.family = choice->config.family};
    tb_config_plan(&choice->config, request->device, request->problem, &prepared.plan);
    tb_sequence_summary summary = {.scratch.kernel_bytes = prepared.plan.scratch_bytes};
    clblas_status status =
        prepared.family->sequence ? summarise(request, target, &prepared, &summary) : CLBLAS_SUCCESS;
    if (status)
        return status;
    tb_print(stdout, "config:  %s %s\nsource:  %s\nreason:  %s\n", prepared.family->name,
             tb_config_text(&choice->config, text), tb_source_name(choice->source), choice->reason);
    if (choice->file)
        tb_print(stdout, "file:    %s\n", choice->file);
    printf("scratch: %zu bytes\n", tb_sequence_scratch_bytes(&summary.scratch));
    if (tb_plan_launches(&prepared.plan) > prepared.plan.launch_count)
        printf("cut:     into %" PRIu64 " launches, to keep each short\n", tb_plan_launches(&prepared.plan));
    if (summary.call_count) {
        printf("calls:   %zu, of which the largest is %s\n", summary.call_count,
               tb_problem_text(&summary.main_problem, text));
        print_alternative(&summary.main_choice);
    }
    return CLBLAS_SUCCESS;
}

static void print_families_not_offered(const tb_request *request)
{
    const tb_op *op = request->problem->op;
    const char *heading = "not offered:\n";
    for (size_t i = 0; i < op->family_count; i++) {
        const tb_family *family = op->families[i];
        const char *why = tb_option_disables(family->name)
                              ? "TUNEBLAS_DISABLE names it"
                              : tb_family_why_unavailable(family, request->device, request->problem);
        const char *slow = why ? NULL : tb_family_why_slow(family, request->device, request->problem);
        if (!why && !slow)
            continue;
        printf("%s  %s%s: %s\n", heading, family->name, slow ? ", unless measured on this device" : "",
               slow ? slow : why);
        heading = "";
    }
}

/* Unless asked for a number, lists only the runners-up from the chosen config's own source. */
static clblas_status explain(const tb_request *request, const tb_target *target, size_t most, bool any_source)
{
    char key[TB_NAME_BYTES], text[TB_PROBLEM_TEXT_BYTES];
    tb_device_key(request->device, key);
    clblas_status status = tb_check_device_support(request->device, request->problem);
    if (status)
        return status;
    tb_choice choices[MOST_CHOICES];
    size_t count = tb_select(request, choices, most);
    if (count == 0)
        return tb_fail(CLBLAS_NO_KERNEL,
                       "no config serves this problem; see TUNEBLAS_DISABLE and --workspace");
    printf("device:  %s\nproblem: %s\n", key, tb_problem_text(request->problem, text));
    if ((status = print_choice(request, target, &choices[0])))
        return status;
    for (size_t i = 1; i < count && (any_source || choices[i].source == choices[0].source); i++) {
        if (i == 1)
            puts("next in line:");
        print_alternative(&choices[i]);
    }
    print_families_not_offered(request);
    return CLBLAS_SUCCESS;
}

int tb_command_explain(int argc, char **argv)
{
    tb_cli cli = {.name = "tuneblas explain",
                  .summary =
                      "Prints the config that a call gets, where it comes from, and those next in line.",
                  .example = "tuneblas explain gemm -m 4096 -n 16 -k 4096 -precision 16 -trans_a 1"};
    tb_problem problem;
    tb_target target;
    uint64_t scratch_limit = tb_option_scratch_limit(), most = 5;
    tb_cli_operation(&cli, argc, argv, &problem);
    tb_cli_target(&cli, &target);
    tb_cli_integer(&cli, "workspace", "BYTES", &scratch_limit,
                   "the scratch that it may use (TUNEBLAS_SCRATCH_LIMIT)");
    tb_cli_integer(&cli, "top", "N", &most, "list this many configs, from any source");
    tb_cli_parse_operation(&cli, argc, argv);
    tb_check_range(&cli, "top", most, 1, MOST_CHOICES);
    if (tb_problem_complete(&problem))
        tb_cli_usage_error(&cli, "%s", clblas_last_error());
    if (tb_options_check() || tb_target_find(&target))
        return tb_cli_failure(&cli);
    tb_inputs_warn_of_sources(&target.device);
    const tb_request request = {
        .device = &target.device, .problem = &problem, .scratch_limit = scratch_limit};
    return explain(&request, &target, most, tb_cli_given(&cli, "top")) ? tb_cli_failure(&cli) : TB_EXIT_OK;
}
