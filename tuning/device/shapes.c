/* The shapes that a subject is tuned and judged on, all from its operation's spread. */
#include "tuning/device/run.h"

#include "base/hash.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>

enum { REPRESENTED = 300 };

/* Further than this, a result for one shape says no more of another than one of a different kind. */
static const double FAR = 16;

bool tb_subject_has(const tb_subject *subject, const tb_problem *problem)
{
    return problem->op == subject->op && problem->field[TB_PRECISION] == (uint64_t)subject->type;
}

void tb_subject_draw(const tb_device_run *run, const tb_subject *subject, tb_shape_use use, size_t variants,
                     size_t count, tb_shape_list *list)
{
    tb_shape_source source = {subject->op, subject->type, .limits = subject->limits};
    tb_shape_source_start(&source, tb_hash(&use, sizeof use, run->session.settings.seed), variants);
    tb_hash_map drawn = {0};
    tb_problem problem;
    /* A small spread may not have so many. */
    for (size_t i = 0; i < 4 * count && drawn.count < count && tb_shape_source_next(&source, &problem); i++) {
        uint64_t key = tb_hash(problem.field, sizeof problem.field, 0);
        if (tb_hash_map_get(&drawn, key, NULL) || tb_check_device_support(tb_run_device(run), &problem))
            continue;
        tb_hash_map_put(&drawn, key, 0);
        *TB_APPEND(list->items, list->count) = (tb_shape){problem, .count = 1};
    }
    tb_hash_map_close(&drawn);
    tb_shape_source_close(&source);
}

/* Greedy k-medoids: each is the shape that most lowers the sum of every shape's distance to its nearest. */
void tb_subject_representatives(const tb_device_run *run, const tb_subject *subject, size_t variants,
                                size_t count, tb_shape_list *list)
{
    tb_shape_list all = {0};
    tb_subject_draw(run, subject, TB_FOR_SEARCH, variants, REPRESENTED, &all);
    size_t n = all.count;
    double *distances = tb_allocate(n * n + 1, sizeof *distances), nearest[REPRESENTED];
    for (size_t i = 0; i < n; i++) {
        nearest[i] = FAR;
        for (size_t j = 0; j <= i; j++)
            distances[i * n + j] = distances[j * n + i] =
                tb_problem_distance(&all.items[i].problem, &all.items[j].problem);
    }
    for (size_t chosen = 0; chosen < count && chosen < n; chosen++) {
        size_t best = 0;
        double best_gain = 0;
        for (size_t i = 0; i < n; i++) {
            double gain = 0;
            for (size_t j = 0; j < n; j++)
                gain += fmax(nearest[j] - distances[i * n + j], 0);
            best = gain > best_gain ? i : best;
            best_gain = fmax(gain, best_gain);
        }
        for (size_t j = 0; j < n; j++)
            nearest[j] = fmin(nearest[j], distances[best * n + j]);
        if (best_gain > 0)
            *TB_APPEND(list->items, list->count) = all.items[best];
    }
    free(distances);
    free(all.items);
}
