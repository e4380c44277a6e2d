#include "select/defaults.h"

#include "base/options.h"
#include "base/sizes.h"
#include "base/status.h"
#include "core/gpu_table.h"

#include <stdio.h>

typedef struct {
    const tb_request *request;
    tb_choice *choices;
    size_t count, most;
} shortlist;

bool tb_request_admits(const tb_request *request, const tb_config *config)
{
    if (tb_config_why_invalid(config, request->device, request->problem) ||
        tb_option_disables(config->family->name))
        return false;
    tb_plan plan;
    tb_config_plan(config, request->device, request->problem, &plan);
    if (request->has_write_only_output && (plan.write_only_scratch_bytes == TB_ALWAYS_READS_OUTPUT ||
                                           plan.write_only_scratch_bytes > request->scratch_limit))
        return false;
    return plan.scratch_bytes <= request->scratch_limit &&
           !(request->has_failed && request->has_failed(config, request->context));
}

/* Resets the plan's parameters to their first values, which need no scratch, until the config fits. */
static bool simplify_until_admitted(const tb_request *request, tb_config *config)
{
    for (size_t i = 0; i < config->family->param_count; i++) {
        if (!config->family->params[i].in_plan)
            continue;
        config->values[i] = config->family->params[i].values[0];
        if (tb_request_admits(request, config))
            return true;
    }
    return false;
}

/* Where one of the plan's parameters keeps sums in the output, the others can stay as they are. */
static bool reset_one_until_admitted(const tb_request *request, tb_config *config)
{
    for (size_t i = 0; i < config->family->param_count; i++) {
        tb_config changed = *config;
        changed.values[i] = config->family->params[i].values[0];
        if (config->family->params[i].in_plan && tb_request_admits(request, &changed)) {
            *config = changed;
            return true;
        }
    }
    return false;
}

static bool make_admitted(const tb_request *request, tb_config *config)
{
    return tb_request_admits(request, config) ||
           (request->has_write_only_output && reset_one_until_admitted(request, config)) ||
           simplify_until_admitted(request, config);
}

static void offer(shortlist *list, tb_config config, const char *reason)
{
    if (!config.family || list->count == list->most ||
        tb_family_why_slow(config.family, list->request->device, list->request->problem))
        return;
    if (!make_admitted(list->request, &config))
        return;
    for (size_t i = 0; i < list->count; i++)
        if (tb_config_equal(&config, &list->choices[i].config))
            return;
    tb_choice *choice = &list->choices[list->count++];
    choice->config = config;
    choice->source = CLBLAS_SOURCE_DEFAULT;
    choice->file = NULL;
    snprintf(choice->reason, sizeof choice->reason, "%s", reason);
}

static void offer_families(shortlist *list, bool recommended)
{
    const tb_request *request = list->request;
    const tb_op *op = request->problem->op;
    char reason[sizeof list->choices->reason] = "derived from the device's properties";
    if (tb_gpu_is_known(request->device) && !request->device->ptx_arch)
        snprintf(reason, sizeof reason, "the unmeasured default for %s GPUs",
                 tb_gpu_row_of(request->device)->name);
    for (size_t i = 0; i < op->family_count && list->count < list->most; i++) {
        tb_config config;
        if (tb_family_default(op->families[i], request->device, request->problem, &config) == recommended)
            offer(list, config, reason);
    }
}

/* A driver may allow a kernel fewer work-items than the device's limit, and says so only at the launch. */
static void offer_small_groups(shortlist *list)
{
    static const uint64_t group_limits[] = {32, 1};
    const tb_op *op = list->request->problem->op;
    for (size_t i = 0; i < TB_COUNT(group_limits) && list->count < list->most; i++) {
        tb_device small = *list->request->device;
        small.max_group = tb_min(small.max_group, group_limits[i]);
        tb_config config;
        tb_family_default(op->families[op->family_count - 1], &small, list->request->problem, &config);
        offer(list, config, "a last resort with small work-groups");
    }
}

size_t tb_select_first(const tb_request *request, const tb_family *family, tb_choice *choices, size_t most)
{
    shortlist list = {request, choices, 0, most};
    tb_config config;
    tb_family_default(family, request->device, request->problem, &config);
    offer(&list, config, "the whole problem would exceed the scratch limit");
    return list.count;
}

size_t tb_select_defaults(const tb_request *request, tb_choice *choices, size_t count, size_t most)
{
    shortlist list = {request, choices, count, most};
    offer_families(&list, true);
    offer_families(&list, false);
    offer_small_groups(&list);
    return list.count;
}
