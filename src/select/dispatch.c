#include "select/dispatch.h"

#include "ops/self_check.h"
#include "runtime/options.h"
#include "runtime/status.h"
#include "select/memo.h"

#include <stdio.h>

enum { CAUSE_BYTES = 1024 };

typedef struct {
    tb_site *site;
    const tb_problem *problem;
} placed_problem;

static bool is_dropped(const tb_config *config, void *context)
{
    const placed_problem *placed = context;
    tb_program_spec spec;
    tb_config_program(config, &placed->site->device, placed->problem, &spec);
    return tb_programs_dropped(&placed->site->programs, &spec);
}

clblas_status tb_dispatch_choose(tb_site *site, const tb_problem *problem, size_t scratch_limit,
                                 tb_choice *choice)
{
    const tb_type *type = tb_problem_type(problem);
    if (!tb_device_has_type(&site->device, type)) {
        tb_fail(CLBLAS_UNSUPPORTED, "type is %s, but the device has no double precision", type->name);
        return CLBLAS_UNSUPPORTED;
    }
    clblas_status status = tb_options_check();
    if (status)
        return status;
    placed_problem placed = {site, problem};
    tb_request request = {&site->device, problem, scratch_limit, is_dropped, &placed};
    if (tb_select(&request, choice, 1))
        return CLBLAS_SUCCESS;
    char text[TB_PROBLEM_TEXT_BYTES];
    return tb_fail(
        CLBLAS_NO_KERNEL,
        "every config for %s is named in TUNEBLAS_DISABLE, needs more tiles than a launch can have, or "
        "has failed to build, run or pass its self-check",
        tb_problem_text(problem, text));
}

static void log_choice(const tb_problem *problem, const tb_choice *choice)
{
    char problem_text[TB_PROBLEM_TEXT_BYTES], config_text[TB_CONFIG_TEXT_BYTES];
    if (tb_option_is_set(TB_OPTION_LOG))
        tb_log("%s: chose %s %s (%s)", tb_problem_text(problem, problem_text), choice->config.family->name,
               tb_config_text(&choice->config, config_text), choice->reason);
}

/* Keeps the message of the failure in `cause`, in case that no other config is left. */
static void note_fallback(const tb_family *family, const char *step, char cause[CAUSE_BYTES])
{
    snprintf(cause, CAUSE_BYTES, "%s", clblas_last_error());
    tb_log("%s failed to %s, falling back: %s", family->name, step, cause);
}

static clblas_status make_recipe(tb_site *site, const tb_problem *problem, size_t scratch_limit,
                                 tb_recipe *recipe, char cause[CAUSE_BYTES])
{
    for (;;) {
        tb_choice choice;
        clblas_status status = tb_dispatch_choose(site, problem, scratch_limit, &choice);
        if (status)
            return *cause ? tb_fail(status, "%s; the last failure: %s", clblas_last_error(), cause) : status;
        log_choice(problem, &choice);
        recipe->family = choice.config.family;
        tb_config_plan(&choice.config, &site->device, problem, &recipe->plan);
        status = tb_checked_program(site, &choice.config, problem, &recipe->program);
        if (!status || !recipe->program || !recipe->program->dropped)
            return status;
        note_fallback(recipe->family, status == TB_WRONG_RESULT ? "pass its self-check" : "build and run",
                      cause);
    }
}

static clblas_status find_recipe(tb_site *site, const tb_problem *problem, size_t scratch_limit,
                                 tb_recipe *recipe, char cause[CAUSE_BYTES])
{
    if (tb_memo_get(site, problem, scratch_limit, recipe) && !recipe->program->dropped)
        return CLBLAS_SUCCESS;
    uint64_t epoch = tb_settings_epoch();
    clblas_status status = make_recipe(site, problem, scratch_limit, recipe, cause);
    if (!status)
        tb_memo_put(site, problem, scratch_limit, epoch, recipe);
    return status;
}

clblas_status tb_dispatch_prepare(tb_site *site, const tb_call *call, size_t *scratch_bytes)
{
    tb_recipe recipe;
    char cause[CAUSE_BYTES];
    *cause = '\0';
    clblas_status status = find_recipe(site, &call->problem, call->scratch_limit, &recipe, cause);
    *scratch_bytes = status ? 0 : recipe.plan.scratch_bytes;
    return status;
}

clblas_status tb_dispatch(tb_lane *lane, const tb_call *call, const tb_events *events)
{
    size_t scratch_limit = call->scratch_limit;
    char cause[CAUSE_BYTES];
    *cause = '\0';
    for (;;) {
        tb_recipe recipe;
        clblas_status status = find_recipe(lane->site, &call->problem, scratch_limit, &recipe, cause);
        if (status)
            return status;
        bool no_memory;
        status = tb_run(lane, recipe.program, &recipe.plan, &call->arguments, events, &no_memory);
        if (!status || (no_memory ? recipe.plan.scratch_bytes == 0 : !tb_status_blames_kernel(status)))
            return status;
        if (no_memory)
            scratch_limit = 0;
        else
            tb_program_drop(recipe.program);
        note_fallback(recipe.family, no_memory ? "get its scratch" : "launch", cause);
    }
}
