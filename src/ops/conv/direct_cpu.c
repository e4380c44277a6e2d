/* The direct_cpu family (cl/conv/direct_cpu.cl): depthwise and small-group layers on CPUs, in all passes. */
#include "base/array.h"
#include "core/divisor.h"
#include "ops/conv/direct_layer.h"

extern const char tb_cl_conv_direct_cpu[];

enum { VECTOR_BYTES, SUMS, BUFFER_KB, COLUMNS, PIECES };

static const tb_param params[] = {
    TB_VECTOR_BYTES_PARAM,
    {"SUMS", TB_VALUES(3, 4, 5, 7, 9, 14), false,
     "vectors of sums in registers: positions of a row, or in the weights pass taps"},
    {"BUFFER_KB", TB_VALUES(16, 32, 64, 128, 256), false, "the size of the buffer for a tile and its patch"},
    {"COLUMNS", TB_VALUES(7, 14, 28, 56, 112, 224), true, "the most columns of a tile"},
    {"PIECES", TB_VALUES(0, 1, 2, 4, 8), true,
     "work units for each core, up to which tiles are made lower, or the weights pass is cut into slices"},
};

static const tb_requirement requirements[] = {{TB_NEEDS_CPU(true)}, TB_DIRECT_REQUIREMENTS, {0}};

static uint64_t patch_length(const tb_direct_axis *axis, uint64_t positions)
{
    return (positions - 1) * axis->stride + axis->filter;
}

static bool fits(const tb_direct_layer *layer, const int *v, uint64_t height, uint64_t width)
{
    const tb_direct_axis *rows = &layer->rows, *columns = &layer->columns;
    uint64_t pitch = tb_round_up(width, v[SUMS]);
    uint64_t vectors = rows->filter * columns->filter + height * pitch +
                       patch_length(rows, height) * patch_length(columns, pitch);
    return vectors * v[VECTOR_BYTES] <= (uint64_t)v[BUFFER_KB] << 10;
}

static const char *why_invalid(const tb_device *device, const tb_problem *problem, const int *v)
{
    const tb_direct_layer layer = tb_direct_layer_of(problem);
    if ((uint64_t)v[BUFFER_KB] << 10 > device->local_bytes)
        return "it needs more local memory than the device has";
    return fits(&layer, v, 1, 1) ? NULL : "the filter is too large for the buffer";
}

static bool is_promising(const tb_device *device, const tb_problem *problem, const int *v)
{
    int native = tb_cpu_vector_bytes(device), registers = v[SUMS] * v[VECTOR_BYTES] / native;
    return tb_device_is_cpu(device) && v[VECTOR_BYTES] >= native && registers >= 6 &&
           registers <= (native == 32 ? 10 : 20) && v[PIECES] &&
           (uint64_t)v[COLUMNS] < 2 * tb_max(tb_direct_layer_of(problem).columns.target_length, 7);
}

/* With channels last, a vector of 64 bytes uses all of each cache line that it touches. With channels first,
 * a longer vector only means more rows of the image to follow at once. */
static bool suggest(const tb_device *device, const tb_problem *problem, int *v)
{
    const uint64_t *f = problem->field;
    int native = tb_cpu_vector_bytes(device), sum_bytes = (int)tb_problem_type(problem)->accumulator->bytes;
    v[VECTOR_BYTES] =
        (int)tb_min(f[TB_IM2COL_CHANNELS_LAST] ? 2 * native : (int)tb_max(native, 8 * sum_bytes), 64);
    v[SUMS] = v[VECTOR_BYTES] > native ? 4 : 7;
    if (f[TB_CONV_PASS] == TB_PASS_WEIGHTS)
        v[SUMS] = v[VECTOR_BYTES] > native ? 5 : 9;
    v[BUFFER_KB] = tb_power_covering((device->local_bytes >> 11) + 1, 16, 128);
    v[COLUMNS] = f[TB_IM2COL_CHANNELS_LAST] ? 56 : 112;
    v[PIECES] = 4;
    return tb_device_is_cpu(device) && f[TB_IM2COL_GROUPS] > 1 &&
           f[TB_IM2COL_CHANNELS] * f[TB_CONV_FILTERS] <= 16;
}

static void specialise(const tb_problem *problem, const int *v, tb_program_spec *spec)
{
    (void)v;
    const tb_direct_axis columns = tb_direct_layer_of(problem).columns;
    if (problem->field[TB_CONV_PASS] == TB_PASS_WEIGHTS)
        return;
    tb_program_define(spec, "FILTER_W", columns.filter);
    tb_program_define(spec, "STRIDE_W", columns.stride);
}

/* The side of equal tiles, none longer than `most`. */
static uint64_t even_side(const tb_direct_axis *axis, uint64_t most)
{
    uint64_t length = tb_ceil_div(axis->target_length, axis->dilation);
    return tb_ceil_div(length, tb_ceil_div(length, most));
}

/* A tile is narrowed until it can be as high as the filter, since lower ones pack most rows many times. */
static void cut(const tb_problem *problem, const int *v, uint64_t least_tiles, tb_direct_schedule *s)
{
    const tb_direct_layer layer = tb_direct_layer_of(problem);
    const tb_direct_axis *rows = &layer.rows, *columns = &layer.columns;
    uint64_t width = even_side(columns, v[COLUMNS]), height = even_side(rows, UINT64_MAX);
    while (width > (uint64_t)v[SUMS] && !fits(&layer, v, tb_min(rows->filter, height), width))
        width = tb_round_up(tb_ceil_div(width, 2), v[SUMS]);
    uint64_t most = 1;
    while (most < height && fits(&layer, v, most + 1, width))
        most++;
    tb_direct_set_tiles(problem, even_side(rows, most), width, s);
    if (s->tiles && s->tiles < least_tiles)
        tb_direct_set_tiles(problem, even_side(rows, tb_ceil_div(s->tile_h * s->tiles, least_tiles)), width,
                            s);
    s->patch_w = patch_length(columns, tb_round_up(width, v[SUMS]));
}

static void plan(const tb_device *device, const tb_problem *problem, const int *v, tb_plan *out)
{
    const uint64_t *f = problem->field;
    const tb_direct_layer layer = tb_direct_layer_of(problem);
    tb_direct_schedule s = {.windows = tb_divisor_of(f[TB_IM2COL_FILTER])};
    uint64_t lanes = v[VECTOR_BYTES] / tb_problem_type(problem)->accumulator->bytes;
    s.blocks = tb_divisor_of(tb_ceil_div(f[TB_IM2COL_GROUPS] * layer.targets, lanes));
    s.steps = tb_divisor_of(layer.sources * s.windows.value);
    bool is_weights = f[TB_CONV_PASS] == TB_PASS_WEIGHTS;
    uint64_t for_each_tile = s.blocks.value * (is_weights ? s.steps.value : 1);
    /* The self-check plans for a device without compute units, and should meet slices too. */
    uint64_t least_tiles = device->compute_units
                               ? tb_ceil_div(tb_work_unit_count(device, problem, v[PIECES]), for_each_tile)
                               : 1 + !!v[PIECES];
    cut(problem, v, least_tiles, &s);
    s.slices = is_weights ? tb_max(tb_min(least_tiles, s.tiles), 1) : 0;
    tb_direct_plan(problem, &s, is_weights ? for_each_tile : for_each_tile * s.tiles, 1, out);
}

const tb_family tb_conv_direct_cpu = {
    .name = "direct_cpu",
    .revision = 1,
    .source = tb_cl_conv_direct_cpu,
    .kernels = {"convolve", "sum_slices"},
    .params = params,
    .param_count = TB_COUNT(params),
    .ignored_fields = TB_DIRECT_IGNORED_FIELDS | TB_FIELD_BIT(TB_CONV_WIDE),
    .requirements = requirements,
    .handles = tb_direct_handles,
    .why_invalid = why_invalid,
    .is_promising = is_promising,
    .suggest = suggest,
    .specialise = specialise,
    .plan = plan,
};
