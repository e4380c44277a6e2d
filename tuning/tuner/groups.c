/* Shapes are sorted into bins, in which each size lies between two powers of two. A bin is one group, except
 * that a shape which stands out in it, and matters by itself, gets a search of its own. */
#include "tuning/tuner/groups.h"

#include "base/bits.h"
#include "base/sizes.h"
#include "tuning/cli/rate.h"
#include "tuning/tuner/warm_start.h"
#include "tuning/util/config_hash.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_HEAVIEST = 8 };

typedef struct {
    double ms;
    size_t shape_count;
    size_t group; /* counted from 1 */
} bin;

double tb_guess_ms(const tb_device *device, const tb_problem *problem)
{
    const double launch_ms = 0.01, bytes_per_ms = 1e7; /* the rates are those of one compute unit */
    double flops_per_ms = tb_device_is_cpu(device)                   ? 1e8
                          : tb_has_tensor_cores_for(device, problem) ? 2e9
                                                                     : 2e8;
    return launch_ms +
           (problem->op->flops(problem) / flops_per_ms + problem->op->bytes(problem) / bytes_per_ms) /
               fmax((double)device->compute_units, 1);
}

uint64_t tb_indifferent_fields(const tb_device *device, const tb_problem *problem)
{
    const tb_family *families[TB_MAX_FAMILIES];
    size_t count = tb_warm_start_families(&(tb_request){device, .problem = problem}, false, families);
    uint64_t ignored = count ? UINT64_MAX : 0, indifferent = 0;
    for (size_t i = 0; i < count; i++)
        ignored &= families[i]->sequence ? 0 : families[i]->ignored_fields;
    for (size_t i = 0; i < problem->op->field_count; i++) {
        const tb_field *field = &problem->op->fields[i];
        /* A family may ignore a variant because its kernel takes it as an argument, so only those count that
         * follow from the sizes, as the alignment does. */
        bool follows = field->role == TB_FIELD_VARIANT && problem->op->is_derived &&
                       problem->op->is_derived(problem, i) && ignored >> i & 1;
        if (follows || (field->role == TB_FIELD_SIZE && field->weight == 0))
            indifferent |= TB_FIELD_BIT(i);
    }
    return indifferent;
}

static uint64_t bin_key(const tb_device *device, tb_problem problem)
{
    uint64_t indifferent = tb_indifferent_fields(device, &problem);
    for (size_t i = 0; i < problem.op->field_count; i++)
        if (indifferent >> i & 1)
            problem.field[i] = 0;
        else if (problem.op->fields[i].role == TB_FIELD_SIZE && problem.field[i] >= TB_LEAST_VARYING_SIZE)
            problem.field[i] = TB_LEAST_VARYING_SIZE + (uint64_t)tb_bit_width(problem.field[i] - 1);
    return tb_hash_problem(&problem, 0);
}

/* Returns the bins, which are malloc'd. */
static bin *fill_bins(const tb_device *device, const tb_shape *shapes, const double *ms, size_t count,
                      size_t *bin_of)
{
    bin *bins = tb_allocate(count, sizeof *bins);
    tb_hash_map index = {0};
    for (size_t i = 0; i < count; i++) {
        uint64_t key = bin_key(device, shapes[i].problem);
        bin_of[i] = index.count;
        if (!tb_hash_map_get(&index, key, &bin_of[i]))
            tb_hash_map_put(&index, key, bin_of[i]);
        bins[bin_of[i]].ms += ms[i];
        bins[bin_of[i]].shape_count++;
    }
    tb_hash_map_close(&index);
    return bins;
}

/* The least time that one of the heaviest shapes takes. Those far behind the first do not count. */
static double heaviest_threshold_ms(const double *ms, size_t count)
{
    double heaviest[MOST_HEAVIEST + 1] = {0};
    for (size_t i = 0; i < count; i++) {
        size_t at = MOST_HEAVIEST;
        for (; at > 0 && heaviest[at - 1] < ms[i]; at--)
            heaviest[at] = heaviest[at - 1];
        heaviest[at] = ms[i];
    }
    return fmax(heaviest[MOST_HEAVIEST - 1], heaviest[0] / 50);
}

static bool stands_out(const bin *in, double ms)
{
    return ms >= in->ms * fmin(0.2, 4 / (double)in->shape_count);
}

static void join(tb_group *group, const tb_shape *shapes, const double *ms, size_t index)
{
    const tb_problem *problem = &shapes[index].problem;
    if (!group->shape_count++)
        group->range = tb_range_of(problem);
    if (group->shape_count == 1 || ms[index] > ms[group->leader])
        group->leader = index;
    group->calls += shapes[index].count;
    group->weight += ms[index];
    for (size_t i = 0; i < problem->op->field_count; i++) {
        group->range.least[i] = tb_min(group->range.least[i], problem->field[i]);
        group->range.most[i] = tb_max(group->range.most[i], problem->field[i]);
    }
}

size_t tb_group_shapes(const tb_device *device, const tb_shape *shapes, size_t count, bool may_join,
                       tb_group **groups, size_t *group_of)
{
    double *ms = tb_allocate(count, sizeof *ms), total = 0;
    for (size_t i = 0; i < count; i++)
        total += ms[i] = shapes[i].count * tb_guess_ms(device, &shapes[i].problem);
    bin *bins = may_join ? fill_bins(device, shapes, ms, count, group_of) : NULL;
    double threshold_ms = heaviest_threshold_ms(ms, count);
    size_t group_count = 0, heaviest_count = 0;
    *groups = NULL;
    for (size_t i = 0; i < count; i++) {
        bin *in = bins ? &bins[group_of[i]] : NULL;
        bool is_among_heaviest =
            in && ms[i] >= threshold_ms && stands_out(in, ms[i]) && heaviest_count++ < MOST_HEAVIEST;
        bool is_alone = !in || is_among_heaviest || (ms[i] >= total / 50 && stands_out(in, ms[i]));
        if (is_alone || !in->group)
            TB_APPEND(*groups, group_count)->is_among_heaviest = is_among_heaviest;
        if (!is_alone && !in->group)
            in->group = group_count;
        group_of[i] = (is_alone ? group_count : in->group) - 1;
        join(&(*groups)[group_of[i]], shapes, ms, i);
    }
    for (tb_group *group = *groups; group < *groups + group_count; group++)
        group->weight = group->shape_count == 1
                            ? group->calls
                            : group->weight / tb_guess_ms(device, &shapes[group->leader].problem);
    free(bins);
    free(ms);
    return group_count;
}
