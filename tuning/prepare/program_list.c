#include "tuning/prepare/program_list.h"

#include "api/sequence.h"
#include "base/array.h"
#include "base/options.h"
#include "tuning/util/memory.h"
#include "verify/self_check.h"

/* PoCL compiles one version of a kernel for fewer work-items than this, and another for more. */
enum { POCL_LARGE_LAUNCH = 65535 };

void tb_program_list_init(tb_program_list *list, const tb_device *device)
{
    *list = (tb_program_list){.chooser.device = *device};
    tb_programs_init(&list->chooser.programs, NULL, NULL);
}

void tb_program_list_close(tb_program_list *list)
{
    for (size_t i = 0; i < list->count; i++) {
        free(list->programs[i].first_launches);
        free(list->programs[i].checked_launches);
    }
    free(list->programs);
    tb_hash_map_close(&list->by_spec);
    tb_programs_close(&list->chooser.programs);
}

static tb_launch_class class_of(const tb_launch *launch)
{
    return (tb_launch_class){launch->kernel, launch->group_size,
                             launch->groups * launch->group_size >= POCL_LARGE_LAUNCH};
}

static bool is_same_class(tb_launch_class a, tb_launch_class b)
{
    return a.kernel == b.kernel && a.group_size == b.group_size && a.is_large == b.is_large;
}

static void note_checked_launches(const tb_device *device, tb_listed_program *program)
{
    const tb_self_check check = {device, &program->call.config, &program->call.problem};
    tb_sample samples[TB_MOST_SAMPLES];
    size_t count = tb_self_check_samples(&check, samples);
    for (size_t i = 0; i < count; i++)
        for (unsigned j = 0; j < samples[i].plan.launch_count; j++)
            *TB_APPEND(program->checked_launches, program->checked_launch_count) =
                class_of(&samples[i].plan.launches[j]);
}

static void note_launch(tb_listed_program *program, tb_launch_class launch, const tb_configured_problem *call)
{
    for (size_t i = 0; i < program->checked_launch_count; i++)
        if (is_same_class(program->checked_launches[i], launch))
            return;
    const tb_op *op = call->problem.op;
    for (size_t i = 0; i < program->first_launch_count; i++) {
        tb_first_launch *first = &program->first_launches[i];
        if (!is_same_class(first->launch, launch))
            continue;
        if (op->bytes(&call->problem) < first->call.problem.op->bytes(&first->call.problem))
            first->call = *call;
        return;
    }
    *TB_APPEND(program->first_launches, program->first_launch_count) = (tb_first_launch){launch, *call};
}

static void add_program(tb_program_list *list, const tb_problem *problem, const tb_config *config)
{
    const tb_device *device = &list->chooser.device;
    const tb_configured_problem call = {*problem, *config};
    tb_program_spec spec;
    tb_config_call_program(config, device, problem, &spec);
    uint64_t key = tb_hash_text(spec.options, (uintptr_t)spec.source);
    list->call_count++;
    size_t index = list->count;
    bool is_new = !tb_hash_map_get(&list->by_spec, key, &index);
    if (is_new) {
        tb_hash_map_put(&list->by_spec, key, index);
        *TB_APPEND(list->programs, list->count) = (tb_listed_program){call, .spec = spec};
    }
    if (!tb_device_is_pocl(device))
        return;
    if (is_new)
        note_checked_launches(device, &list->programs[index]);
    tb_plan plan;
    tb_config_plan(config, device, problem, &plan);
    for (unsigned i = 0; i < plan.launch_count; i++)
        note_launch(&list->programs[index], class_of(&plan.launches[i]), &call);
}

static clblas_status add_inner_call(const tb_problem *problem, const tb_config *config, void *context)
{
    tb_program_list *list = context;
    if (list->call_limit && list->call_count >= list->call_limit)
        return tb_fail(CLBLAS_UNSUPPORTED, "the sequence makes too many calls to list");
    add_program(list, problem, config);
    return CLBLAS_SUCCESS;
}

static clblas_status add_inner_calls(tb_program_list *list, const tb_problem *problem,
                                     const tb_prepared *prepared, const tb_test_options *options)
{
    tb_test_case test;
    tb_call call;
    clblas_status status = tb_test_open(&test, problem, options);
    /* A descriptor leaves an operand out by giving no buffer, so each gets a handle, which is never used. */
    for (size_t i = 0; i < test.operand_count && !status; i++)
        *test.operands[i].in_desc = (cl_mem)&test.operands[i];
    if (!status && !(status = tb_call_form(&call, problem->op, test.desc, NULL)) && !call.is_empty)
        status =
            tb_sequence_visit(&list->chooser, prepared, &call, &(tb_choice_visitor){add_inner_call, list});
    tb_test_close(&test);
    return status;
}

clblas_status tb_program_list_add(tb_program_list *list, const tb_configured_problem *call)
{
    const tb_problem *problem = &call->problem;
    tb_choice choice = {.config = call->config};
    tb_prepared prepared = {.family = call->config.family};
    clblas_status status = CLBLAS_SUCCESS;
    if (prepared.family)
        tb_config_plan(&call->config, &list->chooser.device, problem, &prepared.plan);
    else
        status = tb_dispatch_choose(
            &list->chooser, &(tb_call){.problem = *problem, .scratch_limit = tb_option_scratch_limit()},
            &choice, &prepared);
    if (status)
        return status;
    if (!prepared.family->sequence) {
        add_program(list, problem, &choice.config);
        return CLBLAS_SUCCESS;
    }
    /* A problem does not tell its scalars, on which the calls of a sequence can depend. */
    const tb_test_options scaled = {.alpha = {2, 0}, .beta = {2, 0}};
    status = add_inner_calls(list, problem, &prepared, &TB_PLAIN_OPTIONS);
    return status ? status : add_inner_calls(list, problem, &prepared, &scaled);
}

void tb_program_list_drop(tb_program_list *list, size_t index)
{
    tb_programs_drop(&list->chooser.programs, &list->programs[index].spec);
}
