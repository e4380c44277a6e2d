/* A problem has several entries: the fastest config, then the fastest that needs less scratch, and so on. Two
 * sections are compared first without a scratch limit, and then repeatedly with a limit just below what the
 * last winner needs. */
#include "tuning/merge/merge.h"

#include "base/hash_map.h"
#include "base/sizes.h"
#include "results/format.h"
#include "results/range.h"
#include "tuning/cli/cli.h"
#include "tuning/util/config_hash.h"
#include "tuning/util/memory.h"

#include <math.h>

typedef struct {
    const tb_merge_timer *timer;
    tb_results *merged;
    tb_merge_counts *counts;
    tb_hash_map index_of; /* device and problem -> the index in `merged` of the entry that counts */
} merger;

typedef struct {
    const tb_merge_timer *timer;
    const tb_problem *problem;
    const tb_result *entries[2];
} conflict;

static const char *const side_names[] = {"first", "second"};

static const tb_result *best_within(const tb_section *section, size_t scratch_limit)
{
    const tb_result *best = NULL;
    for (const tb_result *r = section->results; r < section->results + section->result_count; r++)
        if (tb_result_is_usable(r) && r->scratch_bytes <= scratch_limit &&
            (!best || r->time_ms < best->time_ms))
            best = r;
    return best;
}

typedef enum { FIRST_SUFFICES, SECOND_ADDS, CONFLICT } relation;

static relation compare(const tb_section *const sections[2], const tb_result *entries[2])
{
    for (size_t limit = SIZE_MAX;; limit = entries[0]->scratch_bytes - 1) {
        entries[0] = best_within(sections[0], limit);
        entries[1] = best_within(sections[1], limit);
        if (!entries[0] || !entries[1])
            return entries[1] ? SECOND_ADDS : FIRST_SUFFICES;
        if (!tb_config_equal(&entries[0]->config, &entries[1]->config))
            return CONFLICT;
        if (entries[0]->scratch_bytes == 0)
            return FIRST_SUFFICES;
    }
}

static void print_conflict(FILE *log, const char *label, const tb_section *section,
                           const tb_result *const entries[2])
{
    char device[TB_NAME_BYTES], text[TB_PROBLEM_TEXT_BYTES];
    tb_print(log, "%s: %s on %s\n", label, tb_problem_text(&section->problem, text),
             tb_device_key(&section->device, device));
    for (int side = 0; side < 2; side++)
        tb_print(log, "  %-7s %s %s\n", side_names[side], entries[side]->config.family->name,
                 tb_config_text(&entries[side]->config, text));
}

static void print_timing(FILE *log, const tb_paired_timing *c)
{
    if (isinf(c->ms[c->winner]))
        fputs("  both are illegal, wrong or fail here\n", log);
    else if (isinf(c->ms[!c->winner]))
        fprintf(log, "  the %s wins: the %s is illegal, wrong or fails here\n", side_names[c->winner],
                side_names[!c->winner]);
    else
        fprintf(log, "  the %s %s: %d to %d in %d rounds, %.4g ms against %.4g ms\n", side_names[c->winner],
                c->is_tie ? "stays after a tie" : "wins", c->wins[c->winner], c->wins[!c->winner], c->rounds,
                c->ms[c->winner], c->ms[!c->winner]);
    fflush(log);
}

static double measure_side(int side, void *context)
{
    const conflict *p = context;
    return p->timer->measure(p->problem, &p->entries[side]->config, p->timer->context);
}

/* Returns the winner under one scratch limit, and its time, which is INFINITY if it failed too. */
static const tb_result *resolve_at_limit(conflict *p, const tb_section *section, double *ms)
{
    if (!p->entries[0] || !p->entries[1] || tb_config_equal(&p->entries[0]->config, &p->entries[1]->config)) {
        *ms = measure_side(!p->entries[0], p);
        return p->entries[!p->entries[0]];
    }
    tb_paired_timing timing;
    print_conflict(p->timer->log, "conflict", section, p->entries);
    tb_time_in_pairs(measure_side, p, &timing);
    print_timing(p->timer->log, &timing);
    *ms = timing.ms[timing.winner];
    return p->entries[timing.winner];
}

static bool keep_stale_and_unknown(tb_section *kept, const tb_section *other)
{
    bool done = true;
    for (const tb_result *r = other->results; r < other->results + other->result_count && done; r++) {
        bool is_new = !r->config.family;
        for (size_t i = 0; i < kept->result_count && is_new; i++)
            is_new = !json_equal(kept->results[i].extra, r->extra);
        done = !is_new || tb_section_add_copy(kept, r);
    }
    if (other->extra && !kept->extra)
        kept->extra = json_object();
    return done && (!other->extra || json_object_update_missing(kept->extra, other->extra) == 0);
}

/* Its scratch and revision are those of today's plan. */
static bool add_winner(tb_section *retimed, const tb_result *winner, double ms)
{
    tb_result *entry = tb_section_add(retimed, &winner->config, ms);
    return entry && (!winner->extra || (entry->extra = json_copy(winner->extra)));
}

/* The new section has a newer stamp than both inputs, so selection prefers it even if they are loaded too. */
static bool time_sections(const tb_merge_timer *timer, const tb_device *device,
                          const tb_section *const sections[2], tb_section *retimed)
{
    *retimed = (tb_section){.device = *device, .problem = sections[0]->problem};
    tb_stamp_now(&retimed->stamp);
    conflict p = {.timer = timer, .problem = &retimed->problem};
    for (size_t limit = SIZE_MAX;;) {
        p.entries[0] = best_within(sections[0], limit);
        p.entries[1] = best_within(sections[1], limit);
        if (!p.entries[0] && !p.entries[1])
            return true;
        double ms;
        const tb_result *winner = resolve_at_limit(&p, retimed, &ms);
        if (isfinite(ms) && !add_winner(retimed, winner, ms))
            return false;
        if (winner->scratch_bytes == 0)
            return true;
        limit = winner->scratch_bytes - 1;
    }
}

static bool replace_by_timing(merger *m, const tb_device *device, tb_section *kept, const tb_section *other)
{
    const tb_section *const sections[2] = {kept, other};
    tb_section retimed;
    bool done = time_sections(m->timer, device, sections, &retimed);
    if (done && retimed.result_count > 0) {
        done = keep_stale_and_unknown(&retimed, kept);
        tb_section old = *kept;
        *kept = retimed;
        retimed = old;
    }
    tb_section_close(&retimed);
    return done && keep_stale_and_unknown(kept, other);
}

static bool replace_by_copy(merger *m, size_t index, const tb_section *section)
{
    if (!tb_results_add_copy(m->merged, section))
        return false;
    tb_section *kept = &m->merged->sections[index], old = *kept;
    *kept = m->merged->sections[--m->merged->section_count];
    bool done = keep_stale_and_unknown(kept, &old);
    tb_section_close(&old);
    return done;
}

static bool resolve_entries(merger *m, size_t index, const tb_section *other)
{
    tb_section *kept = &m->merged->sections[index];
    const tb_result *entries[2];
    relation r = compare((const tb_section *const[]){kept, other}, entries);
    if (r != CONFLICT) {
        m->counts->agreed++;
        const tb_result *ours = tb_section_best(kept), *theirs = tb_section_best(other);
        bool is_better = r == SECOND_ADDS || (ours && theirs && theirs->revision > ours->revision);
        return is_better ? replace_by_copy(m, index, other) : keep_stale_and_unknown(kept, other);
    }
    const tb_device *device = m->timer->find_device(&kept->device, m->timer->context);
    if (device) {
        m->counts->timed++;
        return replace_by_timing(m, device, kept, other);
    }
    print_conflict(m->timer->log, "conflict on an absent device", kept, entries);
    if (m->timer->preferred < 0) {
        m->counts->unresolved++;
        return true;
    }
    m->counts->preferred++;
    fprintf(m->timer->log, "  the %s is preferred\n", side_names[m->timer->preferred]);
    return m->timer->preferred ? replace_by_copy(m, index, other) : keep_stale_and_unknown(kept, other);
}

static bool has_winner(const tb_section *section, const tb_config *winner)
{
    const tb_result *best = tb_section_best(section);
    return best && tb_config_equal(&best->config, winner);
}

/* Whether `wide` serves every problem that `narrow` does. An entry without a range has no limit. */
static bool serves_all_of(const tb_section *wide, const tb_section *narrow)
{
    tb_range outer, inner;
    if (!tb_section_range(wide, &outer))
        return true;
    bool holds = tb_section_range(narrow, &inner);
    for (size_t i = 0; i < wide->problem.op->field_count && holds; i++)
        holds = outer.least[i] <= inner.least[i] && inner.most[i] <= outer.most[i];
    return holds;
}

/* An entry's range was measured for its winner, so it stays with that config. If both entries have the same
 * winner, the wider range stays. The merged entry counts the trials of the longer search. */
static bool resolve(merger *m, size_t index, const tb_section *other)
{
    const tb_section *kept = &m->merged->sections[index];
    tb_config own_winner = tb_section_best(kept) ? tb_section_best(kept)->config : (tb_config){0};
    const tb_section *widest = has_winner(other, &own_winner) && serves_all_of(other, kept) ? other : kept;
    json_t *own_range = json_incref(json_object_get(widest->extra, TB_RANGE_KEY));
    size_t trials = tb_max(tb_section_trials(kept), tb_section_trials(other));
    bool done = resolve_entries(m, index, other);
    tb_section *merged = &m->merged->sections[index];
    json_t *range = has_winner(merged, &own_winner) ? own_range : json_object_get(other->extra, TB_RANGE_KEY);
    if (range)
        done = done && tb_extra_set(&merged->extra, TB_RANGE_KEY, json_incref(range));
    else
        json_object_del(merged->extra, TB_RANGE_KEY);
    json_decref(own_range);
    return done && (trials <= tb_section_trials(merged) || tb_section_set_trials(merged, trials));
}

/* Stale and imported sections cannot be timed: they are kept as they are, once. */
static uint64_t content_key(const tb_section *section)
{
    uint64_t key = 0;
    for (size_t i = 0; i <= section->result_count; i++) {
        char *text =
            json_dumps(i ? section->results[i - 1].extra : section->extra, JSON_COMPACT | JSON_SORT_KEYS);
        key = tb_hash_text(text ? text : "", key);
        free(text);
    }
    return key;
}

static bool add_section(merger *m, const tb_section *section)
{
    bool is_tuned = section->kind == TB_SECTION_TUNED;
    uint64_t key = is_tuned ? tb_hash_section(section) : content_key(section);
    size_t index;
    bool is_known = tb_hash_map_get(&m->index_of, key, &index);
    if (is_known && !is_tuned) {
        m->counts->agreed++;
        return true;
    }
    if (is_known)
        return resolve(m, index, section);
    m->counts->entries++;
    tb_hash_map_put(&m->index_of, key, m->merged->section_count);
    return tb_results_add_copy(m->merged, section) != NULL;
}

/* Of two models for one kind of problem, selection takes the newer. */
static clblas_status add_model(merger *m, const tb_model_section *model)
{
    for (size_t i = 0; i < m->merged->model_count; i++)
        if (json_equal(m->merged->models[i].json, model->json))
            return CLBLAS_SUCCESS;
    m->counts->entries++;
    return tb_results_add_model(m->merged, model);
}

static clblas_status add_side(merger *m, const tb_results *side)
{
    m->merged->is_newer |= side->is_newer;
    if (side->extra && !m->merged->extra)
        m->merged->extra = json_object();
    if (side->extra && json_object_update_missing(m->merged->extra, side->extra))
        return tb_out_of_memory();
    for (size_t i = 0; i < side->section_count; i++)
        if (side->sections[i].kind != TB_SECTION_SURVEYED && !add_section(m, &side->sections[i]))
            return tb_out_of_memory();
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < side->model_count && !status; i++)
        status = add_model(m, &side->models[i]);
    return status;
}

clblas_status tb_merge(const tb_results sides[2], const tb_merge_timer *timer, tb_results *merged,
                       tb_merge_counts *counts)
{
    merger m = {timer, merged, counts, {0}};
    *counts = (tb_merge_counts){0};
    clblas_status status = add_side(&m, &sides[0]);
    if (!status)
        status = add_side(&m, &sides[1]);
    tb_hash_map_close(&m.index_of);
    return status;
}
