#include "test/support/made_up.h"

#include "core/spread.h"
#include "ops/gemm/gemm.h"
#include "platform/environment.h"
#include "results/model_file.h"
#include "test/support/test.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

tb_device made_up_gpu(const char *name)
{
    tb_device device = {.vendor = "Made Up",
                        .platform = "Made Up OpenCL",
                        .driver = "1.0",
                        .c_version = "OpenCL C 1.2",
                        .type = CL_DEVICE_TYPE_GPU,
                        .vendor_id = 1,
                        .compute_units = 80,
                        .clock_mhz = 1500,
                        .max_group = 1024,
                        .max_group_x = 1024,
                        .local_bytes = 48 << 10,
                        .cache_bytes = 4 << 20,
                        .global_bytes = UINT64_C(16) << 30,
                        .max_alloc_bytes = UINT64_C(4) << 30,
                        .vector_width = 1,
                        .fp64 = 1};
    snprintf(device.name, sizeof device.name, "%s", name);
    return device;
}

tb_device made_up_nvidia(const char *name, uint64_t capability, unsigned driver)
{
    tb_device device = made_up_gpu(name);
    device.ptx_arch = capability;
    snprintf(device.driver, sizeof device.driver, "%u.54.03", driver);
    return device;
}

tb_problem made_up_layer(clblas_type type, const char *settings)
{
    tb_problem problem;
    tb_problem_init(&problem, &tb_conv_op);
    problem.field[TB_PRECISION] = type;
    for (char name[32], *end = NULL; *settings; settings = end + (*end == ' ')) {
        int length = (int)strcspn(settings, "=");
        snprintf(name, sizeof name, "%.*s", length, settings);
        int field = tb_op_field(&tb_conv_op, name);
        assert_true(field >= 0);
        problem.field[field] = strtoull(settings + length + 1, &end, 10);
    }
    assert_int_equal(tb_problem_complete(&problem), CLBLAS_SUCCESS);
    return problem;
}

tb_problem made_up_gemm(clblas_type type, uint64_t m, uint64_t n, uint64_t k)
{
    tb_problem problem;
    tb_problem_init(&problem, &tb_gemm_op);
    problem.field[TB_PRECISION] = type;
    problem.field[TB_GEMM_M] = m;
    problem.field[TB_GEMM_N] = n;
    problem.field[TB_GEMM_K] = k;
    assert_int_equal(tb_problem_complete(&problem), CLBLAS_SUCCESS);
    return problem;
}

static bool suits(const tb_config *config, bool needs_scratch)
{
    const tb_device device = made_up_gpu("any");
    const tb_problem problems[] = {
        made_up_gemm(CLBLAS_F32, 256, 256, 4096), made_up_gemm(CLBLAS_F32, 4096, 4096, 4096),
        made_up_gemm(CLBLAS_F32, 33, 31, 17), made_up_gemm(CLBLAS_F16, 64, 64, 64)};
    for (size_t i = 0; i < TB_COUNT(problems); i++) {
        if (tb_config_why_invalid(config, &device, &problems[i])) {
            if (needs_scratch && i > 0)
                continue;
            return false;
        }
        tb_plan plan;
        tb_config_plan(config, &device, &problems[i], &plan);
        if (needs_scratch ? i == 0 && plan.scratch_bytes == 0 : plan.scratch_bytes > 0)
            return false;
    }
    return true;
}

const tb_config *made_up_config(size_t index)
{
    static tb_config configs[MADE_UP_CONFIGS];
    static tb_random random;
    static size_t count;
    const tb_family *family = tb_family_find(&tb_gemm_op, "portable");
    for (int attempt = 0; count <= index; attempt++) {
        assert_true(attempt < 10000000);
        configs[count].family = family;
        for (size_t i = 0; i < family->param_count; i++)
            configs[count].values[i] =
                family->params[i].values[tb_random_below(&random, family->params[i].value_count)];
        count += suits(&configs[count], count >= MADE_UP_PLAIN);
    }
    return &configs[index];
}

tb_section *made_up_section(tb_results *results, const tb_device *device, tb_problem problem, size_t config,
                            int day)
{
    tb_stamp stamp;
    snprintf(stamp.id, sizeof stamp.id, "run-%d", day);
    snprintf(stamp.utc, sizeof stamp.utc, "2020-01-%02uT00:00:00.000Z", (unsigned)day % 32);
    tb_section *section = tb_results_add(results, device, &problem, &stamp);
    assert_non_null(section);
    assert_non_null(tb_section_add(section, made_up_config(config), 1));
    return section;
}

static double toy_time(const tb_device *device, const tb_problem *problem, size_t config)
{
    tb_plan plan;
    tb_config_plan(made_up_config(config), device, problem, &plan);
    const tb_tiling *t = &plan.tiling;
    double units = (double)device->compute_units, padded = problem->op->flops(problem) / t->fill;
    double area = (double)problem->field[TB_GEMM_M] * (double)problem->field[TB_GEMM_N] *
                  (double)problem->field[TB_GEMM_BATCH] / t->fill / t->tiles;
    double efficiency = area / (area + 1500) * (problem->field[TB_GEMM_TRANS_A] == config % 2 ? 1 : 0.8);
    double compute = padded / t->work_units * ceil(t->work_units / units) / (1.5e10 / units * efficiency);
    double memory = (problem->op->bytes(problem) + 2 * (double)plan.scratch_bytes) / 1e9;
    return fmax(0.005 * plan.launch_count, hypot(compute, memory) + 0.002);
}

void made_up_survey(tb_results *results, const tb_device *device, clblas_type type, size_t shapes,
                    uint64_t seed)
{
    tb_random random = {seed << 32};
    for (size_t i = 0; i < shapes; i++) {
        tb_problem problem;
        tb_draw_shape(&random, &tb_gemm_op, type, (tb_shape_limits){3e10, 384e6}, &problem);
        tb_section *section = made_up_section(results, device, problem, 0, 1);
        section->result_count = 0;
        for (size_t config = 0; config < MADE_UP_CONFIGS; config++)
            if (!tb_config_why_invalid(made_up_config(config), device, &problem))
                tb_section_add(section, made_up_config(config),
                               toy_time(device, &problem, config) * (1 + 0.01 * tb_random_unit(&random)));
    }
}

void made_up_model(tb_results *results, const tb_device *device, clblas_type type)
{
    tb_config configs[] = {*made_up_config(0), *made_up_config(1), *made_up_config(2)};
    tb_timing timings[] = {{0, 3}, {1, 2}, {2, 1}};
    tb_survey_row row = {made_up_gemm(type, 64, 64, 64), timings, TB_COUNT(timings)};
    const tb_survey survey = {*device, {"run", "2020"}, configs, TB_COUNT(configs), &row, 1};
    tb_model *model = tb_model_new(&row.problem);
    for (; model->pool_count < 2; model->pool_count++)
        model->pool[model->pool_count] = (tb_pool_member){configs[model->pool_count], .cost = {1}};
    assert_true(tb_model_add_feature(model, "field:m") && tb_model_add_feature(model, "member"));
    /* A feature is 512 times (16 + log2(value)) at powers of two. */
    const int16_t forest[] = {1, 512 * 26, 2, 0, 2, 0, 0, 0, 0, 1000, 0, 1000, 0, 0};
    assert_int_equal(tb_model_set_forest(model, forest, TB_COUNT(forest) / 2), CLBLAS_SUCCESS);
    assert_int_equal(tb_results_add_survey(results, &survey, model), CLBLAS_SUCCESS);
    tb_model_free(model);
}

char *made_up_edit(const tb_results *results, const char *old, const char *new_text)
{
    char *text;
    assert_int_equal(tb_results_text(results, &text), CLBLAS_SUCCESS);
    assert_contains(text, old);
    const char *at = strstr(text, old);
    char *edited = tb_format("%.*s%s%s", (int)(at - text), text, new_text, at + strlen(old));
    free(text);
    return edited;
}

char *made_up_clblast(const char *family, const char *keys, const char *parameters)
{
    static const char other[] =
        "\"MWG\": 8, \"NWG\": 8, \"MDIMC\": 8, \"NDIMC\": 8, \"WGD\": 8, \"MDIMCD\": 8, \"NDIMCD\": 8";
    return tb_format(
        "{\"kernel_family\": \"%s\", \"precision\": \"32\", %s \"arg_m\": \"256\", \"arg_n\": \"256\","
        "\"arg_k\": \"256\", \"arg_alpha\": \"2.00+0.50i\", \"device\": \"Test GPU  \","
        "\"device_vendor\": \"X\", \"device_type\": \"GPU\", \"device_core_clock\": \"900\","
        "\"device_compute_units\": \"8\", \"results\": ["
        "{\"kernel\": \"Xgemm\", \"time\": 0.467, \"parameters\": {%s, \"PRECISION\": 32}},"
        "{\"kernel\": \"Xgemm\", \"time\": 0.000, \"parameters\": {%s}},"
        "{\"kernel\": \"Xgemm\", \"time\": 0.571, \"parameters\": {%s}}]}",
        family, keys, parameters, other, other);
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" is not in \"%.400s\"", part, text);
}

const char *made_up_path(const char *name)
{
    static char path[TB_PATH_BYTES];
    assert_int_equal(tb_path_join(path, tb_temporary_folder(), name), CLBLAS_SUCCESS);
    return path;
}
