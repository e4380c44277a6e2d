/* Search strategies. The caller asks for points and tells their costs. Many points may be pending, and their
 * costs may come in any order. */
#ifndef TB_SEARCH_H
#define TB_SEARCH_H

#include "tuning/search/space.h"

/* Builds are the expensive part, so a guided search treats points that differ only in `in_plan` parameters as
 * one point, with the least of their costs. */
typedef enum { TB_GUIDED, TB_RANDOM, TB_FULL } tb_strategy;

typedef enum {
    TB_PROPOSED,
    TB_STILL_LOOKING, /* allowed points are rare: ask again */
    TB_EXHAUSTED
} tb_proposal;

typedef struct tb_search tb_search;

const char *tb_strategy_name(tb_strategy strategy);
bool tb_strategy_parse(const char *name, tb_strategy *strategy);

/* A random search ends after 1 / divisor of the space, but not before it has proposed a point. The space's
 * regions must outlive the search. */
tb_search *tb_search_open(const tb_space *space, tb_strategy strategy, uint64_t seed, double divisor);
void tb_search_close(tb_search *search);

/* Never gives a point twice, or one that it has been told of. */
tb_proposal tb_search_ask(tb_search *search, tb_point *point);

/* For any point, asked for or not. The cost is INFINITY for a failure, and NAN while it is being measured. */
void tb_search_tell(tb_search *search, const tb_point *point, double cost);

/* A guided search proposes no more points from this region. */
void tb_search_drop(tb_search *search, size_t region);

/* How much of a full or random search's points have been proposed, from 0 to 1. */
double tb_search_progress(const tb_search *search);

#endif
