#include "tuning/search/state.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Limits one call to a few hundredths of a second. */
enum { STEPS_PER_ASK = 1 << 18 };

static const char *const strategy_names[] = {"guided", "random", "full"};

const char *tb_strategy_name(tb_strategy strategy)
{
    return strategy_names[strategy];
}

bool tb_strategy_parse(const char *name, tb_strategy *strategy)
{
    for (size_t i = 0; i < TB_COUNT(strategy_names); i++)
        if (!strcmp(name, strategy_names[i])) {
            *strategy = (tb_strategy)i;
            return true;
        }
    return false;
}

tb_search *tb_search_open(const tb_space *space, tb_strategy strategy, uint64_t seed, double divisor)
{
    tb_search *search = tb_allocate(1, sizeof *search);
    *search = (tb_search){*space, strategy, strategy == TB_RANDOM ? fmax(divisor, 1) : 1, .random = {seed},
                          .best_cost = INFINITY};
    search->regions = tb_allocate(space->region_count, sizeof *search->regions);
    for (size_t i = 0; i < space->region_count; i++)
        tb_walk_init(&search->regions[i].walk, &space->regions[i], tb_random_next(&search->random));
    return search;
}

void tb_search_close(tb_search *search)
{
    if (!search)
        return;
    for (size_t i = 0; i < search->space.region_count; i++) {
        free(search->regions[i].samples);
        free(search->regions[i].carried_over);
    }
    free(search->regions);
    tb_hash_map_close(&search->known);
    free(search);
}

uint64_t tb_search_key(const tb_search *search, const tb_point *point)
{
    const tb_region *region = &search->space.regions[point->region];
    tb_point key = *point;
    for (size_t i = 0; i < region->param_count && search->strategy == TB_GUIDED; i++)
        if (region->params[i].in_plan)
            key.index[i] = 0;
    return tb_hash(&key, sizeof key, 0);
}

bool tb_search_is_new(const tb_search *search, const tb_point *point)
{
    return search->space.allows(point, search->space.context) &&
           !tb_hash_map_get(&search->known, tb_search_key(search, point), NULL);
}

bool tb_search_draw(tb_search *search, size_t region, uint64_t *steps, tb_point *point)
{
    tb_region_state *state = &search->regions[region];
    *point = (tb_point){.region = (uint8_t)region};
    while (*steps) {
        --*steps;
        if (tb_walk_step(&state->walk, point) && tb_search_is_new(search, point)) {
            state->last_new_step = state->walk.step;
            return true;
        }
    }
    return false;
}

void tb_search_tell(tb_search *search, const tb_point *point, double cost)
{
    tb_region_state *state = &search->regions[point->region];
    uint64_t key = tb_search_key(search, point);
    size_t index = state->sample_count;
    if (!tb_hash_map_get(&search->known, key, &index)) {
        tb_hash_map_put(&search->known, key, index);
        TB_APPEND(state->samples, state->sample_count)->cost = NAN;
    }
    tb_sample *sample = &state->samples[index];
    if (isnan(sample->cost) || cost < sample->cost)
        *sample = (tb_sample){*point, cost};
    search->best_cost = fmin(search->best_cost, cost);
}

void tb_search_drop(tb_search *search, size_t region)
{
    search->regions[region].is_dropped = true;
}

static uint64_t walk_length(const tb_search *search, const tb_walk *walk)
{
    uint64_t period = walk->mask + 1;
    return search->proposals ? (uint64_t)((double)period / search->divisor) : period;
}

/* Regions take turns, or the largest would crowd the others out of a short search. */
static tb_proposal ask_in_turn(tb_search *search, tb_point *point)
{
    tb_proposal answer = TB_EXHAUSTED;
    for (size_t i = 0; i < search->space.region_count; i++) {
        size_t region = (search->proposals + i) % search->space.region_count;
        const tb_walk *walk = &search->regions[region].walk;
        uint64_t length = walk_length(search, walk), steps = length > walk->step ? length - walk->step : 0;
        if (steps > STEPS_PER_ASK) {
            steps = STEPS_PER_ASK;
            answer = TB_STILL_LOOKING;
        }
        if (tb_search_draw(search, region, &steps, point))
            return TB_PROPOSED;
    }
    return answer;
}

tb_proposal tb_search_ask(tb_search *search, tb_point *point)
{
    tb_proposal answer =
        search->strategy == TB_GUIDED ? tb_guided_ask(search, point) : ask_in_turn(search, point);
    if (answer == TB_PROPOSED) {
        search->proposals++;
        tb_search_tell(search, point, NAN);
    }
    return answer;
}

double tb_search_progress(const tb_search *search)
{
    double least = 1;
    for (size_t i = 0; i < search->space.region_count; i++) {
        const tb_walk *walk = &search->regions[i].walk;
        least = fmin(least, (double)walk->step / (double)walk_length(search, walk));
    }
    return least;
}
