/* A Gaussian process over one region's points. */
#ifndef TB_GP_H
#define TB_GP_H

#include "base/random.h"
#include "tuning/search/space.h"

enum { TB_GP_MOST_POINTS = 176 };

/* The kernel's weights for one region, kept from fit to fit. Starts zeroed. */
typedef struct {
    double log_weight[TB_MAX_PARAMS]; /* how much each parameter matters */
} tb_gp_hyperparameters;

typedef struct {
    /* Set these, then fit. Points past `measured` are still being measured: they reduce the variance around
     * them, which spreads parallel proposals out, and leave the mean alone. */
    const tb_region *region;
    tb_point points[TB_GP_MOST_POINTS];
    double values[TB_GP_MOST_POINTS];
    size_t measured, count;

    double mean, deviation;
    double *correlation[TB_MAX_PARAMS];                  /* of each pair of a parameter's values */
    double factor[TB_GP_MOST_POINTS][TB_GP_MOST_POINTS]; /* the Cholesky factor of the correlation matrix */
    double whitened[TB_GP_MOST_POINTS];
} tb_gp;

/* Needs at least one measured point. Each fit moves the hyperparameters a little towards the maximum a
 * posteriori. */
void tb_gp_fit(tb_gp *gp, tb_gp_hyperparameters *hyperparameters, tb_random *random);

/* By how much the point's value is expected to exceed `best`. */
double tb_gp_expected_improvement(const tb_gp *gp, const tb_point *point, double best);

/* Frees what the last fit has allocated. */
void tb_gp_close(tb_gp *gp);

#endif
