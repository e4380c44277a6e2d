/* The host's cost of choosing a config, and of loading results. It needs no device: it chooses for the
 * devices that the models were trained on. */
#include "api/memo.h"
#include "base/options.h"
#include "core/spread.h"
#include "ops/gemm/gemm.h"
#include "platform/commands/this_process.h"
#include "select/sources.h"
#include "tuning/cli/cli.h"
#include "tuning/cli/inputs.h"
#include "tuning/util/statistics.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { SHAPES = 2000, REMEMBERED = 100, REPEATS = 10000, ROUNDS = 5 };

static tb_problem problems[SHAPES];

static void draw_problems(clblas_type type, bool tf32)
{
    tb_random random = {12345};
    for (size_t i = 0; i < SHAPES; i++) {
        tb_draw_shape(&random, &tb_gemm_op, type, (tb_shape_limits){1e11, 384e6}, &problems[i]);
        problems[i].field[TB_GEMM_TF32] = tf32;
    }
}

/* Nothing remembers a choice at this level, so every round chooses afresh. */
static clblas_status time_new_shapes(const tb_model_section *model)
{
    static double rounds[SHAPES][ROUNDS];
    bool is_models[SHAPES];
    draw_problems(tb_problem_type(&model->model->kind)->code, model->model->kind.field[TB_GEMM_TF32]);
    for (int round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < SHAPES; i++) {
            const tb_request request = {&model->device, &problems[i],
                                        .scratch_limit = tb_option_scratch_limit()};
            tb_choice choice = {0};
            double start = tb_now();
            tb_select(&request, &choice, 1);
            rounds[i][round] = 1e6 * (tb_now() - start);
            is_models[i] = strstr(choice.reason, "the model") != NULL;
        }
    double us[SHAPES], first = rounds[0][0];
    size_t count = 0;
    for (size_t i = 0; i < SHAPES; i++)
        if (is_models[i])
            us[count++] = tb_median(rounds[i], ROUNDS);
    if (count < SHAPES / 2)
        return tb_fail(CLBLAS_BAD_FILE, "the model made only %zu of %d choices", count, SHAPES);
    char key[TB_NAME_BYTES], kind[TB_PROBLEM_TEXT_BYTES];
    printf("new shape, %s, %s: median %.1f us, 99th percentile %.1f us, the first %.0f us\n",
           tb_device_key(&model->device, key), tb_kind_text(&model->model->kind, kind), tb_median(us, count),
           tb_percentile(us, count, 99), first);
    return CLBLAS_SUCCESS;
}

static clblas_status time_repeated_shapes(void)
{
    static tb_context_state context_state = {.memo_lock = PTHREAD_MUTEX_INITIALIZER};
    tb_prepared prepared = {0};
    draw_problems(CLBLAS_F32, false);
    for (size_t i = 0; i < REMEMBERED; i++)
        tb_memo_put(&context_state, &(tb_request){.problem = &problems[i]}, tb_settings_epoch(), &prepared);
    size_t hits = 0;
    double start = tb_now();
    for (size_t i = 0; i < REMEMBERED * REPEATS; i++)
        hits += tb_memo_get(&context_state, &(tb_request){.problem = &problems[i % REMEMBERED]}, &prepared);
    printf("repeated shape, among %d: %.3f us\n", REMEMBERED,
           1e6 * (tb_now() - start) / (REMEMBERED * REPEATS));
    return hits == REMEMBERED * REPEATS ? CLBLAS_SUCCESS
                                        : tb_fail(CLBLAS_NO_KERNEL, "a choice was forgotten");
}

/* Only the file's size matters here, so the times in it are arbitrary. */
static clblas_status make_file(size_t sections, char **text)
{
    const tb_device device = {
        .name = "Any", .compute_units = 8, .max_group = 256, .max_group_x = 256, .local_bytes = 32768};
    tb_results results = {0};
    tb_random random = {1};
    for (size_t i = 0; i < sections; i++) {
        tb_problem problem;
        tb_config config;
        tb_draw_shape(&random, &tb_gemm_op, CLBLAS_F32, (tb_shape_limits){1e11, 384e6}, &problem);
        tb_family_default(tb_gemm_op.families[tb_gemm_op.family_count - 1], &device, &problem, &config);
        tb_section *section = tb_results_add(&results, &device, &problem, &(tb_stamp){"", ""});
        if (section)
            tb_section_add(section, &config, 1);
    }
    clblas_status status = tb_results_text(&results, text);
    tb_results_close(&results);
    return status;
}

static clblas_status load_once(const char *text, double *ms)
{
    tb_results results = {0};
    tb_catalog catalog = {0};
    double start = tb_now();
    clblas_status status = tb_results_parse(&results, "bench", text, strlen(text));
    if (!status)
        status = tb_catalog_add(&catalog, &results);
    tb_catalog_sort(&catalog);
    tb_results_close(&results);
    *ms = 1e3 * (tb_now() - start);
    tb_catalog_close(&catalog);
    return status;
}

static clblas_status time_loading(void)
{
    static const size_t sections[] = {100, 1000, 10000};
    char *texts[TB_COUNT(sections)] = {0};
    double ms[TB_COUNT(sections)][ROUNDS] = {0}, before = 0;
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < TB_COUNT(sections) && !status; i++)
        status = make_file(sections[i], &texts[i]);
    for (int round = 0; round < ROUNDS; round++)
        for (size_t i = 0; i < TB_COUNT(sections) && !status; i++)
            status = load_once(texts[i], &ms[i][round]);
    for (size_t i = 0; i < TB_COUNT(sections); i++) {
        double median = tb_median(ms[i], ROUNDS);
        printf("loading %5zu problems: %.1f ms", sections[i], median);
        printf(before > 0 ? ", %.1f times the last\n" : "\n", median / fmax(before, 1e-9));
        before = median;
        free(texts[i]);
    }
    return status;
}

int main(int argc, char **argv)
{
    tb_program_start(&argc, &argv);
    tb_cli cli = {.name = "bench_select",
                  .operands = "[MODEL.json...]",
                  .summary = "Times the choice of a config by the built-in models, or by those named, and "
                             "the loading of results.",
                  .example = "bench_select"};
    int first = tb_cli_parse(&cli, argc, argv);
    char *shipped[] = {"database/results"};
    tb_results results = {0};
    clblas_status status = first < argc ? tb_inputs_read(&results, argv + first, argc - first)
                                        : tb_inputs_read(&results, shipped, 1);
    for (int i = first; i < argc && !status; i++)
        status = clblas_load_results(argv[i]);
    for (size_t i = 0; i < results.model_count && !status; i++)
        if (results.models[i].model && results.models[i].model->kind.op == &tb_gemm_op)
            status = time_new_shapes(&results.models[i]);
    tb_results_close(&results);
    if (!status)
        status = time_repeated_shapes();
    if (!status)
        status = time_loading();
    return status ? tb_cli_failure(&cli) : TB_EXIT_OK;
}
