#include "core/family.h"

#include "base/text.h"
#include "core/watchdog.h"
#include "runtime/worker_yield.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const tb_family *tb_family_find(const tb_op *op, const char *name)
{
    for (size_t i = 0; i < op->family_count; i++)
        if (strcmp(name, op->families[i]->name) == 0)
            return op->families[i];
    return NULL;
}

int tb_family_param(const tb_family *family, const char *name)
{
    for (size_t i = 0; i < family->param_count; i++)
        if (strcmp(name, family->params[i].name) == 0)
            return (int)i;
    return -1;
}

bool tb_param_allows(const tb_param *param, int64_t value)
{
    for (size_t i = 0; i < param->value_count; i++)
        if (param->values[i] == value)
            return true;
    return false;
}

/* The text of the first unmet requirement of this kind. If `values` is NULL, requirements that depend on a
 * parameter are ignored. */
static const char *find_unmet(const tb_family *family, const tb_device *device, const tb_problem *problem,
                              const int *values, bool for_speed)
{
    for (const tb_requirement *r = family->requirements; (r = tb_unmet_requirement(r, device, problem)); r++)
        if (r->is_for_speed == for_speed &&
            (!r->param || (values && values[tb_family_param(family, r->param)])))
            return r->text;
    return NULL;
}

static const char *why_unavailable(const tb_family *family, const tb_device *device,
                                   const tb_problem *problem, const int *values)
{
    if (!tb_device_has_type(device, tb_problem_type(problem)))
        return "the device has no double precision";
    const char *unmet = tb_device_why_unusable(device);
    if (!unmet)
        unmet = find_unmet(family, device, problem, values, false);
    if (unmet)
        return unmet;
    return !family->handles || family->handles(problem) ? NULL : "it does not handle this type or shape";
}

const char *tb_family_why_unavailable(const tb_family *family, const tb_device *device,
                                      const tb_problem *problem)
{
    return why_unavailable(family, device, problem, NULL);
}

const char *tb_family_why_slow(const tb_family *family, const tb_device *device, const tb_problem *problem)
{
    return find_unmet(family, device, problem, NULL, true);
}

clblas_status tb_check_device_support(const tb_device *device, const tb_problem *problem)
{
    const tb_op *op = problem->op;
    for (size_t i = 0; i < op->family_count; i++)
        if (tb_family_serves(op->families[i], device, problem))
            return CLBLAS_SUCCESS;
    const tb_family *most_general = op->families[op->family_count - 1];
    return tb_fail(CLBLAS_UNSUPPORTED, "no family can run %s in %s on this device, not even %s: %s", op->name,
                   tb_problem_type(problem)->name, most_general->name,
                   tb_family_why_unavailable(most_general, device, problem));
}

static void set_first_values(const tb_family *family, tb_config *config)
{
    *config = (tb_config){.family = family};
    for (size_t i = 0; i < family->param_count; i++)
        config->values[i] = family->params[i].values[0];
}

bool tb_family_default(const tb_family *family, const tb_device *device, const tb_problem *problem,
                       tb_config *config)
{
    set_first_values(family, config);
    if (tb_family_serves(family, device, problem)) {
        bool recommended = family->suggest(device, problem, config->values);
        if (!tb_config_why_invalid(config, device, problem))
            return recommended && !tb_family_why_slow(family, device, problem);
    }
    config->family = NULL;
    return false;
}

const char *tb_config_why_invalid(const tb_config *config, const tb_device *device, const tb_problem *problem)
{
    const tb_family *family = config->family;
    const char *unavailable = why_unavailable(family, device, problem, config->values);
    if (unavailable)
        return unavailable;
    for (size_t i = 0; i < family->param_count; i++)
        if (!tb_param_allows(&family->params[i], config->values[i]))
            return "a parameter's value is not in the family's table";
    return family->why_invalid(device, problem, config->values);
}

bool tb_config_is_promising(const tb_config *config, const tb_device *device, const tb_problem *problem)
{
    return !tb_config_why_invalid(config, device, problem) &&
           !tb_family_why_slow(config->family, device, problem) &&
           (!config->family->is_promising || config->family->is_promising(device, problem, config->values));
}

void tb_config_plan(const tb_config *config, const tb_device *device, const tb_problem *problem,
                    tb_plan *plan)
{
    memset(plan, 0, sizeof *plan);
    if (config->family->plan)
        config->family->plan(device, problem, config->values, plan);
    tb_plan_cuts(device, problem, plan);
    plan->yields_first = tb_worker_yield_pays(device, plan->launches[0].groups, problem->op->flops(problem),
                                              problem->op->bytes(problem));
}

/* Upper-cases by hand: toupper() follows the host program's locale. */
void tb_program_define(tb_program_spec *spec, const char *name, uint64_t value)
{
    size_t start = strlen(spec->options);
    tb_append(spec->options, sizeof spec->options, " -D%s=%" PRIu64, name, value);
    for (char *c = spec->options + start; *c; c++)
        if (*c >= 'a' && *c <= 'z')
            *c = (char)(*c - 'a' + 'A');
}

void tb_config_program(const tb_config *config, const tb_device *device, const tb_problem *problem,
                       tb_program_spec *spec)
{
    const tb_family *family = config->family;
    *spec = (tb_program_spec){.source = family->source,
                              .kernels = family->kernels,
                              .takes_ranges = tb_device_cuts_launches(device)};
    /* Without -w, some drivers print a count of warnings on the host program's stderr. */
    tb_append(spec->options, sizeof spec->options, "%s -w",
              family->language ? family->language(device, problem, config->values) : "-cl-std=CL1.2");
    tb_program_define(spec, "PTX_ARCH", device->ptx_arch);
    if (spec->takes_ranges)
        tb_program_define(spec, "CUT_LAUNCHES", 1);
    for (size_t i = 0; i < problem->op->field_count; i++)
        if (problem->op->fields[i].role != TB_FIELD_SIZE && !(family->ignored_fields >> i & 1))
            tb_program_define(spec, problem->op->fields[i].name, problem->field[i]);
    for (size_t i = 0; i < family->param_count; i++)
        if (!family->params[i].in_plan)
            tb_program_define(spec, family->params[i].name, (uint64_t)config->values[i]);
    if (family->specialise)
        family->specialise(problem, config->values, spec);
}

void tb_config_call_program(const tb_config *config, const tb_device *device, const tb_problem *problem,
                            tb_program_spec *spec)
{
    tb_config_program(config, device, problem, spec);
    if (tb_config_unused_kernels(config))
        tb_program_define(spec, "UNUSED_KERNELS", tb_config_unused_kernels(config));
}

bool tb_config_equal(const tb_config *a, const tb_config *b)
{
    return a->family == b->family &&
           (!a->family || memcmp(a->values, b->values, a->family->param_count * sizeof a->values[0]) == 0);
}

const char *tb_config_text(const tb_config *config, char text[TB_CONFIG_TEXT_BYTES])
{
    *text = '\0';
    for (size_t i = 0; i < config->family->param_count; i++)
        tb_append(text, TB_CONFIG_TEXT_BYTES, "%s%s=%d", i ? " " : "", config->family->params[i].name,
                  config->values[i]);
    return text;
}

static clblas_status parse_setting(char *setting, tb_config *config)
{
    char *value = strchr(setting, '=');
    if (!value)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "\"%s\" is not of the form NAME=VALUE", setting);
    *value++ = '\0';
    int index = tb_family_param(config->family, setting);
    if (index < 0)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "the family %s has no parameter \"%s\"", config->family->name,
                       setting);
    char *end;
    long long number = strtoll(value, &end, 10);
    if (end == value || *end || !tb_param_allows(&config->family->params[index], number))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s cannot be \"%s\" in the family %s", setting, value,
                       config->family->name);
    config->values[index] = (int)number;
    return CLBLAS_SUCCESS;
}

clblas_status tb_config_parse(const tb_op *op, const char *text, tb_config *config)
{
    static const char blanks[] = " \t\r\n";
    char words[2 * TB_CONFIG_TEXT_BYTES];
    if ((size_t)snprintf(words, sizeof words, "%s", text) >= sizeof words)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "a config is longer than %zu bytes", sizeof words - 1);
    char *rest = words;
    const char *name = tb_next_word(&rest, blanks);
    const tb_family *family = name ? tb_family_find(op, name) : NULL;
    if (!family)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s has no family \"%s\"", op->name, name ? name : "");
    set_first_values(family, config);
    clblas_status status = CLBLAS_SUCCESS;
    for (char *setting; !status && (setting = tb_next_word(&rest, blanks));)
        status = parse_setting(setting, config);
    return status;
}
