/* A learned model: it ranks a pool of configs for any problem of one kind.
 *
 *     log2(time) = log2(estimate) + the sum of one leaf from each tree
 *
 * The estimate is linear in a config's waves, main-loop steps and bytes, and so extrapolates far beyond the
 * shapes that were measured. Gradient-boosted trees correct it. This is the model as a result file describes
 * it; select/model/ evaluates it. */
#ifndef TB_MODEL_H
#define TB_MODEL_H

#include "core/family.h"

enum {
    TB_MAX_POOL = 48,
    TB_MAX_PRICE_PERCENT = 100,
    TB_MAX_FEATURES = 128,
    TB_FEATURE_NAME_BYTES = 48,
    TB_COST_TERMS = 17,
    TB_COST_OF_LAUNCH = TB_COST_TERMS - 1, /* the host's time to launch, which overlaps the device's time */
    TB_MAX_TREES = 4096,
    TB_MAX_TREE_NODES = 255,
    TB_LEAF_UNIT = 16384 /* a leaf of this size doubles the time */
};

typedef struct {
    tb_config config;
    float cost[TB_COST_TERMS]; /* milliseconds for a unit of each term */
    /* Its program is one more to build, so it is chosen only if it is faster than others by this much. */
    int price_percent;
} tb_pool_member;

static inline double tb_price_factor(int price_percent)
{
    return 1 + price_percent / 100.0;
}

/* Feature 0 always has the lowest value. A leaf tests it and has itself as its left child, so a walk can take
 * a fixed number of steps. */
typedef struct {
    int16_t value; /* a leaf's output, or a threshold: a greater feature leads to node left + 1 */
    uint8_t feature, left;
} tb_node;

typedef struct {
    uint32_t first_node, depth;
} tb_tree;

typedef struct {
    tb_problem kind; /* any problem with the operation and type that it serves */
    tb_pool_member pool[TB_MAX_POOL];
    size_t pool_count;
    char feature_names[TB_MAX_FEATURES][TB_FEATURE_NAME_BYTES];
    uint8_t sources[TB_MAX_FEATURES];                      /* see model_features.h */
    int16_t config_features[TB_MAX_POOL][TB_MAX_FEATURES]; /* the features that depend on the config alone */
    size_t feature_count;
    tb_node *nodes;
    tb_tree *trees;
    size_t node_count, tree_count;
} tb_model;

/* Build a model in this order: pool, features, forest. NULL when out of memory. */
tb_model *tb_model_new(const tb_problem *kind);
void tb_model_free(tb_model *model);

/* False if this version has no such feature, or the model has no room. */
bool tb_model_add_feature(tb_model *model, const char *name);

/* Adds every feature that applies to the model's operation and pool. */
void tb_model_add_all_features(tb_model *model);

/* A forest is (feature, value) pairs: tree after tree, each breadth first, with feature 0 for a leaf.
 * CLBLAS_BAD_FILE if they are not whole trees over the model's features. */
clblas_status tb_model_set_forest(tb_model *model, const int16_t *pairs, size_t pair_count);

#endif
