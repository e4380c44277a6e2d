/* Guided search, by Bayesian optimisation. Each region has a Gaussian process of speed relative to the best
 * so far, a scale on which all slow points look alike and cannot dominate the fit. The proposal is the
 * candidate, of any region, with the largest expected improvement. Spaces are too large to score whole, so
 * the candidates are the best points' neighbours, fresh random points, and the best candidates of earlier
 * rounds. */
#include "tuning/search/state.h"

#include "base/array.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    INITIAL_SAMPLES = 10,
    MOST_PENDING = 32,
    BEST_POINTS_VARIED = 4,
    MUTANTS_PER_POINT = 48,
    MUTATION_TRIES = 600,
    FRESH_POINTS = 128,
    FRESH_STEPS = 1 << 15,
    MOST_CARRIED_OVER = 128
};

typedef struct {
    tb_point point;
    double score;
} candidate;

typedef struct {
    tb_search *search;
    tb_region_state *state;
    const tb_region *region;
    tb_gp *gp;
    candidate *candidates;
    size_t candidate_count;
    tb_hash_map considered;
} acquisition;

static int by_cost(const void *a, const void *b)
{
    const tb_sample *x = a, *y = b;
    return x->cost != y->cost ? TB_ORDER(x->cost, y->cost) : memcmp(&x->point, &y->point, sizeof x->point);
}

static int by_score(const void *a, const void *b)
{
    const candidate *x = a, *y = b;
    return x->score != y->score ? TB_ORDER(y->score, x->score)
                                : memcmp(&x->point, &y->point, sizeof x->point);
}

/* Gives the model the samples, best first. If there are too many, half of its room goes to the best and half
 * to a random draw.
 */
static void choose_samples(const acquisition *c)
{
    const size_t room = TB_GP_MOST_POINTS - MOST_PENDING;
    const tb_region_state *state = c->state;
    tb_sample *measured = tb_allocate(state->sample_count, sizeof *measured);
    size_t count = 0;
    for (size_t i = 0; i < state->sample_count; i++)
        if (!isnan(state->samples[i].cost))
            measured[count++] = state->samples[i];
    qsort(measured, count, sizeof *measured, by_cost);
    tb_gp *gp = c->gp;
    gp->region = c->region;
    gp->measured = gp->count = count < room ? count : room;
    for (size_t i = 0; i < gp->measured; i++) {
        size_t pick = count > room && i >= room / 2 ? i + tb_random_below(&c->search->random, count - i) : i;
        gp->points[i] = measured[pick].point;
        gp->values[i] = isinf(measured[pick].cost) ? 0 : c->search->best_cost / measured[pick].cost;
        measured[pick] = measured[i];
    }
    free(measured);
    for (size_t i = state->sample_count; i-- > 0 && gp->count < TB_GP_MOST_POINTS;)
        if (isnan(state->samples[i].cost))
            gp->points[gp->count++] = state->samples[i].point;
}

static bool consider(acquisition *c, const tb_point *point)
{
    if (!tb_search_is_new(c->search, point))
        return false;
    uint64_t key = tb_search_key(c->search, point);
    if (tb_hash_map_get(&c->considered, key, NULL))
        return false;
    tb_hash_map_put(&c->considered, key, 0);
    *TB_APPEND(c->candidates, c->candidate_count) =
        (candidate){*point, tb_gp_expected_improvement(c->gp, point, 1)};
    return true;
}

static void consider_neighbours(acquisition *c, const tb_point *leader)
{
    for (size_t i = 0; i < c->region->param_count; i++) {
        tb_point point = *leader;
        for (point.index[i] = 0; point.index[i] < c->region->params[i].value_count; point.index[i]++)
            consider(c, &point);
    }
}

/* Constraints tie parameters together, so that many near points are reached only by changing several. */
static void consider_mutants(acquisition *c, const tb_point *leader)
{
    tb_random *random = &c->search->random;
    for (int tries = 0, found = 0; tries < MUTATION_TRIES && found < MUTANTS_PER_POINT; tries++) {
        tb_point point = *leader;
        for (int changes = 2 + tries % 3; changes > 0; changes--) {
            size_t i = tb_random_below(random, c->region->param_count);
            if (!c->region->params[i].in_plan)
                point.index[i] = (uint8_t)tb_random_below(random, c->region->params[i].value_count);
        }
        found += consider(c, &point);
    }
}

/* A new program is first tried with the `in_plan` values of its region's best point. */
static void adopt_plan(const tb_search *search, const tb_point *leader, tb_point *point)
{
    const tb_region *region = &search->space.regions[point->region];
    tb_point adopted = *point;
    for (size_t i = 0; i < region->param_count; i++)
        if (region->params[i].in_plan)
            adopted.index[i] = leader->index[i];
    if (search->space.allows(&adopted, search->space.context))
        *point = adopted;
}

static void consider_fresh_points(acquisition *c, size_t region)
{
    uint64_t period = c->state->walk.mask + 1, steps = period < FRESH_STEPS ? period : FRESH_STEPS;
    tb_point point;
    for (int i = 0; i < FRESH_POINTS && tb_search_draw(c->search, region, &steps, &point); i++) {
        adopt_plan(c->search, &c->gp->points[0], &point);
        consider(c, &point);
    }
}

/* The region's best candidate. Its score is -INFINITY if there is none. */
static candidate best_candidate(tb_search *search, size_t region, tb_gp *gp)
{
    tb_region_state *state = &search->regions[region];
    acquisition c = {search, state, &search->space.regions[region], .gp = gp};
    candidate winner = {.score = -INFINITY};
    choose_samples(&c);
    if (!gp->measured)
        return winner;
    tb_gp_fit(gp, &state->hyperparameters, &search->random);
    for (size_t i = 0; i < BEST_POINTS_VARIED && i < gp->measured && c.region->param_count; i++) {
        consider_neighbours(&c, &gp->points[i]);
        consider_mutants(&c, &gp->points[i]);
    }
    for (size_t i = 0; i < state->carried_count; i++)
        consider(&c, &state->carried_over[i]);
    consider_fresh_points(&c, region);
    if (c.candidate_count) {
        qsort(c.candidates, c.candidate_count, sizeof *c.candidates, by_score);
        winner = c.candidates[0];
    }
    if (!state->carried_over)
        state->carried_over = tb_allocate(MOST_CARRIED_OVER, sizeof *state->carried_over);
    state->carried_count = c.candidate_count < MOST_CARRIED_OVER ? c.candidate_count : MOST_CARRIED_OVER;
    for (size_t i = 0; i < state->carried_count; i++)
        state->carried_over[i] = c.candidates[i].point;
    free(c.candidates);
    tb_hash_map_close(&c.considered);
    return winner;
}

static bool is_exhausted(const tb_region_state *state)
{
    return state->is_dropped || state->walk.step - state->last_new_step > state->walk.mask;
}

static const tb_sample *best_sample(const tb_region_state *state)
{
    const tb_sample *leader = NULL;
    for (size_t i = 0; i < state->sample_count; i++)
        if (state->samples[i].cost < (leader ? leader->cost : INFINITY))
            leader = &state->samples[i];
    return leader;
}

/* The initial design: a random point from a region that is below its quota of samples. A region whose best
 * point is slow has a smaller quota, which grows as the search goes on. */
static bool draw_initial_sample(tb_search *search, double samples, tb_point *point)
{
    for (size_t i = 0; i < search->space.region_count; i++) {
        size_t region = (search->proposals + i) % search->space.region_count;
        const tb_region_state *state = &search->regions[region];
        const tb_sample *leader = best_sample(state);
        double speed = leader ? search->best_cost / leader->cost : 1;
        double quota = floor(fmin(samples, speed * speed * (1.5 * samples + (double)search->proposals / 2)));
        uint64_t steps = FRESH_STEPS;
        if ((double)state->sample_count >= quota || is_exhausted(state) ||
            !tb_search_draw(search, region, &steps, point))
            continue;
        if (leader)
            adopt_plan(search, &leader->point, point);
        return true;
    }
    return false;
}

tb_proposal tb_guided_ask(tb_search *search, tb_point *point)
{
    if (draw_initial_sample(search, INITIAL_SAMPLES, point))
        return TB_PROPOSED;
    tb_gp *gp = tb_allocate(1, sizeof *gp);
    candidate best = {.score = -INFINITY};
    bool all_exhausted = true;
    for (size_t i = 0; i < search->space.region_count; i++) {
        if (is_exhausted(&search->regions[i]))
            continue;
        candidate winner = best_candidate(search, i, gp);
        best = winner.score > best.score ? winner : best;
        all_exhausted = false;
    }
    tb_gp_close(gp);
    free(gp);
    *point = best.point;
    if (best.score > -INFINITY || draw_initial_sample(search, INFINITY, point))
        return TB_PROPOSED;
    return all_exhausted ? TB_EXHAUSTED : TB_STILL_LOOKING;
}
