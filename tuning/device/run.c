/* A run from start to end. A subject with a model is tuned alone. The others are searched together, which
 * keeps the builders busy. */
#include "tuning/device/run.h"

#include "base/hash.h"
#include "base/options.h"
#include "base/text.h"
#include "results/range.h"
#include "select/select.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>

enum { BUILDS_FOR_A_SHAPE = 5, MOST_SEARCHED_SHAPES = 48 };

/* Parts of the budget: when the tuning ends, when the race against peers is given up, and the most for
 * checking the families. */
static const double TUNING_END = 0.98, PEERS_END = 1.06, CHECK_PART = 0.35;

/* However small its weight, a search needs a few rounds of builds, unless that takes most of the time. */
static const double LEAST_ROUNDS = 12, MOST_FOR_ROUNDS = 0.4;

/* The part of a subject's time that is left for judging its results. */
static const double JUDGING_MODEL = 0.055, JUDGING_SEARCH = 0.22;

/* A shape with only one config to try has no result. After a checkpoint there are only the results. */
static double searched_shapes(const tb_device_run *run, const tb_subject *subject, const tb_results *learned)
{
    const tb_session *session = &run->session;
    double results = 0, tasks = 0;
    for (size_t i = 0; i < learned->section_count; i++)
        results += tb_subject_has(subject, &learned->sections[i].problem);
    for (const tb_task *task = session->tasks; task < session->tasks + session->task_count; task++)
        tasks += tb_subject_has(subject, &task->problem) && tb_task_is_searched(task, &session->settings);
    return fmax(results, tasks);
}

/* Keeps a winner to the shapes that a built-in result would serve. False when out of memory. */
static bool limit_range(tb_section *section)
{
    const tb_op *op = section->problem.op;
    tb_range range = tb_range_of(&section->problem);
    for (size_t i = 0; i < op->field_count; i++) {
        if (op->fields[i].role == TB_FIELD_SIZE) {
            range.least[i] -= range.least[i] / 2;
            range.most[i] *= 2;
        } else if (op->fields[i].role == TB_FIELD_VARIANT && !(op->cpu_default_fields >> i & 1)) {
            range.least[i] = 0;
            range.most[i] = op->fields[i].max;
        }
    }
    return !tb_defaults_adapt(&section->device, op) || tb_section_set_range(section, &range);
}

static void search(tb_device_run *run, tb_subject *const *subjects, size_t count, double until,
                   tb_results *learned)
{
    double builds = (until - tb_run_after(run, 0, until)) * tb_run_build_rate(run), weight = 0;
    for (size_t i = 0; i < count; i++)
        weight += tb_subject_weight(subjects[i]);
    tb_shape_list shapes = {0};
    for (size_t i = 0; i < count; i++) {
        double wanted = builds * tb_subject_weight(subjects[i]) / weight / BUILDS_FOR_A_SHAPE;
        tb_subject_representatives(run, subjects[i], 0, (size_t)fmin(fmax(wanted, 1), MOST_SEARCHED_SHAPES),
                                   &shapes);
    }
    tb_run_phase(run, TB_FIND_WINNERS, (tb_phase){"searching", shapes.items, shapes.count, .until = until},
                 learned);
    for (size_t i = 0; i < count; i++)
        subjects[i]->shape_count = (size_t)tb_run_decide(run, searched_shapes(run, subjects[i], learned));
    for (size_t i = 0; i < learned->section_count; i++)
        if (!limit_range(&learned->sections[i]) && !run->session.fatal_error)
            run->session.fatal_error = tb_format("out of memory");
    free(shapes.items);
}

/* Families of different operations share names, so a subject with failed ones is tuned alone. */
static void disable_failed(const tb_subject *subject, const char *disabled)
{
    char list[TB_OPTION_BYTES] = "";
    tb_append(list, sizeof list, "%s", disabled);
    for (size_t i = 0; i < subject->failed_count; i++)
        tb_append(list, sizeof list, "%s%s", list[0] ? "," : "", subject->failed[i].family->name);
    clblas_set_option("TUNEBLAS_DISABLE", list);
}

static void tune_together(tb_device_run *run, tb_subject *const *subjects, size_t count, double until)
{
    char disabled[TB_OPTION_BYTES];
    tb_results learned = {0};
    tb_option_text(TB_OPTION_DISABLE, disabled);
    disable_failed(subjects[0], disabled);
    if (subjects[0]->gets_model)
        tb_run_train(run, subjects[0], tb_run_after(run, 1 - JUDGING_MODEL, until), &learned);
    else
        search(run, subjects, count, tb_run_after(run, 1 - JUDGING_SEARCH, until), &learned);
    if (!tb_session_must_stop(&run->session))
        tb_run_judge(run, subjects, count, &learned, until);
    clblas_set_option("TUNEBLAS_DISABLE", disabled);
    tb_results_close(&learned);
}

static void tune_by_weight(tb_device_run *run, tb_subject *const *subjects, size_t count, double *weight_left,
                           double until)
{
    double weight = 0, left = until - tb_session_elapsed(&run->session);
    for (size_t i = 0; i < count; i++)
        weight += tb_subject_weight(subjects[i]);
    double rounds = LEAST_ROUNDS * tb_worker_pool_load_of(run->session.workers).build_seconds;
    double part = fmax(weight / *weight_left, fmin(rounds / left, MOST_FOR_ROUNDS));
    *weight_left -= weight;
    if (count > 0 && !tb_session_must_stop(&run->session))
        tune_together(run, subjects, count, tb_run_after(run, part, until));
}

/* The searches come first, because they may end early, and a model can use any time. */
static void tune_all(tb_device_run *run, double until)
{
    tb_subject **shared = (tb_subject **)tb_allocate(run->subject_count, sizeof *shared);
    size_t shared_count = 0;
    double weight_left = 0;
    for (tb_subject *s = run->subjects; s < run->subjects + run->subject_count; s++) {
        weight_left += tb_subject_weight(s);
        s->state = s->is_planned && !s->op->spread->weight ? TB_NOTHING_TO_TUNE : TB_NOT_REACHED;
        if (tb_subject_weight(s) > 0 && !s->gets_model && !s->failed_count)
            shared[shared_count++] = s;
    }
    tune_by_weight(run, shared, shared_count, &weight_left, until);
    for (tb_subject *s = run->subjects; s < run->subjects + run->subject_count; s++)
        if (tb_subject_weight(s) > 0 && (s->gets_model || s->failed_count))
            tune_by_weight(run, &s, 1, &weight_left, until);
    free((void *)shared);
}

static void tune(tb_device_run *run, const tb_device_scope *scope)
{
    tb_session *session = &run->session;
    double budget = session->settings.budget, until = TUNING_END * budget;
    tb_progress_note(session, "Tuning %s for %.0f s, %zu builds at once", tb_run_device(run)->name, budget,
                     tb_worker_pool_load_of(session->workers).builders);
    tb_run_plan(run, scope, until);
    tb_run_check_families(run, tb_run_after(run, CHECK_PART, until));
    tune_all(run, until);
    if (tb_session_must_stop(session))
        return;
    if (run->kept.section_count > 0)
        tb_session_keep(session, &run->kept, &run->kept);
    tb_progress_show(session, "racing against peers", 0);
    tb_peer_request request = {&session->settings.target, run->subjects[0].type, run->subjects[0].limits,
                               session->is_written ? session->output : NULL};
    tb_race_peers(&request, session->start + PEERS_END * budget, &run->peers);
    tb_progress_clear(session);
    tb_run_print_verdict(run);
    if (session->is_complete || !tb_session_must_stop(session))
        tb_run_remove_checkpoints(run);
}

int tb_tune_device(const char *command, const tb_settings *settings, const tb_device_scope *scope)
{
    tb_device_run run = {0};
    tb_settings own = *settings;
    own.scope_key = tb_hash(scope->types, scope->type_count * sizeof *scope->types, scope->ops);
    clblas_status status = tb_session_open(&run.session, command, &own, "tuneblas_device.json");
    if (!status)
        tb_run_list_subjects(&run, scope);
    if (!status && run.subject_count == 0)
        tb_print(stdout, "Skipped, because %s lacks these precisions\n", tb_run_device(&run)->name);
    else if (!status)
        tune(&run, scope);
    int code = tb_session_close(&run.session, status);
    for (size_t i = 0; i < run.subject_count; i++)
        for (size_t j = 0; j < run.subjects[i].failed_count; j++)
            free(run.subjects[i].failed[j].why);
    free(run.subjects);
    tb_results_close(&run.kept);
    return code;
}
