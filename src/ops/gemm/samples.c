/* The problems and plans of the self-check. A program serves every size and every value of the plan's
 * parameters, so its verdict must cover plans other than the first caller's. Small problems get the plans of
 * large ones by being planned for a device with another number of compute units. */
#include "ops/gemm/verify.h"

#include "base/sizes.h"
#include "base/status.h"
#include "cl/gemm/split_layout.h"
#include "ops/gemm/tiling.h"

enum {
    MOST_BATCH = 2,
    LEAST_SIZE = 5,
    MOST_ORDER = 456, /* of a triangle; the skinny family takes none that is much larger */
    LEAST_DEPTH = 160,
    MOST_DEPTH = 1 << 18,
    MANY_SLICES = 9,
    MANY_CORES = 256
};

/* k is not split; or a second launch adds its slices; or the last slice to finish does. */
typedef enum { WHOLE, SUMMED, FUSED } split_kind;

typedef struct {
    const char *name;
    split_kind split;
    bool reads_c;
    /* A parameter that the family must have. It is at its last value here, and 0 in other scenarios. */
    const char *option;
} scenario;

/* Running a kind of split twice also shows whether a launch leaves its counters fit for the next. */
static const scenario scenarios[TB_MOST_SAMPLES] = {
    {"whole tiles", WHOLE, false, NULL},
    {"whole tiles and beta", WHOLE, true, NULL},
    {"slices added by a second launch", SUMMED, true, NULL},
    {"slices added by the last of them", FUSED, false, "FUSED"},
    {"slices added by the last of them, and beta", FUSED, true, "FUSED"},
    {"realigned operands", WHOLE, false, "REALIGN"},
    {"sums kept in C", WHOLE, false, "SUMS_IN_C"},
    {"sums kept in C, and beta", WHOLE, true, "SUMS_IN_C"},
};

static void set_if_present(tb_config *config, const char *name, int value)
{
    int index = tb_family_param(config->family, name);
    if (index >= 0 && config->family->params[index].in_plan)
        config->values[index] = value;
}

static tb_config config_for(const tb_self_check *check, const scenario *s)
{
    tb_config config = *check->config;
    set_if_present(&config, "SPLIT", s->split != WHOLE);
    set_if_present(&config, "SPLIT_K", s->split != WHOLE);
    set_if_present(&config, "SPLIT_COST", 16);
    for (size_t i = 0; i < TB_COUNT(scenarios); i++)
        if (scenarios[i].option)
            set_if_present(&config, scenarios[i].option, 0);
    if (s->option) {
        const tb_param *option = &config.family->params[tb_family_param(config.family, s->option)];
        set_if_present(&config, s->option, option->values[option->value_count - 1]);
    }
    if (s->split == WHOLE)
        set_if_present(&config, "STEP_K", 32);
    return config;
}

/* A config that suited the caller's sizes may need one of its plan's parameters changed to suit these. */
static bool make_fit(const tb_self_check *check, const tb_problem *problem, tb_config *config)
{
    if (tb_self_check_fits(check, config, problem))
        return true;
    for (size_t i = 0; i < config->family->param_count; i++) {
        const tb_param *param = &config->family->params[i];
        for (size_t v = 0; param->in_plan && v < param->value_count; v++) {
            tb_config changed = *config;
            changed.values[i] = param->values[v];
            if (tb_self_check_fits(check, &changed, problem)) {
                *config = changed;
                return true;
            }
        }
    }
    return false;
}

/* A program that is not specialised on a field is given the field's most demanding value. */
static tb_problem variant_of(const tb_self_check *check)
{
    tb_problem problem = *check->problem;
    uint64_t ignored = check->config->family->ignored_fields;
    for (tb_gemm_operand operand = TB_GEMM_A; operand <= TB_GEMM_C; operand++)
        if (ignored >> (TB_GEMM_ALIGN_A + operand) & 1)
            problem.field[TB_GEMM_ALIGN_A + operand] = tb_gemm_stored(&problem, operand).element_bytes;
    if (ignored >> TB_GEMM_TF32 & 1)
        problem.field[TB_GEMM_TF32] = problem.field[TB_GEMM_SPLIT_FP32] = problem.field[TB_GEMM_FAST_SUMS] =
            0;
    return problem;
}

/* So many whole tiles, and a ragged one where the vector allows. */
static void set_size(tb_problem *problem, size_t size, uint64_t tile, uint64_t whole_tiles)
{
    uint64_t vector = tb_gemm_size_unit(problem, size);
    uint64_t length = tb_round_up(tb_max(whole_tiles * tile + (tile / 2 | 1), LEAST_SIZE), vector);
    problem->field[size] = length % tile ? length : length + vector;
}

/* A triangle needs a square C, and a block-triangular operand more than one block. */
static uint64_t set_sides(tb_problem *problem, const unsigned tile[3], uint64_t batch)
{
    uint64_t *f = problem->field;
    f[TB_GEMM_BATCH] = batch;
    for (size_t size = TB_GEMM_M; size <= TB_GEMM_N; size++) {
        uint64_t side = tile[size - TB_GEMM_M];
        bool has_blocks = f[TB_GEMM_BLOCK_TRIANGLE] && size == tb_gemm_triangular_side(problem);
        set_size(problem, size, side, has_blocks ? TB_TRIANGLE_BLOCK / side : 1);
    }
    if (f[TB_GEMM_TRIANGLE]) {
        uint64_t vector =
            tb_max(tb_gemm_size_unit(problem, TB_GEMM_M), tb_gemm_size_unit(problem, TB_GEMM_N));
        f[TB_GEMM_M] = f[TB_GEMM_N] =
            tb_round_up(tb_min(tb_max(f[TB_GEMM_M], f[TB_GEMM_N]), MOST_ORDER), vector);
    }
    return tb_tile_count(problem, tile[0], tile[1]);
}

static void set_depth(tb_problem *problem, uint64_t step_depth, uint64_t steps)
{
    set_size(problem, TB_GEMM_K, step_depth, steps);
}

/* Enough steps to go round the pipeline's ring of stages and on, and into a second block of split operands.
 */
static uint64_t least_steps(const tb_self_check *check, const scenario *s, uint64_t step_depth)
{
    int stages = tb_family_param(check->config->family, "STAGES");
    uint64_t steps = 2 + (stages < 0 ? 2 : (uint64_t)check->config->values[stages]);
    uint64_t depth = variant_of(check).field[TB_GEMM_SPLIT_FP32] ? TB_SPLIT_BLOCK : LEAST_DEPTH;
    return tb_max(s->split == SUMMED ? tb_max(steps, MANY_SLICES) : steps, tb_ceil_div(depth, step_depth));
}

/* One unit makes resident work-groups take one work unit after another. A few less than tiles leave a last
 * wave to split, after one of whole tiles. */
static uint64_t compute_units_for(const tb_problem *problem, split_kind split, uint64_t tiles)
{
    if (split == WHOLE)
        return 1;
    bool has_blocks = problem->op == &tb_gemm_op && problem->field[TB_GEMM_BLOCK_TRIANGLE];
    return split == SUMMED            ? tb_max(16 * tiles, MANY_CORES)
           : tiles > 4 && !has_blocks ? tiles - 2
                                      : 3 * tiles;
}

static bool splits_so(const tb_plan *plan, const tb_config *config, split_kind split)
{
    int fused = tb_family_param(config->family, "FUSED");
    bool is_split = plan->tiling.work_units > plan->tiling.tiles;
    return split == (!is_split ? WHOLE : fused >= 0 && config->values[fused] ? FUSED : SUMMED);
}

/* The CPU families split k only where it is long enough to pay. */
static bool plan_sample(const tb_self_check *check, const tb_sample_sizes *sizes, const scenario *s,
                        const unsigned tile[3], uint64_t batch, tb_sample *sample)
{
    tb_device device = *check->device;
    device.compute_units =
        compute_units_for(&sample->problem, s->split, sizes->set_sides(&sample->problem, tile, batch));
    for (uint64_t steps = least_steps(check, s, tile[2]); steps * tile[2] <= MOST_DEPTH; steps *= 2) {
        tb_config config = config_for(check, s);
        sizes->set_depth(&sample->problem, tile[2], steps);
        if (!make_fit(check, &sample->problem, &config))
            return false;
        tb_config_plan(&config, &device, &sample->problem, &sample->plan);
        if (splits_so(&sample->plan, &config, s->split))
            return true;
        if (s->split != SUMMED)
            return false;
    }
    return false;
}

/* Signs make every sum exact, so that one wrong term shows however long k is. */
static tb_test_options options_for(const scenario *s)
{
    return (tb_test_options){.alpha = {0.5, -0.5},
                             .beta = {s->reads_c ? -2 : 0, s->reads_c ? 1 : 0},
                             .data = TB_DATA_SIGNS,
                             .is_padded = true};
}

size_t tb_tiled_samples(const tb_self_check *check, const tb_sample_sizes *sizes, tb_sample *samples)
{
    tb_plan callers;
    tb_config_plan(check->config, check->device, check->problem, &callers);
    size_t count = 0;
    for (size_t i = 0; i < TB_COUNT(scenarios); i++) {
        if (scenarios[i].option && tb_family_param(check->config->family, scenarios[i].option) < 0)
            continue;
        if (scenarios[i].split == SUMMED &&
            tb_config_unused_kernels(check->config) >> TB_KERNEL_SUM_SLICES & 1)
            continue;
        bool is_planned = false;
        for (uint64_t batch = MOST_BATCH; batch > 0 && !is_planned; batch--) {
            samples[count] =
                (tb_sample){scenarios[i].name, sizes->variant(check), .options = options_for(&scenarios[i])};
            is_planned = plan_sample(check, sizes, &scenarios[i], callers.tile, batch, &samples[count]);
        }
        count += is_planned;
    }
    return count;
}

size_t tb_gemm_samples(const tb_self_check *check, tb_sample *samples)
{
    return tb_tiled_samples(check, &(tb_sample_sizes){variant_of, set_sides, set_depth}, samples);
}
