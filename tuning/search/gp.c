#include "tuning/search/gp.h"

#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>

static const double NOISE = 0.01;           /* of a measurement, as a part of the variance */
static const double LEAST_DEVIATION = 0.03; /* so that a few equal values do not give a variance of 0 */
static const double PRIOR_WEIGHT = 0.12;    /* of a parameter, before the data say otherwise */
enum { MOVES_PER_FIT = 4 };

static bool is_power_of_two(int value)
{
    return value > 0 && !(value & (value - 1));
}

/* Grows with the distance in the list of values. Any change counts for something, and so does one to or from
 * a power of two, which hardware treats differently. */
static double value_distance(const tb_search_param *param, size_t a, size_t b)
{
    if (a == b)
        return 0;
    double apart = fabs((double)a - (double)b) / (double)(param->value_count - 1);
    int x = param->values[a], y = param->values[b];
    bool unlike = x > 0 && y > 0 && is_power_of_two(x) != is_power_of_two(y);
    return 0.2 + 0.8 * apart + 0.3 * unlike;
}

static void set_correlation(tb_gp *gp, size_t i, double log_weight)
{
    const tb_search_param *param = &gp->region->params[i];
    double weight = param->in_plan ? 0 : PRIOR_WEIGHT * exp(log_weight);
    for (size_t a = 0; a < param->value_count; a++)
        for (size_t b = 0; b < param->value_count; b++)
            gp->correlation[i][a * param->value_count + b] = exp(-weight * value_distance(param, a, b));
}

static double dot(const double *a, const double *b, size_t count)
{
    double sums[4] = {0}; /* independent, so that they overlap in the pipeline */
    size_t i = 0;
    for (; i + 4 <= count; i += 4)
        for (size_t j = 0; j < 4; j++)
            sums[j] += a[i + j] * b[i + j];
    for (; i < count; i++)
        sums[0] += a[i] * b[i];
    return sums[0] + sums[1] + sums[2] + sums[3];
}

/* Solves factor * row = the point's correlations with the first `count` points. Returns the part of its
 * variance that they leave unexplained. */
static double project(const tb_gp *gp, const tb_point *point, size_t count, double *row)
{
    for (size_t j = 0; j < count; j++) {
        double product = 1;
        for (size_t i = 0; i < gp->region->param_count; i++)
            product *= gp->correlation[i][point->index[i] * gp->region->params[i].value_count +
                                          gp->points[j].index[i]];
        row[j] = (product - dot(gp->factor[j], row, j)) / gp->factor[j][j];
    }
    return fmax(1 - dot(row, row, count), 0);
}

/* Returns the log likelihood of the measured values, with the variance that suits them best. */
static double factorise(tb_gp *gp, size_t count)
{
    double log_determinant = 0, ones[TB_GP_MOST_POINTS] = {0};
    size_t n = gp->measured;
    for (size_t j = 0; j < count; j++)
        gp->factor[j][j] = sqrt(project(gp, &gp->points[j], j, gp->factor[j]) + NOISE);
    for (size_t j = 0; j < n; j++) {
        const double *row = gp->factor[j];
        gp->whitened[j] = (gp->values[j] - dot(row, gp->whitened, j)) / row[j];
        ones[j] = (1 - dot(row, ones, j)) / row[j];
        log_determinant += log(row[j]);
    }
    /* Samples crowd around the best, so their plain average would overrate the unexplored points.
     * This is the generalised least-squares mean. */
    gp->mean = dot(ones, gp->whitened, n) / dot(ones, ones, n);
    for (size_t j = 0; j < n; j++)
        gp->whitened[j] -= gp->mean * ones[j];
    gp->deviation = fmax(sqrt(dot(gp->whitened, gp->whitened, n) / (double)n), LEAST_DEVIATION);
    return -log_determinant - (double)n * log(gp->deviation);
}

static double log_prior(double log_weight)
{
    return -log_weight * log_weight / 2;
}

void tb_gp_close(tb_gp *gp)
{
    for (size_t i = 0; i < TB_MAX_PARAMS; i++) {
        free(gp->correlation[i]);
        gp->correlation[i] = NULL;
    }
}

void tb_gp_fit(tb_gp *gp, tb_gp_hyperparameters *hyperparameters, tb_random *random)
{
    size_t param_count = gp->region->param_count;
    tb_gp_close(gp);
    for (size_t i = 0; i < param_count; i++) {
        size_t values = gp->region->params[i].value_count;
        gp->correlation[i] = tb_allocate(values * values, sizeof(double));
        set_correlation(gp, i, hyperparameters->log_weight[i]);
    }
    double likelihood = factorise(gp, gp->measured);
    for (int move = 0; move < MOVES_PER_FIT && param_count; move++) {
        size_t i = tb_random_below(random, param_count);
        double old = hyperparameters->log_weight[i], tried = old + 2 * tb_random_unit(random) - 1;
        set_correlation(gp, i, tried);
        double gained = factorise(gp, gp->measured);
        if (gained + log_prior(tried) > likelihood + log_prior(old)) {
            hyperparameters->log_weight[i] = tried;
            likelihood = gained;
        } else {
            set_correlation(gp, i, old);
        }
    }
    factorise(gp, gp->count);
}

double tb_gp_expected_improvement(const tb_gp *gp, const tb_point *point, double best)
{
    double row[TB_GP_MOST_POINTS] = {0};
    double deviation = gp->deviation * sqrt(project(gp, point, gp->count, row) + 1e-9);
    double z = (gp->mean + dot(row, gp->whitened, gp->measured) - best) / deviation;
    return deviation * (z * erfc(-z / sqrt(2)) / 2 + exp(-z * z / 2) / sqrt(2 * acos(-1)));
}
