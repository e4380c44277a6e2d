/* Gradient-boosted regression trees, in the form that a model stores them. The same input gives the same
 * trees. */
#ifndef TB_BOOST_H
#define TB_BOOST_H

#include "results/model.h"

typedef struct {
    const int16_t *const *features; /* for each example, the values of all the model's features */
    size_t example_count;
    size_t trees, leaves;
    /* The loss's first and second derivatives at the present scores. */
    void (*derive)(const double *scores, float *gradients, float *curvatures, void *context);
    void *context;
} tb_boosting;

/* Gives the model its forest, and `scores` the sum of each example's leaves, in doublings. */
clblas_status tb_boost(const tb_boosting *boosting, tb_model *model, double *scores);

#endif
