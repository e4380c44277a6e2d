#include "tuning/trial/job.h"

#include "base/hash.h"

#include <stdio.h>

void tb_outcome_fail(tb_outcome *outcome, tb_verdict verdict, const char *details)
{
    static const char *const kinds[] = {
        [TB_BUILD_FAILED] = "build failed", [TB_LAUNCH_FAILED] = "launch failed",
        [TB_WRONG] = "wrong result",        [TB_CRASHED] = "crashed",
        [TB_TIMED_OUT] = "timed out",       [TB_NO_OPERANDS] = "cannot set up the problem"};
    outcome->verdict = verdict;
    snprintf(outcome->failure, sizeof outcome->failure, "%s: %s", kinds[verdict], details);
    for (unsigned char *c = (unsigned char *)outcome->failure; *c; c++)
        if ((*c < ' ' && *c != '\n') || *c > '~')
            *c = ' ';
}

uint64_t tb_program_key(const tb_config *config, const tb_device *device, const tb_problem *problem)
{
    tb_program_spec spec;
    tb_config_program(config, device, problem, &spec);
    uint64_t family = tb_hash_text(config->family->name, tb_hash_text(problem->op->name, 0));
    return tb_hash_text(spec.options, family);
}

uint64_t tb_launch_key(const tb_config *config, const tb_device *device, const tb_problem *problem)
{
    tb_plan plan;
    tb_config_plan(config, device, problem, &plan);
    uint64_t key = tb_hash(plan.schedule, plan.schedule_bytes, tb_program_key(config, device, problem));
    for (unsigned i = 0; i < plan.launch_count; i++) {
        size_t launch[] = {plan.launches[i].kernel, plan.launches[i].groups, plan.launches[i].group_size};
        key = tb_hash(launch, sizeof launch, key);
    }
    return key;
}
