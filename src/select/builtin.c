#include "select/builtin.h"

#include "base/array.h"

static size_t count_texts(const char *const *texts)
{
    size_t count = 0;
    while (texts[count])
        count++;
    return count;
}

/* Finds the field that each column holds. False if this version does not know one. */
static bool find_columns(const tb_builtin_table *builtin, const tb_op *op, int columns[TB_MAX_FIELDS])
{
    for (size_t i = 0; builtin->fields[i]; i++)
        if ((columns[i] = tb_op_field(op, builtin->fields[i])) < 0)
            return false;
    return true;
}

static tb_result_table *add_rows(tb_catalog *catalog, const tb_builtin_table *builtin, const tb_op *op,
                                 const int *columns, const tb_config *configs)
{
    const uint64_t *word = builtin->rows;
    tb_result_table *table = NULL;
    for (size_t row = 0; row < builtin->row_count; row++) {
        tb_problem problem;
        tb_problem_init(&problem, op);
        for (size_t i = 0; builtin->fields[i]; i++)
            problem.field[columns[i]] = *word++;
        if (!table)
            table = tb_catalog_table(catalog, builtin->device, builtin->architecture, builtin->provenance,
                                     &problem);
        if (!table || !tb_result_table_add_entry(table, &problem))
            return NULL;
        for (uint64_t left = *word++; left > 0; left--, word++)
            if (configs[*word].family && !tb_result_table_add_config(table, &configs[*word]))
                return NULL;
        if (builtin->files)
            table->entries[table->entry_count - 1].file = builtin->files[*word++];
    }
    return table;
}

static bool fill_model(tb_model *model, const tb_builtin_table *builtin, const tb_config *configs)
{
    for (; model->pool_count < builtin->pool_count; model->pool_count++) {
        const tb_builtin_member *member = &builtin->pool[model->pool_count];
        const tb_config *config = &configs[member->config];
        if (!config->family || config->family->revision != member->revision)
            return false;
        model->pool[model->pool_count].config = *config;
        model->pool[model->pool_count].price_percent = member->price_percent;
        memcpy(model->pool[model->pool_count].cost, member->cost, sizeof member->cost);
    }
    for (const char *const *name = builtin->features; *name; name++)
        if (!tb_model_add_feature(model, *name))
            return false;
    return tb_model_set_forest(model, builtin->forest, builtin->node_count) == CLBLAS_SUCCESS;
}

clblas_status tb_catalog_add_builtin(tb_catalog *catalog, const tb_builtin_table *builtin)
{
    const tb_op *op = tb_op_find(builtin->operation);
    int columns[TB_MAX_FIELDS] = {0};
    if (!op || !find_columns(builtin, op, columns))
        return CLBLAS_SUCCESS;
    tb_config *configs = calloc(count_texts(builtin->configs) + 1, sizeof *configs);
    if (!configs)
        return tb_out_of_memory();
    for (size_t i = 0; builtin->configs[i]; i++)
        if (tb_config_parse(op, builtin->configs[i], &configs[i]))
            configs[i].family = NULL;
    tb_result_table *table = add_rows(catalog, builtin, op, columns, configs);
    tb_model *model = table && builtin->pool ? tb_model_new(&table->kind) : NULL;
    if (model && !table->model && fill_model(model, builtin, configs)) {
        table->model = model;
        table->model_file = builtin->model_file;
    } else {
        tb_model_free(model);
    }
    free(configs);
    return table ? CLBLAS_SUCCESS : tb_out_of_memory();
}
