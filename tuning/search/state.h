/* A search's state, shared by its strategies. */
#ifndef TB_SEARCH_STATE_H
#define TB_SEARCH_STATE_H

#include "base/hash_map.h"
#include "tuning/search/gp.h"
#include "tuning/search/search.h"

typedef struct {
    tb_point point;
    double cost; /* see tb_search_tell() */
} tb_sample;

typedef struct {
    tb_walk walk;
    uint64_t last_new_step; /* the walk's step at its last new point */
    bool is_dropped;
    tb_sample *samples;
    size_t sample_count;
    tb_gp_hyperparameters hyperparameters;
    tb_point *carried_over; /* guided: the most promising candidates of earlier rounds */
    size_t carried_count;
} tb_region_state;

struct tb_search {
    tb_space space;
    tb_strategy strategy;
    double divisor;
    tb_random random;
    tb_region_state *regions;
    tb_hash_map known; /* tb_search_key() -> index among its region's samples */
    size_t proposals;
    double best_cost;
};

uint64_t tb_search_key(const tb_search *search, const tb_point *point);

/* Allowed, and not yet known. */
bool tb_search_is_new(const tb_search *search, const tb_point *point);

/* Walks on to a region's next new point, for at most *steps steps, which it counts down. */
bool tb_search_draw(tb_search *search, size_t region, uint64_t *steps, tb_point *point);

tb_proposal tb_guided_ask(tb_search *search, tb_point *point);

#endif
