/* A section's header: the problem, the device and the run. As in CLBlast's files, all values are strings. */
#include "base/text.h"
#include "results/format.h"

#include <inttypes.h>
#include <stdio.h>

#define PROPERTY(key, member)                                                                                \
    {                                                                                                        \
        key, offsetof(tb_device, member)                                                                     \
    }

typedef struct {
    const char *key;
    size_t offset;
} property;

static const property texts[] = {
    PROPERTY("device", name),
    PROPERTY("device_board", board),
    PROPERTY("device_vendor", vendor),
    PROPERTY("platform", platform),
    PROPERTY("platform_vendor", platform_vendor),
    PROPERTY("platform_version", platform_version),
    PROPERTY("driver_version", driver),
    PROPERTY("opencl_c_version", c_version),
};

static const property counts[] = {
    PROPERTY("device_vendor_id", vendor_id),
    PROPERTY("device_core_clock", clock_mhz),
    PROPERTY("device_compute_units", compute_units),
    PROPERTY("device_max_group", max_group),
    PROPERTY("device_max_group_x", max_group_x),
    PROPERTY("device_local_bytes", local_bytes),
    PROPERTY("device_cache_bytes", cache_bytes),
    PROPERTY("device_global_bytes", global_bytes),
    PROPERTY("device_max_alloc_bytes", max_alloc_bytes),
    PROPERTY("device_vector_width", vector_width),
    PROPERTY("device_fp64", fp64),
    PROPERTY("device_ptx_arch", ptx_arch),
    PROPERTY("device_intel_sub_groups", intel_sub_groups),
    PROPERTY("device_khronos_shuffles", khronos_shuffles),
};

static const struct {
    const char *name;
    uint64_t bit;
} device_types[] = {{"GPU", CL_DEVICE_TYPE_GPU},
                    {"CPU", CL_DEVICE_TYPE_CPU},
                    {"accelerator", CL_DEVICE_TYPE_ACCELERATOR},
                    {"default", ~(uint64_t)0}};

static const char *const other_keys[] = {
    "kernel_family",       "precision",           "best_kernel",           "best_time",
    "best_parameters",     "clblast_device_type", "clblast_device_vendor", "clblast_device_architecture",
    "clblast_device_name", "device_type",         "device_extra_info",     "tuneblas_format",
    "tuneblas_run",        "tuneblas_time"};

/* The field that an "arg_NAME" key gives, or -1. */
static int argument_field(const tb_op *op, const char *key)
{
    int field = strncmp(key, "arg_", 4) == 0 ? tb_op_field(op, key + 4) : -1;
    return field == TB_PRECISION ? -1 : field;
}

bool tb_is_header_key(const tb_op *op, const char *key)
{
    bool found = argument_field(op, key) >= 0;
    for (size_t i = 0; i < TB_COUNT(texts); i++)
        found = found || strcmp(key, texts[i].key) == 0;
    for (size_t i = 0; i < TB_COUNT(counts); i++)
        found = found || strcmp(key, counts[i].key) == 0;
    for (size_t i = 0; i < TB_COUNT(other_keys); i++)
        found = found || strcmp(key, other_keys[i]) == 0;
    return found;
}

static clblas_status read_device(const tb_json_path *path, tb_device *device)
{
    char type[TB_NAME_BYTES] = "", key[TB_NAME_BYTES];
    clblas_status status = tb_read_text(path, "device_type", type, sizeof type);
    for (size_t i = 0; i + 1 < TB_COUNT(device_types); i++)
        if (tb_same_word(type, device_types[i].name))
            device->type = device_types[i].bit;
    for (size_t i = 0; i < TB_COUNT(texts) && !status; i++)
        status = tb_read_text(path, texts[i].key, (char *)device + texts[i].offset, TB_NAME_BYTES);
    for (size_t i = 0; i < TB_COUNT(counts) && !status; i++)
        status = tb_read_count(path, counts[i].key, (uint64_t *)((char *)device + counts[i].offset));
    tb_json_path name = tb_json_key(path, "device");
    return status ? status : tb_json_expect(&name, tb_device_key(device, key)[0], "the device's name");
}

/* Files record alpha and beta for information only. They are not fields of a problem. */
static bool is_unknown_argument(const tb_op *op, const char *key)
{
    return strncmp(key, "arg_", 4) == 0 && argument_field(op, key) < 0 && strcmp(key, "arg_alpha") != 0 &&
           strcmp(key, "arg_beta") != 0;
}

static clblas_status read_problem(const tb_json_path *path, const tb_op *op, tb_problem *problem,
                                  const char **unknown)
{
    tb_problem_init(problem, op);
    tb_json_path precision = tb_json_key(path, "precision");
    clblas_status status = precision.json ? tb_read_count(path, "precision", &problem->field[TB_PRECISION])
                                          : tb_json_expect(&precision, false, "a precision such as \"32\"");
    const char *key;
    json_t *value;
    json_object_foreach(path->json, key, value)
    {
        if (!status && argument_field(op, key) >= 0)
            status = tb_read_count(path, key, &problem->field[argument_field(op, key)]);
        if (!status && is_unknown_argument(op, key)) {
            *unknown = key;
            tb_fail(CLBLAS_BAD_FILE, "unknown field of a problem");
        }
    }
    if (!status && !*unknown && tb_problem_complete(problem))
        *unknown = tb_type_of(problem->field[TB_PRECISION]) ? "arg_*" : "precision";
    return status;
}

clblas_status tb_read_header(const tb_json_path *path, tb_section *section, const char **unknown)
{
    *unknown = NULL;
    tb_json_path family = tb_json_key(path, "kernel_family");
    clblas_status status = tb_json_expect(&family, json_is_string(family.json), "an operation's name");
    if (!status)
        status = read_device(path, &section->device);
    if (!status)
        status = tb_read_text(path, "tuneblas_run", section->stamp.id, sizeof section->stamp.id);
    if (!status)
        status = tb_read_text(path, "tuneblas_time", section->stamp.utc, sizeof section->stamp.utc);
    if (status)
        return status;
    const tb_op *op = section->problem.op ? section->problem.op : tb_op_find(json_string_value(family.json));
    if (op)
        return read_problem(path, op, &section->problem, unknown);
    *unknown = family.key;
    tb_fail(CLBLAS_BAD_FILE, "unknown operation \"%.60s\"", json_string_value(family.json));
    return CLBLAS_SUCCESS;
}

static json_t *json_count(uint64_t count)
{
    return json_sprintf("%" PRIu64, count);
}

/* Avoids printf's "%f", whose decimal point depends on the host program's locale. */
static json_t *json_milliseconds(double ms)
{
    uint64_t ns = ms < 1e12 ? (uint64_t)(ms * 1e6 + 0.5) : UINT64_C(1000000000000000000);
    return json_sprintf("%" PRIu64 ".%06" PRIu64, ns / 1000000, ns % 1000000);
}

static int write_problem(json_t *json, const tb_section *section)
{
    const tb_problem *problem = &section->problem;
    int failed = json_object_set_new(json, "kernel_family", json_string(problem->op->kernel_family));
    failed |= json_object_set_new(json, "precision", json_count(problem->field[TB_PRECISION]));
    const tb_result *best = tb_section_best(section);
    if (best) {
        char text[TB_CONFIG_TEXT_BYTES];
        failed |= json_object_set_new(json, "best_kernel", json_string(best->config.family->name));
        failed |= json_object_set_new(json, "best_time", json_milliseconds(best->time_ms));
        failed |=
            json_object_set_new(json, "best_parameters",
                                json_sprintf("%s PRECISION=%" PRIu64, tb_config_text(&best->config, text),
                                             problem->field[TB_PRECISION]));
    }
    for (size_t i = TB_PRECISION + 1; i < problem->op->field_count; i++) {
        char key[TB_NAME_BYTES];
        snprintf(key, sizeof key, "arg_%s", problem->op->fields[i].name);
        failed |= json_object_set_new(json, key, json_count(problem->field[i]));
    }
    return failed;
}

static const char *clblast_vendor(const tb_device *device)
{
    return strstr(device->vendor, "NVIDIA")           ? "NVIDIA"
           : strstr(device->vendor, "Intel")          ? "Intel"
           : strstr(device->vendor, "Advanced Micro") ? "AMD"
                                                      : device->vendor;
}

static int write_device(json_t *json, const tb_device *device)
{
    size_t type = 0;
    while (type + 1 < TB_COUNT(device_types) && !(device->type & device_types[type].bit))
        type++;
    char key[TB_NAME_BYTES], architecture[TB_NAME_BYTES] = "";
    if (!tb_device_is_cpu(device))
        tb_device_architecture(device, architecture);
    const char *const derived[][2] = {
        {"clblast_device_type", device_types[type].name},
        {"clblast_device_vendor", clblast_vendor(device)},
        {"clblast_device_architecture", architecture},
        {"clblast_device_name", tb_device_key(device, key)},
        {"device_type", device_types[type].name},
        {"device_extra_info", device->ptx_arch ? architecture : device->board},
    };
    int failed = 0;
    for (size_t i = 0; i < TB_COUNT(derived); i++)
        failed |= json_object_set_new(json, derived[i][0], tb_json_text(derived[i][1]));
    for (size_t i = 0; i < TB_COUNT(texts); i++)
        failed |=
            json_object_set_new(json, texts[i].key, tb_json_text((const char *)device + texts[i].offset));
    for (size_t i = 0; i < TB_COUNT(counts); i++) {
        const uint64_t *count = (const uint64_t *)((const char *)device + counts[i].offset);
        failed |= json_object_set_new(json, counts[i].key, json_count(*count));
    }
    return failed;
}

json_t *tb_json_header(const tb_section *section)
{
    json_t *json = json_object();
    int failed = write_problem(json, section);
    failed |= write_device(json, &section->device);
    failed |= json_object_set_new(json, "tuneblas_format", json_integer(TB_RESULTS_FORMAT));
    failed |= json_object_set_new(
        json, "tuneblas_version",
        json_sprintf("%d.%d.%d", TUNEBLAS_VERSION_MAJOR, TUNEBLAS_VERSION_MINOR, TUNEBLAS_VERSION_PATCH));
    failed |= json_object_set_new(json, "tuneblas_run", tb_json_text(section->stamp.id));
    failed |= json_object_set_new(json, "tuneblas_time", tb_json_text(section->stamp.utc));
    if (!failed)
        return json;
    json_decref(json);
    return NULL;
}
