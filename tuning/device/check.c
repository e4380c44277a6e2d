/* Before anything is tuned, each family's default config must give right answers on the device. */
#include "tuning/device/run.h"

#include "base/options.h"
#include "tuning/util/config_hash.h"
#include "tuning/util/memory.h"

#include <stdlib.h>

enum { DRAWS = 100 };

typedef struct {
    tb_check *items;
    size_t count;
} check_list;

static uint64_t key_of(const tb_check *check)
{
    const tb_problem *problem = &check->problem;
    return tb_hash_config(&check->config,
                          tb_hash(problem->field, sizeof problem->field, tb_hash_text(problem->op->name, 0)));
}

void tb_run_check(tb_device_run *run, tb_check *checks, size_t count, double until)
{
    check_list open = {0};
    size_t *places = tb_allocate(count + 1, sizeof *places);
    tb_journal_entry entry;
    for (size_t i = 0; i < count; i++) {
        if (tb_run_recall(run, key_of(&checks[i]), &entry)) {
            checks[i].verdict = (tb_verdict)entry.ms;
            checks[i].has_passed = !entry.failure;
            checks[i].failure = entry.failure ? tb_format("%s", entry.failure) : NULL;
        } else {
            places[open.count] = i;
            *TB_APPEND(open.items, open.count) = checks[i];
        }
    }
    if (open.count > 0 && !tb_run_recall(run, tb_hash(&until, sizeof until, 0), &entry))
        tb_session_check(&run->session, open.items, open.count, until);
    for (size_t i = 0; i < open.count; i++) {
        const tb_check *check = &open.items[i];
        checks[places[i]] = *check;
        if (check->has_passed || check->failure)
            tb_run_record(run, key_of(check), check->verdict, check->failure);
    }
    /* Those that the time ran out for stay unchecked in a resumed run too. */
    if (!tb_session_must_stop(&run->session))
        tb_run_record(run, tb_hash(&until, sizeof until, 0), 0, NULL);
    free(places);
    free(open.items);
}

/* The family's default for the first shape that it recommends itself for, or else for any that it serves. */
static tb_check check_for(const tb_device *device, const tb_family *family, const tb_shape_list *shapes)
{
    tb_check check = {0};
    for (const tb_shape *shape = shapes->items; shape < shapes->items + shapes->count; shape++) {
        tb_config config;
        bool is_recommended = tb_family_default(family, device, &shape->problem, &config);
        if (!config.family || tb_family_why_slow(family, device, &shape->problem))
            continue;
        if (is_recommended || !check.config.family)
            check = (tb_check){shape->problem, .config = config};
        if (is_recommended)
            break;
    }
    return check;
}

/* A sequence has no kernels but those of other families. */
static void list_checks(const tb_device_run *run, const tb_subject *subject, check_list *list)
{
    tb_shape_list shapes = {0};
    tb_subject_draw(run, subject, TB_FOR_CHECKS, 0, DRAWS, &shapes);
    for (size_t i = 0; i < subject->op->family_count; i++) {
        const tb_family *family = subject->op->families[i];
        tb_check check = check_for(tb_run_device(run), family, &shapes);
        if (check.config.family && !family->sequence && !tb_option_disables(family->name))
            *TB_APPEND(list->items, list->count) = check;
    }
    free(shapes.items);
}

size_t tb_subject_family_count(const tb_device_run *run, const tb_subject *subject)
{
    check_list list = {0};
    list_checks(run, subject, &list);
    free(list.items);
    return list.count;
}

/* A launch that the driver refuses says nothing of the family's answers, or of its smaller configs. */
static void take_check(tb_device_run *run, tb_check *check)
{
    bool has_failed =
        check->failure && check->verdict != TB_NO_OPERANDS && check->verdict != TB_LAUNCH_FAILED;
    run->families_passed += check->has_passed;
    run->families_unchecked += !check->has_passed && !has_failed;
    for (tb_subject *subject = run->subjects; subject < run->subjects + run->subject_count; subject++)
        if (has_failed && tb_subject_has(subject, &check->problem))
            subject->failed[subject->failed_count++] =
                (tb_failed_family){check->config.family, tb_format("%s", check->failure)};
    free(check->failure);
}

void tb_run_check_families(tb_device_run *run, double until)
{
    check_list list = {0};
    for (size_t i = 0; i < run->subject_count; i++)
        if (run->subjects[i].is_planned)
            list_checks(run, &run->subjects[i], &list);
    tb_run_check(run, list.items, list.count, until);
    for (size_t i = 0; i < list.count; i++)
        take_check(run, &list.items[i]);
    free(list.items);
}
