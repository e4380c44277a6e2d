#include "results/range.h"

#include "base/sizes.h"
#include "results/format.h"

tb_range tb_range_of(const tb_problem *problem)
{
    tb_range range;
    memcpy(range.least, problem->field, sizeof range.least);
    memcpy(range.most, problem->field, sizeof range.most);
    return range;
}

bool tb_range_holds(const tb_range *range, const tb_problem *problem)
{
    for (size_t i = 0; i < problem->op->field_count; i++)
        if (problem->field[i] < range->least[i] || problem->field[i] > range->most[i])
            return false;
    return true;
}

static bool read_bounds(json_t *pair, uint64_t *least, uint64_t *most)
{
    json_int_t low = 0, high = 0;
    if (json_unpack(pair, "[II!]", &low, &high) || low < 0 || high < low)
        return false;
    *least = (uint64_t)low;
    *most = (uint64_t)high;
    return true;
}

clblas_status tb_check_range_key(const tb_json_path *section)
{
    tb_json_path range = tb_json_key(section, TB_RANGE_KEY);
    clblas_status status = tb_json_expect(&range, !range.json || json_is_object(range.json), "an object");
    const char *name;
    json_t *pair;
    json_object_foreach(range.json, name, pair)
    {
        uint64_t least, most;
        if (!status)
            status = tb_json_expect(&(tb_json_path){&range, name, 0, pair}, read_bounds(pair, &least, &most),
                                    "the least and the greatest value, such as [32, 64]");
    }
    return status;
}

bool tb_section_range(const tb_section *section, tb_range *range)
{
    json_t *json = json_object_get(section->extra, TB_RANGE_KEY);
    if (section->kind != TB_SECTION_TUNED || !json)
        return false;
    *range = tb_range_of(&section->problem);
    for (size_t i = 0; i < section->problem.op->field_count; i++)
        read_bounds(json_object_get(json, section->problem.op->fields[i].name), &range->least[i],
                    &range->most[i]);
    return true;
}

bool tb_section_set_range(tb_section *section, const tb_range *range)
{
    json_t *json = json_object();
    bool is_whole = tb_extra_set(&section->extra, TB_RANGE_KEY, json);
    for (size_t i = 0; i < section->problem.op->field_count && is_whole; i++)
        if (range->least[i] != range->most[i])
            is_whole = !json_object_set_new(json, section->problem.op->fields[i].name,
                                            json_pack("[II]", (json_int_t)tb_min(range->least[i], INT64_MAX),
                                                      (json_int_t)tb_min(range->most[i], INT64_MAX)));
    return is_whole;
}
