/* Evaluating a model: which config of its pool will be fastest on a problem. */
#ifndef TB_PREDICT_H
#define TB_PREDICT_H

#include "results/model.h"

/* A member of the pool that is legal for a problem. */
typedef struct {
    size_t member;
    double estimate_ms, predicted_ms; /* before the trees, and after those that it has been through */
    size_t trees_done;
    int32_t leaf_sum; /* starts at the member's price, which predicted_ms so includes */
    int16_t features[TB_MAX_FEATURES];
} tb_candidate;

void tb_cost_terms(const tb_device *device, const tb_problem *problem, const tb_plan *plan,
                   double terms[TB_COST_TERMS]);

/* Lists the pool's legal configs in order, with estimates but no predictions yet, and returns how many. */
size_t tb_model_candidates(const tb_model *model, const tb_device *device, const tb_problem *problem,
                           tb_candidate candidates[TB_MAX_POOL]);

/* The candidate that is predicted to be fastest, or NULL if there is none. Calling it again without that one
 * gives the next, and reuses the trees already evaluated. */
tb_candidate *tb_model_pick(const tb_model *model, tb_candidate *candidates, size_t count);

#endif
