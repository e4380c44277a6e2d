#include "results/model_features.h"

#include <stdio.h>

static const char *const derived_names[TB_FEATURE_FIRST_FIELD] = {
    [TB_FEATURE_FLOPS] = "flops",
    [TB_FEATURE_BYTES] = "bytes",
    [TB_FEATURE_INTENSITY] = "intensity",
    [TB_FEATURE_TILES] = "tiles",
    [TB_FEATURE_FILL] = "fill",
    [TB_FEATURE_PIECES] = "pieces",
    [TB_FEATURE_SPLIT] = "split",
    [TB_FEATURE_TAIL] = "tail",
    [TB_FEATURE_STEPS] = "steps",
    [TB_FEATURE_WAVES] = "waves",
    [TB_FEATURE_WAVE_FILL] = "wave_fill",
    [TB_FEATURE_UNIT_LOAD] = "unit_load",
    [TB_FEATURE_UNIT_FILL] = "unit_fill",
    [TB_FEATURE_GROUPS_PER_UNIT] = "groups_per_unit",
    [TB_FEATURE_GROUP_SIZE] = "group_size",
    [TB_FEATURE_TILE_BYTES] = "tile_bytes",
    [TB_FEATURE_NARROW_LOADS] = "narrow_loads",
    [TB_FEATURE_LAUNCHES] = "launches",
    [TB_FEATURE_SCRATCH] = "scratch",
    [TB_FEATURE_ESTIMATE] = "estimate",
    [TB_FEATURE_LEAST_ESTIMATE] = "least_estimate",
    [TB_FEATURE_ESTIMATE_RATIO] = "estimate_ratio",
    [TB_FEATURE_ESTIMATED_BANDWIDTH] = "estimated_bandwidth",
};

static const char *after(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

/* Evaluates a feature that depends only on the config. False if the name is not one of those. */
static bool find_config_feature(const tb_model *model, size_t member, const char *name, double *value)
{
    const tb_config *config = &model->pool[member].config;
    const char *family = after(name, "family:"), *param = after(name, "param:");
    int index = param ? tb_family_param(config->family, param) : -1;
    *value = family  ? strcmp(family, config->family->name) == 0
             : param ? (index < 0 ? 0 : config->values[index] + 1.0)
                     : (double)member;
    return family || param || strcmp(name, "member") == 0;
}

static uint8_t find_source(const tb_op *op, const char *name)
{
    const char *field = after(name, "field:"), *twos = after(name, "twos:");
    if (field || twos) {
        int index = tb_op_field(op, field ? field : twos);
        return index < 0 ? TB_FEATURE_OF_CONFIG
                         : (uint8_t)((field ? TB_FEATURE_FIRST_FIELD : TB_FEATURE_FIRST_ALIGNMENT) + index);
    }
    for (int source = TB_FEATURE_OF_CONFIG + 1; source < TB_FEATURE_FIRST_FIELD; source++)
        if (strcmp(name, derived_names[source]) == 0)
            return (uint8_t)source;
    return TB_FEATURE_OF_CONFIG;
}

bool tb_model_add_feature(tb_model *model, const char *name)
{
    size_t feature = model->feature_count;
    if (feature == TB_MAX_FEATURES || strlen(name) >= TB_FEATURE_NAME_BYTES)
        return false;
    model->sources[feature] = find_source(model->kind.op, name);
    for (size_t member = 0; member < model->pool_count && model->sources[feature] == TB_FEATURE_OF_CONFIG;
         member++) {
        double value;
        if (!find_config_feature(model, member, name, &value))
            return false;
        model->config_features[member][feature] = tb_feature_quantise(value);
    }
    memcpy(model->feature_names[model->feature_count++], name, strlen(name) + 1);
    return true;
}

static void add_once(tb_model *model, const char *prefix, const char *name)
{
    char whole[2 * TB_FEATURE_NAME_BYTES];
    snprintf(whole, sizeof whole, "%s%s", prefix, name);
    for (size_t i = 1; i < model->feature_count; i++)
        if (strcmp(model->feature_names[i], whole) == 0)
            return;
    tb_model_add_feature(model, whole);
}

void tb_model_add_all_features(tb_model *model)
{
    const tb_op *op = model->kind.op;
    for (int source = TB_FEATURE_OF_CONFIG + 1; source < TB_FEATURE_FIRST_FIELD; source++)
        add_once(model, "", derived_names[source]);
    for (size_t i = 0; i < op->field_count; i++) {
        if (!tb_field_is_kind(&op->fields[i]))
            add_once(model, "field:", op->fields[i].name);
        if (op->fields[i].role == TB_FIELD_SIZE)
            add_once(model, "twos:", op->fields[i].name);
    }
    add_once(model, "", "member");
    for (size_t member = 0; member < model->pool_count; member++) {
        const tb_family *family = model->pool[member].config.family;
        add_once(model, "family:", family->name);
        for (size_t i = 0; i < family->param_count; i++)
            add_once(model, "param:", family->params[i].name);
    }
}
