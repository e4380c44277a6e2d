/* Reads a section that holds a model and its measurements. If the model does not match this version, the
 * measurements are still used. */
#include "results/format.h"

#include <math.h>

typedef struct {
    tb_results *results;
    const tb_section *header;
    tb_result *configs; /* marked as outside the pool until the pool names them */
    size_t config_count;
    int columns[TB_MAX_FIELDS]; /* the field of each of a row's values */
    size_t column_count;
    tb_model *model;
    bool is_ignored;
} model_reader;

static clblas_status expect_list(const tb_json_path *path, size_t least, size_t most, const char *what)
{
    size_t size = json_array_size(path->json);
    return tb_json_expect(path, json_is_array(path->json) && size >= least && size <= most, what);
}

static clblas_status read_integer(const tb_json_path *path, json_int_t least, json_int_t most,
                                  const char *what, json_int_t *value)
{
    *value = json_integer_value(path->json);
    return tb_json_expect(path, json_is_integer(path->json) && *value >= least && *value <= most, what);
}

static clblas_status ignore_model(model_reader *reader, const tb_json_path *cause, const char *why)
{
    bool is_first = !reader->is_ignored;
    reader->is_ignored = true;
    return is_first ? tb_json_note(reader->results, cause,
                                   "%s; the model is ignored until it is trained again", why)
                    : CLBLAS_SUCCESS;
}

static clblas_status read_configs(model_reader *reader, const tb_json_path *section)
{
    tb_json_path list = tb_json_key(section, "configs");
    clblas_status status = expect_list(&list, 1, SIZE_MAX, "a list of configs");
    for (size_t i = 0; i < json_array_size(list.json) && !status; i++) {
        tb_result *config = TB_TRY_APPEND(reader->configs, reader->config_count);
        if (!config)
            return tb_out_of_memory();
        tb_json_path entry = tb_json_item(&list, i);
        status = tb_read_config(&entry, reader->header->problem.op, config);
        config->is_outside_pool = true;
    }
    return status;
}

static clblas_status read_cost(model_reader *reader, const tb_json_path *entry, tb_pool_member *member)
{
    tb_json_path list = tb_json_key(entry, "cost");
    clblas_status status = expect_list(&list, 1, SIZE_MAX, "a list of costs");
    if (!status && json_array_size(list.json) != TB_COST_TERMS)
        return ignore_model(reader, &list, "another version's cost terms");
    for (size_t i = 0; i < TB_COST_TERMS && !status; i++) {
        tb_json_path term = tb_json_item(&list, i);
        double cost = json_number_value(term.json);
        status = tb_json_expect(&term, json_is_number(term.json) && cost >= 0 && cost < 1e12, "a cost");
        member->cost[i] = status ? 0 : (float)cost;
    }
    return status;
}

/* NULL after an error. */
static tb_result *read_config_index(const model_reader *reader, const tb_json_path *index)
{
    json_int_t at;
    bool is_bad = read_integer(index, 0, (json_int_t)reader->config_count - 1, "a config's index", &at);
    return is_bad || !reader->configs ? NULL : &reader->configs[at];
}

static clblas_status read_member(model_reader *reader, const tb_json_path *entry)
{
    tb_json_path index = tb_json_key(entry, "config");
    tb_result *config = read_config_index(reader, &index);
    if (!config)
        return CLBLAS_BAD_FILE;
    clblas_status status = CLBLAS_SUCCESS;
    config->is_outside_pool = false;
    tb_pool_member *member = &reader->model->pool[reader->model->pool_count++];
    member->config = config->config;
    tb_json_path price = tb_json_key(entry, "price_percent");
    json_int_t percent = 0;
    if (price.json && read_integer(&price, 0, TB_MAX_PRICE_PERCENT, "a percentage", &percent))
        return CLBLAS_BAD_FILE;
    config->price_percent = member->price_percent = (int)percent;
    if (!config->config.family)
        status = ignore_model(reader, &index, "a stale config");
    else if (config->revision != config->config.family->revision)
        status = ignore_model(reader, &index, "another revision of its family");
    return status ? status : read_cost(reader, entry, member);
}

static clblas_status read_features(model_reader *reader, const tb_json_path *model)
{
    tb_json_path list = tb_json_key(model, "features");
    clblas_status status = expect_list(&list, 0, SIZE_MAX, "a list of features");
    for (size_t i = 0; i < json_array_size(list.json) && !status; i++) {
        tb_json_path name = tb_json_item(&list, i);
        status = tb_json_expect(&name, json_is_string(name.json), "a feature's name");
        if (!status && !reader->is_ignored &&
            !tb_model_add_feature(reader->model, json_string_value(name.json)))
            status = ignore_model(reader, &name, "an unknown feature");
    }
    return status;
}

static clblas_status read_forest(model_reader *reader, const tb_json_path *model)
{
    tb_json_path list = tb_json_key(model, "forest");
    size_t count = json_array_size(list.json);
    clblas_status status =
        tb_json_expect(&list, json_is_array(list.json) && count % 2 == 0, "a list of pairs");
    int16_t *pairs = calloc(count + 1, sizeof *pairs);
    if (!pairs)
        return tb_out_of_memory();
    for (size_t i = 0; i < count && !status; i++) {
        tb_json_path item = tb_json_item(&list, i);
        json_int_t value;
        status = read_integer(&item, INT16_MIN, INT16_MAX, "a 16-bit integer", &value);
        pairs[i] = (int16_t)value;
    }
    if (!status && !reader->is_ignored) {
        status = tb_model_set_forest(reader->model, pairs, count / 2);
        if (status == CLBLAS_BAD_FILE)
            tb_json_fail(&list, "%s", clblas_last_error());
    }
    free(pairs);
    return status;
}

static clblas_status read_model(model_reader *reader, const tb_json_path *section)
{
    tb_json_path model = tb_json_key(section, "model"), pool = tb_json_key(&model, "pool");
    clblas_status status = expect_list(&pool, 1, TB_MAX_POOL, "a list of 1 to 48 members");
    for (size_t i = 0; i < json_array_size(pool.json) && !status; i++) {
        tb_json_path entry = tb_json_item(&pool, i);
        status = read_member(reader, &entry);
    }
    if (!status)
        status = read_features(reader, &model);
    return status ? status : read_forest(reader, &model);
}

/* The header lists the same fields, so an unknown one would already have made the section stale. */
static clblas_status read_columns(model_reader *reader, const tb_json_path *section)
{
    tb_json_path list = tb_json_key(section, "fields");
    clblas_status status = expect_list(&list, 1, TB_MAX_FIELDS, "a list of a problem's fields");
    for (size_t i = 0; i < json_array_size(list.json) && !status; i++) {
        tb_json_path name = tb_json_item(&list, i);
        const char *text = json_string_value(name.json);
        int field = text ? tb_op_field(reader->header->problem.op, text) : -1;
        reader->columns[reader->column_count++] = field;
        status = tb_json_expect(&name, field >= 0, "a field's name");
    }
    return status;
}

static clblas_status read_values(const model_reader *reader, const tb_json_path *values, tb_problem *problem)
{
    tb_problem_init(problem, reader->header->problem.op);
    clblas_status status =
        expect_list(values, reader->column_count, reader->column_count, "a value for each field");
    for (size_t i = 0; i < reader->column_count && !status; i++) {
        tb_json_path item = tb_json_item(values, i);
        json_int_t value;
        status = read_integer(&item, 0, INT64_MAX, "a whole number", &value);
        problem->field[reader->columns[i]] = (uint64_t)value;
    }
    if (!status && tb_problem_complete(problem))
        return tb_json_fail(values, "%s", clblas_last_error());
    if (!status && !isfinite(tb_problem_distance(problem, &reader->header->problem)))
        return tb_json_fail(values, "not the model's kind of problem");
    return status;
}

static clblas_status read_times(const model_reader *reader, const tb_json_path *times, tb_section *section)
{
    clblas_status status = expect_list(times, 0, SIZE_MAX, "a list of pairs");
    for (size_t i = 0; i < json_array_size(times->json) && !status; i += 2) {
        tb_json_path index = tb_json_item(times, i), time = tb_json_item(times, i + 1);
        const tb_result *config = read_config_index(reader, &index);
        if (!config)
            return CLBLAS_BAD_FILE;
        json_int_t ns;
        status = read_integer(&time, 0, INT64_MAX, "a time in nanoseconds", &ns);
        if (status || !config->config.family)
            continue;
        tb_result *result = tb_section_add(section, &config->config, (double)ns / 1e6);
        if (!result)
            return tb_out_of_memory();
        result->revision = config->revision;
        result->is_outside_pool = config->is_outside_pool;
        result->price_percent = config->price_percent;
    }
    return status;
}

static clblas_status read_row(const model_reader *reader, const tb_json_path *row)
{
    tb_json_path values = tb_json_item(row, 0), times = tb_json_item(row, 1);
    tb_problem problem;
    clblas_status status = read_values(reader, &values, &problem);
    if (status)
        return status;
    tb_section *section =
        tb_results_add(reader->results, &reader->header->device, &problem, &reader->header->stamp);
    if (!section)
        return tb_out_of_memory();
    section->kind = TB_SECTION_SURVEYED;
    return read_times(reader, &times, section);
}

static clblas_status read_measurements(model_reader *reader, const tb_json_path *section)
{
    tb_json_path rows = tb_json_key(section, "measurements");
    clblas_status status = read_columns(reader, section);
    if (!status)
        status = expect_list(&rows, 0, 100000, "a list within the limit of 100000 rows");
    for (size_t i = 0; i < json_array_size(rows.json) && !status; i++) {
        tb_json_path row = tb_json_item(&rows, i);
        status = read_row(reader, &row);
    }
    return status;
}

clblas_status tb_read_model(tb_results *results, const tb_json_path *path, const tb_section *header)
{
    /* Each measurement is planned again with these properties, to find how much scratch it needed. */
    if (!tb_device_can_plan(&header->device))
        return tb_json_fail(path, "device_compute_units, device_max_group, device_max_group_x or "
                                  "device_vector_width is missing or out of range");
    model_reader reader = {.results = results, .header = header, .model = tb_model_new(&header->problem)};
    clblas_status status = reader.model ? read_configs(&reader, path) : tb_out_of_memory();
    if (!status)
        status = read_model(&reader, path);
    if (!status)
        status = read_measurements(&reader, path);
    free(reader.configs);
    tb_model_section *section = status ? NULL : TB_TRY_APPEND(results->models, results->model_count);
    if (!section || reader.is_ignored) {
        tb_model_free(reader.model);
        reader.model = NULL;
    }
    if (!section)
        return status ? status : tb_out_of_memory();
    *section =
        (tb_model_section){header->device, header->stamp, reader.model, .json = json_incref(path->json)};
    return CLBLAS_SUCCESS;
}
