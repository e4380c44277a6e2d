/* Tunes a list of shapes, from reading it to the summary. */
#include "tuning/tuner/tuner.h"

#include "base/array.h"
#include "tuning/trial/worker.h"
#include "tuning/util/memory.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_FAILURES_SHOWN = 5 };

static double work_of(const tb_shape *shape)
{
    const tb_problem *problem = &shape->problem;
    return shape->count * (problem->op->flops(problem) + 10 * problem->op->bytes(problem));
}

/* The same order on every host, which shards rely on. */
static int heaviest_first(const void *a, const void *b)
{
    const tb_shape *x = a, *y = b;
    return work_of(x) != work_of(y) ? TB_ORDER(work_of(y), work_of(x)) : TB_ORDER(x->row, y->row);
}

static clblas_status read_shapes(const tb_settings *s, tb_shapes *shapes)
{
    if (!s->shapes) {
        *TB_APPEND(shapes->items, shapes->count) = (tb_shape){s->problem, .count = 1};
        return tb_problem_complete(&shapes->items[0].problem);
    }
    const tb_cli cli = {.is_row_major = s->is_row_major};
    clblas_status status = s->is_mixed
                               ? tb_shapes_read_mixed(&cli, s->shapes, s->problem.field[TB_PRECISION], shapes)
                               : tb_shapes_read_for(&cli, s->shapes, &s->problem, shapes);
    if (!status) {
        tb_shapes_merge(shapes);
        qsort(shapes->items, shapes->count, sizeof *shapes->items, heaviest_first);
    }
    return status;
}

/* Leaves the shapes that are this shard's, and of a type that the device has. */
static void keep_own_shapes(const tb_settings *s, tb_shapes *shapes)
{
    char text[TB_PROBLEM_TEXT_BYTES];
    size_t kept = 0, lacking = 0, owned = 0;
    for (size_t i = 0; i < shapes->count; i++) {
        const tb_shape *shape = &shapes->items[i];
        if (!tb_shard_owns(&s->shard, i))
            continue;
        owned++;
        if (tb_device_has_type(&s->target.device, tb_problem_type(&shape->problem)))
            shapes->items[kept++] = *shape;
        else if (!lacking++)
            tb_problem_text(&shape->problem, text);
    }
    if (lacking == 1)
        tb_print(kept ? stderr : stdout, "%s: skipped, because %s lacks this precision\n", text,
                 s->target.device.name);
    else if (lacking)
        tb_print(kept ? stderr : stdout, "%s and %zu more: skipped, because %s lacks their precision\n", text,
                 lacking - 1, s->target.device.name);
    if (s->shard.is_automatic || s->shard.count > 1)
        fprintf(stderr, "Shard %" PRIu64 "/%" PRIu64 " has %zu of the %zu shapes\n", s->shard.index,
                s->shard.count, kept, shapes->count);
    if (!owned)
        printf("Shard %" PRIu64 " has no shape to tune\n", s->shard.index);
    shapes->count = kept;
}

static char *default_output(const tb_settings *s, const tb_shapes *shapes)
{
    if (s->is_mixed || !shapes->count)
        return tb_format("tuneblas_calls.json");
    const tb_problem *first = &shapes->items[0].problem;
    for (size_t i = 1; i < shapes->count; i++)
        if (shapes->items[i].problem.field[TB_PRECISION] != first->field[TB_PRECISION])
            return tb_format("tuneblas_%s_mixed.json", first->op->kernel_family);
    return tb_format("tuneblas_%s_%" PRIu64 ".json", first->op->kernel_family, first->field[TB_PRECISION]);
}

static void announce(tb_session *session, const tb_phase *phase)
{
    const tb_target *target = &session->settings.target;
    char text[TB_PROBLEM_TEXT_BYTES];
    if (phase->shape_count == 1)
        tb_problem_text(&phase->shapes[0].problem, text);
    else
        snprintf(text, sizeof text, "%zu shapes", phase->shape_count);
    tb_progress_note(session,
                     "Tuning %s on %s (platform %" PRIu64 ", device %" PRIu64 "), %zu builds at once", text,
                     target->device.name, target->platform_index, target->device_index,
                     tb_worker_pool_load_of(session->workers).builders);
}

/* Tells of the shapes that have no result, and fails if there is any. */
static clblas_status report_failures(const tb_session *session)
{
    char text[TB_PROBLEM_TEXT_BYTES];
    size_t count = 0;
    for (const tb_task *task = session->tasks; task < session->tasks + session->task_count; task++) {
        bool has_failed = task->best == TB_NO_TRIAL && (task->trial_count || task->is_exhausted);
        if ((!task->failure && !has_failed) || count++ >= MOST_FAILURES_SHOWN)
            continue;
        tb_print(stderr, "%s: %s: ", session->command, tb_problem_text(&task->problem, text));
        if (task->failure)
            tb_print(stderr, "%s\n", task->failure);
        else if (task->trial_count)
            tb_print(stderr, "all %zu candidates failed. The first:\n%s\n", task->trial_count,
                     task->trials[0].failure);
        else
            fputs("no enabled family has a config for it\n", stderr);
    }
    if (count)
        return tb_fail(CLBLAS_NO_KERNEL, "%zu shape%s could not be tuned", count, count == 1 ? "" : "s");
    if (session->trial_count == session->failure_count)
        return tb_fail(CLBLAS_NO_KERNEL, "the budget ended before any candidate was timed; raise --budget");
    return CLBLAS_SUCCESS;
}

static clblas_status tune(tb_session *session, const tb_phase *phase)
{
    tb_results trials = {0}, winners = {0};
    announce(session, phase);
    if (session->settings.configs)
        tb_session_time(session, phase, &trials);
    else
        tb_session_tune(session, phase, &trials, &winners);
    if (session->trial_count > session->failure_count) {
        tb_session_keep(session, &trials, &winners);
        tb_session_print_table(session, &trials);
        if (!winners.section_count && phase->checks_neighbours && !session->settings.no_save)
            puts("Nothing was stored.");
    }
    tb_results_close(&trials);
    tb_results_close(&winners);
    return tb_session_must_stop(session) ? CLBLAS_SUCCESS : report_failures(session);
}

int tb_tune_list(const char *command, const tb_settings *s)
{
    const char *config_path = s->configs ? s->configs : s->start;
    tb_config *configs = NULL;
    tb_shapes shapes = {0};
    tb_phase phase = {s->configs ? "timing" : "searching", .until = s->budget,
                      .equal_weight = s->equal_weight, .checks_neighbours = !s->configs};
    tb_session session = {0};
    snprintf(session.command, sizeof session.command, "%s", command);
    double start = tb_now();
    clblas_status status = read_shapes(s, &shapes);
    if (!status && config_path)
        status =
            tb_configs_read(config_path, s->is_mixed ? NULL : s->problem.op, &configs, &phase.config_count);
    char *output = default_output(s, &shapes);
    if (!status)
        status = tb_session_open(&session, command, s, output);
    session.start = start; /* a long list takes a while to read */
    if (!status)
        keep_own_shapes(&session.settings, &shapes);
    phase.configs = configs;
    phase.shapes = shapes.items;
    phase.shape_count = shapes.count;
    if (!status && shapes.count)
        status = tune(&session, &phase);
    int code = tb_session_close(&session, status);
    tb_shapes_close(&shapes);
    free(configs);
    free(output);
    return code;
}

int tb_tuner_main(const tb_op *op, int argc, char **argv)
{
    char command[TB_COMMAND_BYTES];
    tb_settings settings;
    tb_worker_serve_if_asked(argc, argv, op);
    snprintf(command, sizeof command, "tuner_%s", op->kernel_family);
    tb_settings_parse(&settings, op, command, argc, argv);
    return tb_tune_list(command, &settings);
}
