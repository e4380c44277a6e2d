/* CLBlast's GEMM result files, of versions 0.x to 1.7, as configs of our portable family. */
#include "ops/gemm/gemm.h"
#include "results/format.h"

#include <math.h>

/* A parameter's value, or 1 if it is missing or not positive, so that it is safe as a divisor. */
static double number(const json_t *parameters, const char *name)
{
    return fmax(json_number_value(json_object_get(parameters, name)), 1);
}

static bool is_on(const json_t *parameters, const char *name)
{
    return json_integer_value(json_object_get(parameters, name)) != 0;
}

static void set_nearest(tb_config *config, const char *name, double wanted)
{
    int index = tb_family_param(config->family, name);
    const tb_param *param = &config->family->params[index];
    for (size_t i = 0; i < param->value_count; i++)
        if (fabs(param->values[i] - wanted) < fabs(config->values[index] - wanted))
            config->values[index] = param->values[i];
}

typedef struct {
    const char *tile_m, *tile_n, *group_m, *group_n, *vector_m, *vector_n;
} parameter_names;

static const parameter_names indirect = {"MWG", "NWG", "MDIMC", "NDIMC", "VWM", "VWN"};
static const parameter_names direct = {"WGD", "WGD", "MDIMCD", "NDIMCD", "VWMD", "VWND"};

static void map_parameters(const json_t *p, const parameter_names *d, tb_config *config)
{
    tb_config_parse(&tb_gemm_op, "portable", config);
    double item_m = number(p, d->tile_m) / number(p, d->group_m),
           item_n = number(p, d->tile_n) / number(p, d->group_n);
    bool is_staged = d == &direct || is_on(p, "SA") || is_on(p, "SB");
    /* Without local memory, CLBlast's step along k is its unroll factor, KWI. */
    double step = d == &direct ? number(p, "WGD") : number(p, is_staged ? "KWG" : "KWI") * number(p, "KREG");
    set_nearest(config, "TILE_M", number(p, d->tile_m));
    set_nearest(config, "TILE_N", number(p, d->tile_n));
    set_nearest(config, "TILE_K", step);
    set_nearest(config, "ITEM_M", item_m);
    set_nearest(config, "ITEM_N", item_n);
    set_nearest(config, "VECTOR_M", fmin(number(p, d->vector_m), item_m));
    set_nearest(config, "VECTOR_N", fmin(number(p, d->vector_n), item_n));
    set_nearest(config, "VECTOR_LOAD", fmax(number(p, d->vector_m), number(p, d->vector_n)));
    set_nearest(config, "BUFFERS", is_staged);
    if (d == &indirect && is_on(p, "SA") != is_on(p, "SB"))
        set_nearest(config, "DIRECT", is_on(p, "SB") ? 1 : 2);
}

static clblas_status read_entry(const tb_json_path *entry, const parameter_names *d, tb_section *section)
{
    tb_result *result = TB_TRY_APPEND(section->results, section->result_count);
    if (!result)
        return tb_out_of_memory();
    clblas_status status = tb_check_entry(entry);
    if (!status)
        status = tb_read_time(entry, &result->time_ms);
    tb_json_path parameters = tb_json_key(entry, "parameters");
    const char *const needed[] = {d->tile_m, d->tile_n, d->group_m, d->group_n};
    for (size_t i = 0; i < TB_COUNT(needed) && !status; i++) {
        tb_json_path size = tb_json_key(&parameters, needed[i]);
        status = tb_json_expect(&size, json_integer_value(size.json) > 0, "a size of CLBlast's kernel");
    }
    if (status)
        return status;
    map_parameters(parameters.json, d, &result->config);
    result->revision = result->config.family->revision;
    result->extra = json_incref(entry->json);
    /* A time of 0.000 means that the timer was too coarse, so this result must not rank first. */
    if (result->time_ms == 0)
        result->time_ms = INFINITY;
    return CLBLAS_SUCCESS;
}

/* Since CLBlast 1.1, files also give what the device name lacks: AMD's board, Adreno's model and NVIDIA's
 * architecture. */
static clblas_status read_identity(const tb_json_path *path, tb_device *device)
{
    char architecture[TB_NAME_BYTES] = "";
    clblas_status status =
        tb_read_text(path, "clblast_device_architecture", architecture, sizeof architecture);
    char *end;
    if (strncmp(architecture, "SM", 2) == 0) {
        device->ptx_arch = 10 * strtoull(architecture + 2, &end, 10);
        device->ptx_arch += *end == '.' ? strtoull(end + 1, NULL, 10) : 0;
    } else if (strstr(architecture, "Adreno")) {
        memcpy(device->c_version, architecture, sizeof architecture);
    } else if (architecture[0] && !status) {
        status = tb_read_text(path, "clblast_device_name", device->board, sizeof device->board);
        if (strncmp(device->board, "gfx", 3) == 0)
            device->board[0] = '\0';
    }
    return status;
}

static clblas_status read_gemm(tb_results *results, const tb_json_path *path, const parameter_names *d)
{
    tb_section header = {.problem.op = &tb_gemm_op};
    const char *unknown;
    clblas_status status = tb_read_header(path, &header, &unknown);
    if (!status && unknown) {
        tb_json_path cause = tb_json_key(path, unknown);
        return tb_json_note(results, &cause, "skipped: %s", clblas_last_error());
    }
    tb_json_path list = tb_json_key(path, "results");
    if (!status)
        status = read_identity(path, &header.device);
    if (!status)
        status = tb_json_expect(&list, json_is_array(list.json), "a list");
    if (status)
        return status;
    tb_section *section = tb_results_add(results, &header.device, &header.problem, &header.stamp);
    if (!section || !(section->extra = json_copy(path->json)))
        return tb_out_of_memory();
    section->kind = TB_SECTION_IMPORTED;
    json_object_del(section->extra, "results");
    for (size_t i = 0; i < json_array_size(list.json) && !status; i++) {
        tb_json_path entry = tb_json_item(&list, i);
        status = read_entry(&entry, d, section);
    }
    return status;
}

/* Whether `name` is `stem`, alone or followed by the number of a tuning stage, such as "_11". */
static bool is_family(const char *name, const char *stem)
{
    if (strncmp(name, stem, strlen(stem)) != 0)
        return false;
    name += strlen(stem);
    return !name[0] || (name[0] == '_' && name[1 + strspn(name + 1, "0123456789")] == '\0');
}

clblas_status tb_read_clblast(tb_results *results, const tb_json_path *path)
{
    tb_json_path family = tb_json_key(path, "kernel_family");
    const char *name = json_string_value(family.json);
    if (!name)
        return tb_json_expect(&family, false, "an operation's name");
    if (json_object_get(path->json, "tuneblas_run")) {
        tb_json_path format = tb_json_key(path, "tuneblas_format");
        return tb_json_expect(&format, false, "a number from 1");
    }
    if (is_family(name, "xgemm") || is_family(name, "xgemm_direct"))
        return read_gemm(results, path, is_family(name, "xgemm") ? &indirect : &direct);
    return tb_json_note(results, &family,
                        "skipped: of CLBlast's families only GEMM's are imported, not \"%.40s\"", name);
}
