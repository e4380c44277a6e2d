/* The dense_cpu family (cl/conv/dense_cpu.cl): the forward and data passes on a CPU, with no columns. */
#include "base/array.h"
#include "core/divisor.h"
#include "ops/conv/direct_layer.h"

#include <math.h>

extern const char tb_cl_conv_dense_cpu[];

enum { VECTOR_BYTES, SUMS, BUFFER_KB, STEP_KB, PIECES };

static const tb_param params[] = {
    TB_VECTOR_BYTES_PARAM,
    {"SUMS", TB_VALUES(4, 5, 6, 7, 10, 14), false, "vectors of sums in registers, one for each position"},
    {"BUFFER_KB", TB_VALUES(32, 64, 128, 256, 512), false,
     "the size of the buffer for a tile's sums and patch"},
    {"STEP_KB", TB_VALUES(6, 10, 20, 40), true, "the most weights of one block in one step"},
    TB_PIECES_PARAM,
};

static const tb_requirement requirements[] = {{TB_NEEDS_CPU(true)}, TB_DIRECT_REQUIREMENTS, {0}};

/* Offsets within a patch have 32 bits. */
enum { LONGEST_STEP = 1 << 16 };

/* The part of a layer that one work-group takes, and the channels that it takes in a step. */
typedef struct {
    uint64_t height, width, blocks, channels;
} work_unit;

static bool handles(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    for (size_t a = 0; a < 3; a++)
        if (tb_max(f[TB_IM2COL_STRIDE + a], f[TB_IM2COL_DILATION + a]) > LONGEST_STEP ||
            tb_max(f[TB_IM2COL_PAD + a], f[TB_IM2COL_FILTER + a]) > LONGEST_STEP)
            return false;
    return f[TB_CONV_PASS] != TB_PASS_WEIGHTS && tb_direct_layer_of(problem).sources &&
           f[TB_IM2COL_FILTER + 1] * f[TB_IM2COL_FILTER + 2] <= TB_DENSE_DEPTH;
}

static uint64_t patch_length(const tb_direct_axis *axis, uint64_t positions)
{
    return axis->filter == 1 ? positions : (positions - 1) * axis->stride + axis->filter;
}

static uint64_t patch_pixels(const tb_direct_layer *layer, work_unit unit)
{
    return patch_length(&layer->rows, unit.height) * patch_length(&layer->columns, unit.width);
}

static uint64_t lanes_of(const tb_problem *problem, const int *v)
{
    return v[VECTOR_BYTES] / tb_problem_type(problem)->accumulator->bytes;
}

static bool fits(const tb_direct_layer *layer, uint64_t lanes, const int *v, work_unit unit)
{
    uint64_t positions = tb_round_up(unit.height * unit.width, v[SUMS]);
    uint64_t vectors = layer->rows.filter * layer->columns.filter * unit.channels + unit.blocks * positions +
                       tb_ceil_div(patch_pixels(layer, unit) * unit.channels, lanes);
    return positions <= TB_DENSE_POSITIONS && vectors * v[VECTOR_BYTES] <= (uint64_t)v[BUFFER_KB] << 10;
}

static const char *why_invalid(const tb_device *device, const tb_problem *problem, const int *v)
{
    const tb_direct_layer layer = tb_direct_layer_of(problem);
    if ((uint64_t)v[BUFFER_KB] << 10 > device->local_bytes)
        return "it needs more local memory than the device has";
    return fits(&layer, lanes_of(problem, v), v, (work_unit){1, 1, 1, 1})
               ? NULL
               : "the filter is too large for the buffer";
}

static bool is_promising(const tb_device *device, const tb_problem *problem, const int *v)
{
    int native = tb_cpu_vector_bytes(device), registers = v[SUMS] * v[VECTOR_BYTES] / native;
    return tb_device_is_cpu(device) && v[VECTOR_BYTES] == (int)tb_min(2 * native, 64) && registers >= 8 &&
           registers <= (native == 32 ? 12 : 28) &&
           2 * tb_direct_layer_of(problem).targets > lanes_of(problem, v);
}

/* The positions along an axis that can share a tile. */
static uint64_t lattice_length(const tb_direct_axis *axis)
{
    return tb_ceil_div(axis->target_length, axis->dilation);
}

/* With a stride the data pass also multiplies zeros. This is the factor by which that raises its work. */
static uint64_t spacing_of(const tb_direct_layer *layer)
{
    return layer->rows.spacing * layer->columns.spacing;
}

static bool suggest(const tb_device *device, const tb_problem *problem, int *v)
{
    int native = tb_cpu_vector_bytes(device);
    v[VECTOR_BYTES] = (int)tb_min(2 * native, 64);
    v[SUMS] = native == 64 ? 10 : 6;
    v[BUFFER_KB] = tb_power_covering((device->local_bytes >> 11) + 1, 32, 256);
    v[STEP_KB] = 20;
    v[PIECES] = 2;
    /* A pointwise layer is a plain GEMM. */
    if (!tb_device_is_cpu(device) || tb_conv_is_pointwise(problem))
        return false;
    /* In 16 bits the only other family for the data pass is `portable`, which wins only at long strides. */
    const tb_direct_layer layer = tb_direct_layer_of(problem);
    if (problem->field[TB_CONV_PASS] == TB_PASS_DATA && tb_type_is_widened(tb_problem_type(problem)))
        return spacing_of(&layer) <= 16;
    /* Each image packs the weights anew, which few positions do not repay. */
    uint64_t positions = lattice_length(&layer.rows) * lattice_length(&layer.columns);
    return spacing_of(&layer) == 1 && 2 * layer.targets > lanes_of(problem, v) && positions >= 150;
}

/* Equal steps, of whole vectors if the channels are adjacent in memory. */
static uint64_t step_channels(const tb_direct_layer *layer, uint64_t lanes, const int *v)
{
    uint64_t depth = tb_min(((uint64_t)v[STEP_KB] << 10) / v[VECTOR_BYTES], TB_DENSE_DEPTH);
    uint64_t most = tb_max(depth / (layer->rows.filter * layer->columns.filter), 1);
    most -= most > lanes ? most % lanes : 0;
    while (most > 1 && !fits(layer, lanes, v, (work_unit){1, 1, 1, most}))
        most /= 2;
    return tb_ceil_div(layer->sources, tb_ceil_div(layer->sources, most));
}

/* An estimate of the time, in vector multiply-adds for each channel. Packing is shared by a unit's blocks, or
 * by its positions. A core that is slower than the rest is waited for, for about a piece of its share. */
static double cost_of(const tb_device *device, const tb_problem *problem, const tb_direct_layer *layer,
                      const int *v, work_unit unit)
{
    const double pack_weight = 8, pack_pixel = 0.5;
    tb_direct_schedule s = {0};
    tb_direct_set_tiles(problem, unit.height, unit.width, &s);
    uint64_t chunks = tb_ceil_div(tb_ceil_div(layer->targets, lanes_of(problem, v)), unit.blocks);
    uint64_t units = s.tiles * chunks * problem->field[TB_IM2COL_GROUPS],
             cores = tb_max(device->compute_units, 1);
    double each = (double)(unit.blocks * layer->rows.filter * layer->columns.filter) *
                      ((double)tb_round_up(unit.height * unit.width, v[SUMS]) + pack_weight) +
                  pack_pixel * (double)patch_pixels(layer, unit);
    return each * ((double)tb_ceil_div(units, cores) + v[PIECES] / 16.0);
}

/* Tries every even cut of the rows and the filters. Rows are cut in width only where one does not fit. */
static work_unit choose_unit(const tb_device *device, const tb_problem *problem, const int *v)
{
    const tb_direct_layer layer = tb_direct_layer_of(problem);
    uint64_t lanes = lanes_of(problem, v), blocks = tb_ceil_div(layer.targets, lanes);
    uint64_t height = lattice_length(&layer.rows);
    work_unit best = {1, lattice_length(&layer.columns), 1, step_channels(&layer, lanes, v)};
    while (best.width > 1 &&
           !fits(&layer, lanes, v, (work_unit){1, best.width, tb_min(blocks, 4), best.channels}))
        best.width = tb_ceil_div(best.width, 2);
    double least_cost = INFINITY;
    work_unit unit = best;
    for (unit.blocks = 1; unit.blocks <= blocks && unit.blocks <= 64; unit.blocks++)
        for (unit.height = 1; unit.height <= height && fits(&layer, lanes, v, unit); unit.height++) {
            double cost = cost_of(device, problem, &layer, v, unit);
            best = cost < least_cost ? unit : best;
            least_cost = fmin(cost, least_cost);
        }
    return best;
}

static void plan(const tb_device *device, const tb_problem *problem, const int *v, tb_plan *out)
{
    const uint64_t *f = problem->field;
    const work_unit unit = choose_unit(device, problem, v);
    const tb_direct_layer layer = tb_direct_layer_of(problem);
    uint64_t blocks = tb_ceil_div(layer.targets, lanes_of(problem, v));
    tb_direct_schedule s = {
        .blocks = tb_divisor_of(blocks),
        .chunks = tb_divisor_of(tb_ceil_div(blocks, unit.blocks)),
        .chunk_blocks = tb_divisor_of(unit.blocks),
        .windows = tb_divisor_of(f[TB_IM2COL_FILTER]),
        .steps = tb_divisor_of(tb_ceil_div(layer.sources, unit.channels) * f[TB_IM2COL_FILTER])};
    tb_direct_set_tiles(problem, unit.height, unit.width, &s);
    tb_direct_plan(problem, &s, s.tiles * s.chunks.value * f[TB_IM2COL_GROUPS], 1, out);
}

const tb_family tb_conv_dense_cpu = {
    .name = "dense_cpu",
    .revision = 1,
    .source = tb_cl_conv_dense_cpu,
    .kernels = {"convolve"},
    .params = params,
    .param_count = TB_COUNT(params),
    .ignored_fields = TB_DIRECT_IGNORED_FIELDS | TB_FIELD_BIT(TB_CONV_WIDE),
    .requirements = requirements,
    .handles = handles,
    .why_invalid = why_invalid,
    .is_promising = is_promising,
    .suggest = suggest,
    .plan = plan,
};
