/* Each feature's values are sorted into bins of about equal counts. A tree then grows by splitting the leaf
 * that gains most, which a histogram of the derivatives over those bins tells. */
#include "tuning/learn/boost.h"

#include "base/random.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The depth bounds the time that the library takes to choose. */
enum { BINS = 128, MAX_DEPTH = 7, VALUES = 1 << 16 };

/* Regularisation: a curvature that is added to every leaf's, and a limit on its value before shrinking. */
static const double PRIOR_CURVATURE = 2, MAX_STEP = 2;

typedef struct {
    double gradient, curvature;
    size_t count;
} sums;

typedef struct {
    uint8_t feature;
    int16_t tops[BINS]; /* the greatest value that falls in each bin */
    size_t bin_count;
    uint8_t *bins; /* for each example */
} column;

typedef struct {
    size_t first, depth; /* its examples start here in `order` */
    sums total;
    sums *histograms; /* of a leaf: BINS for each column that the tree may use */
    double gain;      /* of its best split */
    size_t column, bin;
    size_t left; /* its first child, or 0 for a leaf */
} node;

typedef struct {
    const tb_boosting *boosting;
    column columns[TB_MAX_FEATURES];
    size_t column_count, used_count; /* a tree uses the first `used_count` */
    size_t fewest_in_leaf;
    float *gradients, *curvatures;
    uint32_t *order, *spare; /* the examples, leaf after leaf */
    node nodes[TB_MAX_TREE_NODES];
    size_t node_count;
} grower;

/* Thresholds lie midway between values, which is the best guess for a value that was never seen. */
static void choose_bins(const uint32_t *counts, size_t examples, column *c)
{
    size_t distinct = 0, in_bin = 0;
    for (size_t value = 0; value < VALUES; value++)
        distinct += counts[value] > 0;
    for (size_t value = 0, previous = 0; value < VALUES; value++) {
        if (!counts[value])
            continue;
        size_t bins_left = BINS - c->bin_count;
        if (in_bin > 0 && bins_left > 1 && (distinct < bins_left || in_bin * bins_left >= examples)) {
            c->tops[c->bin_count++] = (int16_t)((int)(previous + value) / 2 + INT16_MIN);
            examples -= in_bin;
            in_bin = 0;
        }
        in_bin += counts[value];
        previous = value;
        distinct--;
    }
    c->tops[c->bin_count++] = INT16_MAX;
}

/* A feature with one value is left out. */
static void add_column(grower *g, size_t feature)
{
    const tb_boosting *b = g->boosting;
    uint32_t *by_value = tb_allocate(VALUES, sizeof *by_value);
    for (size_t i = 0; i < b->example_count; i++)
        by_value[b->features[i][feature] - INT16_MIN]++;
    column c = {.feature = (uint8_t)feature};
    choose_bins(by_value, b->example_count, &c);
    if (c.bin_count > 1) {
        for (int value = INT16_MIN, bin = 0; value <= INT16_MAX; value++) {
            bin += value > c.tops[bin];
            by_value[value - INT16_MIN] = (uint32_t)bin;
        }
        c.bins = tb_allocate(b->example_count, 1);
        for (size_t i = 0; i < b->example_count; i++)
            c.bins[i] = (uint8_t)by_value[b->features[i][feature] - INT16_MIN];
        g->columns[g->column_count++] = c;
    }
    free(by_value);
}

/* Each tree sees a random half of the features, so that the trees' errors differ. */
static void draw_columns(grower *g, tb_random *random)
{
    g->used_count = (g->column_count + 1) / 2;
    for (size_t i = 0; i < g->used_count; i++) {
        column *other = &g->columns[i + tb_random_below(random, g->column_count - i)], drawn = *other;
        *other = g->columns[i];
        g->columns[i] = drawn;
    }
}

static sums plus(sums a, sums b)
{
    return (sums){a.gradient + b.gradient, a.curvature + b.curvature, a.count + b.count};
}

static sums minus(sums a, sums b)
{
    return (sums){a.gradient - b.gradient, a.curvature - b.curvature, a.count - b.count};
}

static sums of_example(const grower *g, size_t example)
{
    return (sums){g->gradients[example], g->curvatures[example], 1};
}

static void count_examples(const grower *g, node *leaf)
{
    leaf->histograms = tb_allocate(g->used_count * BINS, sizeof *leaf->histograms);
    for (size_t i = leaf->first; i < leaf->first + leaf->total.count; i++) {
        sums example = of_example(g, g->order[i]);
        for (size_t c = 0; c < g->used_count; c++) {
            sums *bin = &leaf->histograms[c * BINS + g->columns[c].bins[g->order[i]]];
            *bin = plus(*bin, example);
        }
    }
}

/* Twice the amount by which a leaf lowers the loss. */
static double gain_of(sums s)
{
    return s.gradient * s.gradient / (s.curvature + PRIOR_CURVATURE);
}

static void find_split(const grower *g, node *leaf)
{
    for (size_t c = 0; c < g->used_count && leaf->depth < MAX_DEPTH; c++) {
        sums left = {0};
        for (size_t bin = 0; bin + 1 < g->columns[c].bin_count; bin++) {
            if (!leaf->histograms[c * BINS + bin].count)
                continue;
            left = plus(left, leaf->histograms[c * BINS + bin]);
            sums right = minus(leaf->total, left);
            double gain = gain_of(left) + gain_of(right) - gain_of(leaf->total);
            if (gain > leaf->gain && left.count >= g->fewest_in_leaf && right.count >= g->fewest_in_leaf) {
                leaf->gain = gain;
                leaf->column = c;
                leaf->bin = bin;
            }
        }
    }
}

/* Moves the examples that go left to the front, and returns their sums. */
static sums partition(grower *g, const node *parent)
{
    uint32_t *examples = g->order + parent->first;
    const uint8_t *bins = g->columns[parent->column].bins;
    sums left = {0};
    for (size_t i = 0, right_count = 0; i < parent->total.count; i++) {
        if (bins[examples[i]] > parent->bin) {
            g->spare[right_count++] = examples[i];
        } else {
            examples[left.count] = examples[i];
            left = plus(left, of_example(g, examples[i]));
        }
    }
    memcpy(examples + left.count, g->spare, (parent->total.count - left.count) * sizeof *examples);
    return left;
}

/* Only the smaller child is counted: the larger one has what remains of the parent's histograms. */
static void split(grower *g, node *parent)
{
    node *left = &g->nodes[g->node_count], *right = left + 1;
    sums left_total = partition(g, parent);
    *left = (node){parent->first, parent->depth + 1, .total = left_total};
    *right = (node){left->first + left_total.count, left->depth, .total = minus(parent->total, left_total)};
    node *smaller = left->total.count < right->total.count ? left : right;
    node *larger = smaller == left ? right : left;
    count_examples(g, smaller);
    larger->histograms = parent->histograms;
    for (size_t i = 0; i < g->used_count * BINS; i++)
        larger->histograms[i] = minus(larger->histograms[i], smaller->histograms[i]);
    find_split(g, left);
    find_split(g, right);
    parent->histograms = NULL;
    parent->left = g->node_count;
    g->node_count += 2;
}

static void grow_tree(grower *g)
{
    node *root = g->nodes;
    *root = (node){0};
    g->node_count = 1;
    for (uint32_t i = 0; i < g->boosting->example_count; i++) {
        g->order[i] = i;
        root->total = plus(root->total, of_example(g, i));
    }
    count_examples(g, root);
    find_split(g, root);
    for (size_t leaves = 1; leaves < g->boosting->leaves; leaves++) {
        node *best = NULL;
        for (node *leaf = root; leaf < root + g->node_count; leaf++)
            if (!leaf->left && leaf->gain > (best ? best->gain : 0))
                best = leaf;
        if (best)
            split(g, best);
    }
    for (size_t i = 0; i < g->node_count; i++)
        free(g->nodes[i].histograms);
}

/* A Newton step, shrunk so that many trees share the work. The scores get the rounded value that is stored.
 */
static int16_t apply_leaf(const grower *g, const node *leaf, double *scores)
{
    double step = -leaf->total.gradient / (leaf->total.curvature + PRIOR_CURVATURE);
    double rate = fmin(0.5, 24.0 / (double)g->boosting->trees);
    int16_t value = (int16_t)round(fmax(-MAX_STEP, fmin(MAX_STEP, step)) * rate * TB_LEAF_UNIT);
    for (size_t i = leaf->first; i < leaf->first + leaf->total.count; i++)
        scores[g->order[i]] += (double)value / TB_LEAF_UNIT;
    return value;
}

/* Writes a pair for each node, breadth first, and adds the leaves to the scores. */
static void store_tree(const grower *g, int16_t *pairs, double *scores)
{
    const node *queue[TB_MAX_TREE_NODES] = {g->nodes};
    for (size_t i = 0, size = 1; i < size; i++, pairs += 2) {
        const node *n = queue[i];
        if (n->left) {
            pairs[0] = g->columns[n->column].feature;
            pairs[1] = g->columns[n->column].tops[n->bin];
            queue[size++] = &g->nodes[n->left];
            queue[size++] = &g->nodes[n->left + 1];
        } else {
            pairs[0] = 0;
            pairs[1] = apply_leaf(g, n, scores);
        }
    }
}

static size_t grow_forest(grower *g, int16_t *pairs, double *scores)
{
    const tb_boosting *b = g->boosting;
    tb_random random = {0};
    size_t pair_count = 0;
    for (size_t tree = 0; tree < b->trees && g->column_count > 0; tree++) {
        b->derive(scores, g->gradients, g->curvatures, b->context);
        draw_columns(g, &random);
        grow_tree(g);
        store_tree(g, pairs + 2 * pair_count, scores);
        pair_count += g->node_count;
    }
    return pair_count;
}

clblas_status tb_boost(const tb_boosting *b, tb_model *model, double *scores)
{
    size_t count = b->example_count;
    grower g = {b, .fewest_in_leaf = count < 1000 ? 1 : 8};
    g.gradients = tb_allocate(2 * count + 1, sizeof *g.gradients);
    g.curvatures = g.gradients + count;
    g.order = tb_allocate(2 * count + 1, sizeof *g.order);
    g.spare = g.order + count;
    for (size_t feature = 1; feature < model->feature_count; feature++)
        add_column(&g, feature);
    memset(scores, 0, count * sizeof *scores);
    int16_t *pairs = tb_allocate(b->trees * 4 * b->leaves, sizeof *pairs);
    clblas_status status = tb_model_set_forest(model, pairs, grow_forest(&g, pairs, scores));
    free(pairs);
    for (size_t i = 0; i < g.column_count; i++)
        free(g.columns[i].bins);
    free(g.order);
    free(g.gradients);
    return status;
}
