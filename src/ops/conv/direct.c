/* The families for depthwise and small-group layers on GPUs: direct (cl/conv/direct.cl) for the forward and
 * data passes, and direct_weights (cl/conv/direct_weights.cl). Their programs are specialised on the filter's
 * size, the stride and the size of a group, but not on the image, the batch or the number of groups. */
#include "base/array.h"
#include "core/divisor.h"
#include "core/gpu_table.h"
#include "ops/conv/direct_layer.h"

#include <math.h>

extern const char tb_cl_conv_direct[], tb_cl_conv_direct_weights[];

enum { GROUP_SIZE, TILE_H, TILE_W, BLOCK, CHUNK, UNROLL_ROWS, WAVES };

/* Only direct_weights has the last. */
static const tb_param params[] = {
    TB_GROUP_SIZE_PARAM,
    {"TILE_H", TB_VALUES(1, 2, 3, 4, 7, 8, 14), false, "rows of positions that a work-item takes at once"},
    {"TILE_W", TB_VALUES(1, 2, 3, 4, 7, 8, 14), false, "columns of them"},
    {"BLOCK", TB_VALUES(1, 2, 4, 8), false, "the most channels of a work-item"},
    {"CHUNK", TB_VALUES(8, 16, 32, 64, 128), false, "channels last: the most channels of a work-group"},
    {"UNROLL_ROWS", TB_VALUES(0, 1), false, "1: the loop over the filter's rows is unrolled"},
    {"WAVES", TB_VALUES(0, 1, 2, 3, 4, 6, 8), true,
     "work-groups for each compute unit, up to which the positions are cut into slices"},
};

static const tb_requirement requirements[] = {TB_DIRECT_REQUIREMENTS, {0}};

enum { H, W };
enum { SMALL_FILTER_TAPS = 16, LEAST_ITEMS_PER_CORE = 256 };
enum { MOST_WINDOW_WIDTH = 32, MOST_WINDOW_TAPS = 81, MOST_STRIDE = 4, MOST_SOURCES = 4 };
enum { MOST_SUM_REGISTERS = 160, MOST_ROW_ELEMENTS = 128, MOST_PRODUCTS = 6000, SECTOR_BYTES = 32 };

/* What cl/conv/direct/tile.h is compiled for. The arrays are by H and W. */
typedef struct {
    tb_direct_layer layer;
    uint64_t window[2], stride[2], lag[2];
    uint64_t groups, sources, targets, source_vector, target_vector;
    uint64_t windows, steps;
} tile_shape;

static bool is_weights_pass(const tb_problem *problem)
{
    return problem->field[TB_CONV_PASS] == TB_PASS_WEIGHTS;
}

/* The weights pass keeps a sum for each tap of the window, so it cannot loop over the window's rows. */
static void choose_window(const tb_problem *problem, const int *v, tile_shape *t)
{
    t->window[W] = tb_min(t->layer.columns.filter, MOST_WINDOW_WIDTH);
    while (t->layer.columns.filter % t->window[W])
        t->window[W]--;
    bool fits = t->window[W] == t->layer.columns.filter &&
                t->layer.rows.filter * t->layer.columns.filter <= MOST_WINDOW_TAPS;
    t->window[H] = fits && (v[UNROLL_ROWS] || !is_weights_pass(problem)) ? t->layer.rows.filter : 1;
    t->windows = t->layer.taps / (t->window[H] * t->window[W]);
}

static void choose_channels(const tb_problem *problem, const int *v, tile_shape *t)
{
    uint64_t widest = TB_FULL_ALIGNMENT / tb_problem_type(problem)->bytes;
    bool is_last = problem->field[TB_IM2COL_CHANNELS_LAST];
    t->targets = tb_gcd(t->layer.targets, v[BLOCK]);
    t->sources = is_last ? tb_gcd(t->layer.sources, tb_min(v[BLOCK], MOST_SOURCES)) : 1;
    bool has_whole_groups = t->layer.sources == 1 && t->targets == t->layer.targets;
    t->groups = is_last && has_whole_groups
                    ? tb_gcd(problem->field[TB_IM2COL_GROUPS], tb_min(v[BLOCK] / t->targets, widest))
                    : 1;
}

/* A vector lies wholly inside or outside its tensor. */
static void choose_vectors(const tb_problem *problem, const int *v, tile_shape *t)
{
    const uint64_t *f = problem->field;
    const tb_direct_axis *x = &t->layer.columns;
    uint64_t source_run = t->groups * t->sources, target_run = t->groups * t->targets;
    if (!f[TB_IM2COL_CHANNELS_LAST] && x->dilation == 1) {
        source_run =
            t->window[W] < x->filter ? 1 : tb_gcd(x->source_length, v[TILE_W] * x->stride / x->spacing);
        target_run = tb_gcd(x->target_length, v[TILE_W]);
    } else if (!f[TB_IM2COL_CHANNELS_LAST]) {
        target_run = 1;
    }
    bool is_data = f[TB_CONV_PASS] == TB_PASS_DATA;
    uint64_t bytes = tb_problem_type(problem)->bytes;
    t->source_vector = tb_gcd(f[is_data ? TB_CONV_ALIGN_OUTPUT : TB_CONV_ALIGN_IMAGE] / bytes, source_run);
    t->target_vector = tb_gcd(f[is_data ? TB_CONV_ALIGN_IMAGE : TB_CONV_ALIGN_OUTPUT] / bytes, target_run);
}

/* How far the patch's start lies past an element of the source that starts a vector. */
static uint64_t lag_of(const tb_direct_axis *axis, uint64_t vector)
{
    int64_t unit = (int64_t)(axis->spacing * vector);
    return (uint64_t)((axis->start % unit + unit) % unit);
}

static const tb_direct_axis *axis_at(const tile_shape *t, size_t a)
{
    return a == H ? &t->layer.rows : &t->layer.columns;
}

static tile_shape shape_of(const tb_problem *problem, const int *v)
{
    tile_shape t = {.layer = tb_direct_layer_of(problem)};
    choose_window(problem, v, &t);
    choose_channels(problem, v, &t);
    choose_vectors(problem, v, &t);
    t.steps = t.windows * t.layer.sources / t.sources;
    t.lag[H] = lag_of(&t.layer.rows, 1);
    t.lag[W] = lag_of(&t.layer.columns, problem->field[TB_IM2COL_CHANNELS_LAST] ? 1 : t.source_vector);
    for (size_t a = H; a <= W; a++)
        t.stride[a] = v[TILE_H + a] > 1 ? axis_at(&t, a)->stride : 1;
    return t;
}

static void specialise(const tb_problem *problem, const int *v, tb_program_spec *spec)
{
    const tile_shape t = shape_of(problem, v);
    const struct {
        const char *name;
        uint64_t value;
    } macros[] = {{"WINDOW_H", t.window[H]},
                  {"WINDOW_W", t.window[W]},
                  {"STRIDE_H", t.stride[H]},
                  {"STRIDE_W", t.stride[W]},
                  {"SPACING_H", t.layer.rows.spacing},
                  {"SPACING_W", t.layer.columns.spacing},
                  {"LAG_H", t.lag[H]},
                  {"LAG_W", t.lag[W]},
                  {"GROUPS_AT_ONCE", t.groups},
                  {"SOURCES", t.sources},
                  {"TARGETS", t.targets},
                  {"SOURCE_VECTOR", t.source_vector},
                  {"TARGET_VECTOR", t.target_vector},
                  {"ONE_STEP", t.steps == 1 && !is_weights_pass(problem)}};
    for (size_t i = 0; i < TB_COUNT(macros); i++)
        tb_program_define(spec, macros[i].name, macros[i].value);
}

/* The sums of a work-item, in 32-bit registers. In the weights pass it also holds the tile. */
static uint64_t sum_registers(const tb_problem *problem, const int *v, const tile_shape *t)
{
    uint64_t each = (uint64_t)v[TILE_H] * v[TILE_W];
    each += is_weights_pass(problem) ? t->window[H] * t->window[W] * t->sources : 0;
    return each * t->groups * t->targets * tb_problem_type(problem)->accumulator->bytes / 4;
}

static uint64_t local_bytes(const tb_problem *problem, const int *v, const tile_shape *t)
{
    uint64_t bytes = tb_problem_type(problem)->accumulator->bytes;
    if (is_weights_pass(problem))
        return TB_DIRECT_TREE_BYTES;
    return problem->field[TB_IM2COL_CHANNELS_LAST]
               ? t->window[H] * t->window[W] * t->sources * (v[CHUNK] * bytes + TB_FULL_ALIGNMENT)
               : 0;
}

static const char *why_invalid(const tb_device *device, const tb_problem *problem, const int *v)
{
    const tile_shape t = shape_of(problem, v);
    for (size_t a = H; a <= W; a++) {
        const tb_direct_axis *axis = axis_at(&t, a);
        if (t.stride[a] > MOST_STRIDE)
            return "along an axis with so long a stride, a tile must have one position";
        if (v[TILE_H + a] % axis->spacing || (axis->spacing > 1 && t.window[a] < axis->filter))
            return "in the data pass, a stride must divide the tile, and needs the whole filter at once";
    }
    uint64_t channels = t.groups * t.targets, row = v[TILE_W] * t.stride[W] + t.window[W];
    if (sum_registers(problem, v, &t) > MOST_SUM_REGISTERS || row * t.groups * t.sources > MOST_ROW_ELEMENTS)
        return "a work-item holds more than registers can";
    if ((v[UNROLL_ROWS] ? t.window[H] : 1) * t.window[W] * t.sources * channels * v[TILE_H] * v[TILE_W] >
        MOST_PRODUCTS)
        return "the unrolled code would be too long";
    if (local_bytes(problem, v, &t) > device->local_bytes)
        return "it needs more local memory than the device has";
    return tb_group_why_invalid(device, v[GROUP_SIZE]);
}

/* Each group has few enough weights for each position that memory sets the speed. */
static bool is_bound_by_memory(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    return f[TB_IM2COL_GROUPS] > 1 && f[TB_IM2COL_CHANNELS] * f[TB_CONV_FILTERS] <= 64;
}

static bool is_promising(const tb_device *device, const tb_problem *problem, const int *v)
{
    const tile_shape t = shape_of(problem, v);
    uint64_t sums = (uint64_t)v[TILE_H] * v[TILE_W] * v[BLOCK];
    bool has_chunk = problem->field[TB_IM2COL_CHANNELS_LAST];
    return !tb_device_is_cpu(device) && tb_group_is_promising(device, v[GROUP_SIZE]) &&
           v[GROUP_SIZE] <= 256 && tb_max(t.groups * t.targets, t.sources) == (uint64_t)v[BLOCK] &&
           sums >= 4 && sums <= 64 && (uint64_t)v[TILE_H] < 2 * t.layer.rows.target_length &&
           (uint64_t)v[TILE_W] < 2 * t.layer.columns.target_length &&
           (has_chunk ? v[CHUNK] >= 8 * v[BLOCK] && v[CHUNK] <= 32 * v[BLOCK] : v[CHUNK] == 8) &&
           (v[UNROLL_ROWS] || t.layer.rows.filter > 3 || v[BLOCK] * t.sources > 8) &&
           (!is_weights_pass(problem) || v[WAVES]);
}

/* The defaults follow measurements on an H100. */
typedef struct {
    int height, width, block, chunk, unrolls_rows;
} preference;

/* Two channels and many positions need fewer instructions than wider vectors. */
static preference prefer_channels_last(const tb_problem *problem, const tb_direct_layer *layer)
{
    bool is_large = layer->rows.filter * layer->columns.filter > SMALL_FILTER_TAPS;
    bool is_narrow = tb_type_is_widened(tb_problem_type(problem));
    if (is_weights_pass(problem))
        return is_large ? (preference){1, 7, 4, 32, 0}
                        : (preference){2, 4, layer->sources > 1 ? 4 : 2, 64, 1};
    if (layer->sources > 1)
        return (preference){2, 4, 4, 64, !is_large};
    if (is_large)
        return (preference){4, 7, 2, 32, 0};
    return (preference){is_narrow && layer->rows.stride == 1 ? 4 : 2, 4, 2, 64, 1};
}

/* A tile is one vector wide, so that adjacent work-items read adjacent memory. */
static preference prefer_channels_first(const tb_problem *problem, const tb_direct_layer *layer)
{
    bool is_large = layer->rows.filter * layer->columns.filter > SMALL_FILTER_TAPS;
    bool is_narrow = tb_type_is_widened(tb_problem_type(problem)), is_strided = layer->columns.stride > 1;
    int width = (int)tb_gcd(layer->columns.target_length, is_strided && !is_narrow ? 2 : 4);
    bool is_tall = !is_strided && !is_weights_pass(problem) && layer->sources == 1 && (is_narrow || is_large);
    return (preference){width == 1 || (is_tall && width == 2) ? 7
                        : is_tall                             ? 4
                                                              : 2,
                        width, 4, 8, !is_large || layer->sources == 1};
}

/* The longest side up to `most` that the stride allows, and that leaves little of the last tile empty. */
static int side_near(const tb_direct_axis *axis, int most)
{
    uint64_t length = tb_ceil_div(axis->target_length, axis->dilation);
    for (size_t i = params[TILE_H].value_count; i-- > 0 && axis->stride <= MOST_STRIDE;) {
        int side = params[TILE_H].values[i];
        if (side <= most && side % axis->spacing == 0 && (side != 3 || axis->spacing == 3) &&
            6 * tb_round_up(length, side) <= 7 * length)
            return side;
    }
    return (int)axis->spacing;
}

/* The rest hold the patch, the weights and their addresses. */
static bool has_registers_for(const tb_device *device, uint64_t sums)
{
    return 4 * sums <= (uint64_t)tb_gpu_row_of(device)->registers;
}

/* Whether the work-items have room for their sums, and are enough to fill the device. */
static bool suits(const tb_device *device, const tb_problem *problem, const int *v)
{
    const tile_shape t = shape_of(problem, v);

    tb_direct_schedule s = {0};
    tb_direct_set_tiles(problem, v[TILE_H], v[TILE_W], &s);
    uint64_t items = s.tiles * problem->field[TB_IM2COL_GROUPS] * t.layer.targets / (t.groups * t.targets);
    return !why_invalid(device, problem, v) && has_registers_for(device, sum_registers(problem, v, &t)) &&
           (items >= LEAST_ITEMS_PER_CORE * tb_gpu_cores(device) || v[TILE_H] * v[TILE_W] <= 4);
}

/* Halves the tile's height, else its width, else the channels. False if all are at their least. */
static bool shrink(const tb_direct_layer *layer, int *v)
{
    int height = side_near(&layer->rows, (v[TILE_H] + 1) / 2),
        width = side_near(&layer->columns, (v[TILE_W] + 1) / 2);
    if (height < v[TILE_H])
        v[TILE_H] = height;
    else if (width < v[TILE_W])
        v[TILE_W] = width;
    else if (v[BLOCK] > 1)
        v[BLOCK] /= 2;
    else
        return false;
    return true;
}

static bool suggest(const tb_device *device, const tb_problem *problem, int *v)
{
    const tb_direct_layer layer = tb_direct_layer_of(problem);
    const preference p = problem->field[TB_IM2COL_CHANNELS_LAST] ? prefer_channels_last(problem, &layer)
                                                                 : prefer_channels_first(problem, &layer);
    v[GROUP_SIZE] = tb_group_size_near(device, 128);
    v[TILE_H] = side_near(&layer.rows, p.height);
    v[TILE_W] = side_near(&layer.columns, p.width);
    v[BLOCK] = p.block;
    v[CHUNK] = p.chunk;
    /* Other vendors' compilers move all of an unrolled patch's loads to the front, and spill. */
    v[UNROLL_ROWS] = p.unrolls_rows && (device->ptx_arch || is_weights_pass(problem));
    if (is_weights_pass(problem)) {
        uint64_t words = tb_problem_type(problem)->accumulator->bytes / 4;
        v[UNROLL_ROWS] &= has_registers_for(device, layer.rows.filter * layer.columns.filter * words);
        v[WAVES] = problem->field[TB_IM2COL_CHANNELS_LAST] ? 4 : 8;
    }
    while (!suits(device, problem, v) && shrink(&layer, v))
        continue;
    const tile_shape t = shape_of(problem, v);
    v[BLOCK] = (int)tb_max(t.groups * t.targets, t.sources);
    return !tb_device_is_cpu(device) && is_bound_by_memory(problem);
}

/* With channels last, the blocks of a work-group: the count up to `most` that leaves the fewest work-items
 * idle, and the fewest sectors of memory shared between work-groups. */
static uint64_t chunk_blocks(uint64_t blocks, uint64_t most, uint64_t block_bytes, uint64_t group_size)
{
    uint64_t best = 1;
    double least_cost = INFINITY;
    for (uint64_t count = tb_min(most, blocks); 2 * count > tb_min(most, blocks); count--) {
        uint64_t tiles = group_size / count;
        double cost = (double)tb_ceil_div(blocks, count) / (double)tiles;
        cost *= count * block_bytes % SECTOR_BYTES ? 1.25 : 1;
        best = cost < least_cost ? count : best;
        least_cost = fmin(least_cost, cost);
    }
    return best;
}

static void plan(const tb_device *device, const tb_problem *problem, const int *v, tb_plan *out)
{
    const uint64_t *f = problem->field;
    const tile_shape t = shape_of(problem, v);
    uint64_t channels = t.groups * t.targets, blocks = f[TB_IM2COL_GROUPS] * t.layer.targets / channels;
    uint64_t in_chunk = f[TB_IM2COL_CHANNELS_LAST]
                            ? chunk_blocks(blocks, tb_min(v[CHUNK] / channels, v[GROUP_SIZE]),
                                           channels * tb_problem_type(problem)->bytes, v[GROUP_SIZE])
                            : 1;
    tb_direct_schedule s = {.rows.windows = tb_divisor_of(t.layer.rows.filter / t.window[H]),
                            .columns.windows = tb_divisor_of(t.layer.columns.filter / t.window[W]),
                            .blocks = tb_divisor_of(blocks),
                            .chunks = tb_divisor_of(tb_ceil_div(blocks, in_chunk)),
                            .chunk_blocks = tb_divisor_of(in_chunk),
                            .group_tiles = (uint32_t)(v[GROUP_SIZE] / in_chunk),
                            .windows = tb_divisor_of(t.windows),
                            .steps = tb_divisor_of(t.steps)};
    tb_direct_set_tiles(problem, v[TILE_H], v[TILE_W], &s);
    uint64_t rounds = tb_ceil_div(s.tiles, s.group_tiles), groups = s.chunks.value * rounds;
    if (is_weights_pass(problem)) {
        groups = s.chunks.value * t.steps;
        /* The self-check plans for a device without compute units, and should meet slices too. */
        uint64_t wanted = device->compute_units ? v[WAVES] * tb_gpu_cores(device) / groups : 2 * !!v[WAVES];
        s.slices = rounds && wanted ? tb_ceil_div(rounds, tb_ceil_div(rounds, wanted)) : 1;
    } else if (!f[TB_IM2COL_CHANNELS_LAST]) {
        groups = tb_ceil_div(s.tiles * blocks, v[GROUP_SIZE]);
    }
    tb_direct_plan(problem, &s, groups, v[GROUP_SIZE], out);
}

static bool handles_activations(const tb_problem *problem)
{
    return !is_weights_pass(problem) && tb_direct_handles(problem);
}

static bool handles_weights(const tb_problem *problem)
{
    return is_weights_pass(problem) && tb_direct_handles(problem);
}

#define SHARED_MEMBERS                                                                                       \
    .revision = 1, .params = params, .ignored_fields = TB_DIRECT_IGNORED_FIELDS,                             \
    .requirements = requirements, .why_invalid = why_invalid, .is_promising = is_promising,                  \
    .suggest = suggest, .specialise = specialise, .plan = plan

const tb_family tb_conv_direct = {
    .name = "direct",
    .source = tb_cl_conv_direct,
    .kernels = {"convolve"},
    .param_count = WAVES,
    .handles = handles_activations,
    SHARED_MEMBERS,
};

const tb_family tb_conv_direct_weights = {
    .name = "direct_weights",
    .source = tb_cl_conv_direct_weights,
    .kernels = {"correlate", "sum_slices"},
    .param_count = TB_COUNT(params),
    .handles = handles_weights,
    SHARED_MEMBERS,
};
