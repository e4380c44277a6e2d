#include "results/results.h"

#include "platform/unique.h"
#include "results/format.h"

#include <inttypes.h>
#include <stdio.h>

void tb_section_close(tb_section *section)
{
    for (size_t i = 0; i < section->result_count; i++) {
        free(section->results[i].failure);
        json_decref(section->results[i].extra);
    }
    free(section->results);
    json_decref(section->extra);
}

void tb_results_close(tb_results *results)
{
    for (size_t i = 0; i < results->section_count; i++)
        tb_section_close(&results->sections[i]);
    for (size_t i = 0; i < results->model_count; i++) {
        tb_model_free(results->models[i].model);
        json_decref(results->models[i].json);
    }
    for (size_t i = 0; i < results->note_count; i++)
        free(results->notes[i]);
    for (size_t i = 0; i < results->file_count; i++)
        free(results->files[i]);
    free((void *)results->files);
    free(results->sections);
    free(results->models);
    free((void *)results->notes);
    json_decref(results->extra);
    *results = (tb_results){0};
}

void tb_stamp_now(tb_stamp *stamp)
{
    snprintf(stamp->id, sizeof stamp->id, "%016" PRIx64, tb_unique_number());
    tb_utc_now(stamp->utc);
}

bool tb_extra_set(json_t **extra, const char *key, json_t *value)
{
    if (!*extra)
        *extra = json_object();
    return json_object_set_new(*extra, key, value) == 0;
}

tb_section *tb_results_add(tb_results *results, const tb_device *device, const tb_problem *problem,
                           const tb_stamp *stamp)
{
    /* Copied first, because the arguments may point into the array, which appending can move. */
    const tb_section new_section = {.device = *device, .problem = *problem, .stamp = *stamp};
    tb_section *section = TB_TRY_APPEND(results->sections, results->section_count);
    if (section)
        *section = new_section;
    return section;
}

bool tb_section_add_copy(tb_section *section, const tb_result *result)
{
    tb_result *copy = TB_TRY_APPEND(section->results, section->result_count);
    if (!copy)
        return false;
    *copy = *result;
    copy->failure = result->failure ? strdup(result->failure) : NULL;
    copy->extra = json_copy(result->extra);
    return !copy->failure == !result->failure && !copy->extra == !result->extra;
}

tb_section *tb_results_add_copy(tb_results *results, const tb_section *section)
{
    const tb_section source = *section;
    tb_section *copy = tb_results_add(results, &source.device, &source.problem, &source.stamp);
    if (!copy)
        return NULL;
    copy->kind = source.kind;
    copy->extra = json_copy(source.extra);
    for (size_t i = 0; i < source.result_count; i++)
        if (!tb_section_add_copy(copy, &source.results[i]))
            return NULL;
    return !copy->extra == !source.extra ? copy : NULL;
}

tb_result *tb_section_add(tb_section *section, const tb_config *config, double time_ms)
{
    tb_result new_result = {.config = *config, .revision = config->family->revision, .time_ms = time_ms};
    if (!tb_config_why_invalid(config, &section->device, &section->problem)) {
        tb_plan plan;
        tb_config_plan(config, &section->device, &section->problem, &plan);
        new_result.scratch_bytes = plan.scratch_bytes;
    }
    tb_result *result = TB_TRY_APPEND(section->results, section->result_count);
    if (result)
        *result = new_result;
    return result;
}

tb_result *tb_section_add_failure(tb_section *section, const tb_config *config, const char *reason)
{
    char *failure = strdup(reason);
    tb_result *result = failure ? tb_section_add(section, config, 0) : NULL;
    if (result)
        result->failure = failure;
    else
        free(failure);
    return result;
}

const tb_result *tb_section_best(const tb_section *section)
{
    const tb_result *best = NULL;
    for (size_t i = 0; i < section->result_count; i++) {
        const tb_result *result = &section->results[i];
        if (tb_result_is_usable(result) && (!best || result->time_ms < best->time_ms))
            best = result;
    }
    return best;
}

size_t tb_section_trials(const tb_section *section)
{
    json_int_t trials =
        json_integer_value(json_object_get(json_object_get(section->extra, "tuning"), "trials"));
    return trials > 0 && trials < INT32_MAX ? (size_t)trials : section->result_count;
}

bool tb_section_set_trials(tb_section *section, size_t trials)
{
    /* A copy, because the section's own copies share the object. */
    json_t *old = json_object_get(section->extra, "tuning");
    json_t *tuning = json_is_object(old) ? json_copy(old) : json_object();
    return tb_extra_set(&section->extra, "tuning", tuning) &&
           !json_object_set_new(tuning, "trials", json_integer((json_int_t)trials));
}

static bool is_listed(const tb_section *section, const tb_config *config, const size_t *shortlist,
                      size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (tb_config_equal(&section->results[shortlist[i]].config, config))
            return true;
    return false;
}

static double priced_ms(const tb_result *result)
{
    return result->time_ms * tb_price_factor(result->price_percent);
}

/* The fastest result that is not on the shortlist yet and needs at most `scratch_bytes`. */
static const tb_result *next_to_list(const tb_section *section, size_t scratch_bytes, const size_t *shortlist,
                                     size_t count)
{
    const tb_result *best = NULL;
    for (size_t i = 0; i < section->result_count; i++) {
        const tb_result *result = &section->results[i];
        if (tb_result_is_usable(result) && !result->is_outside_pool &&
            result->scratch_bytes <= scratch_bytes && (!best || priced_ms(result) < priced_ms(best)) &&
            !is_listed(section, &result->config, shortlist, count))
            best = result;
    }
    return best;
}

size_t tb_section_shortlist(const tb_section *section, size_t shortlist[TB_MAX_SHORTLIST])
{
    /* A row of a model's measurements needs no runners-up, because the model provides the next choices. */
    size_t fastest = section->kind == TB_SECTION_SURVEYED ? 1 : 3, count = 0, least = SIZE_MAX;
    while (count < fastest || least > 0) {
        const tb_result *next =
            next_to_list(section, count < fastest ? SIZE_MAX : least - 1, shortlist, count);
        if (!next)
            break;
        count -= count == TB_MAX_SHORTLIST;
        shortlist[count++] = (size_t)(next - section->results);
        least = next->scratch_bytes < least ? next->scratch_bytes : least;
    }
    return count;
}
