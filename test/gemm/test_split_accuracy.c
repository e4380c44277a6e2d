/* Split fp32 keeps its documented bound on awkward inputs, and puts infinities and NaN where fp32 does. On
 * any device the splitting kernel runs, and the host takes the three products of its copies. Where hopper or
 * mma can run, they take them too. */
#include "api/dispatch.h"
#include "base/text.h"
#include "cl/gemm/split_layout.h"
#include "ops/gemm/tiling.h"
#include "test/support/draw.h"
#include "test/support/gemm_draw.h"
#include "test/support/made_up.h"
#include "tuning/util/memory.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

enum { M = 70, N = 45, K = 600, WORKSPACE_BYTES = 8 << 20, LOCAL_BYTES = 34 << 10 };

/* One real number of a row of op(A) or a column of op(B). */
typedef double input(tb_random *random, bool is_a, int line);

static double signed_input(tb_random *random, bool is_a, int line)
{
    (void)is_a, (void)line;
    return 2 * tb_random_unit(random) - 1;
}

static double positive_input(tb_random *random, bool is_a, int line)
{
    return fabs(signed_input(random, is_a, line));
}

static double graded_input(tb_random *random, bool is_a, int line)
{
    return ldexp(signed_input(random, is_a, line), (int)tb_random_below(random, 60) - line);
}

static double sparse_input(tb_random *random, bool is_a, int line)
{
    return line % 9 && one_in(random, 20) ? graded_input(random, is_a, line) : 0;
}

/* The results run from normal numbers, through subnormal ones, to 0. */
static double subnormal_input(tb_random *random, bool is_a, int line)
{
    return ldexp(signed_input(random, is_a, line), is_a ? -120 - line % 30 : 100 - 3 * line);
}

/* Each line's largest number lies just under a power of two, up to FLT_MAX. */
static double huge_input(tb_random *random, bool is_a, int line)
{
    double fraction = one_in(random, 50) ? 1 - FLT_EPSILON / 2 : signed_input(random, is_a, line);
    return ldexp(fraction, is_a ? 128 - line : -12 - 2 * line);
}

/* Infinities meet zeros, each other, and numbers too small for fp16. */
static double special_input(tb_random *random, bool is_a, int line)
{
    if (line % 3 == 0 && one_in(random, K))
        return one_in(random, 8) ? NAN : one_in(random, 2) ? INFINITY : -INFINITY;
    return one_in(random, 8) ? 0 : ldexp(signed_input(random, is_a, line), one_in(random, 3) ? -100 : 0);
}

typedef struct {
    tb_gemm_case gemm;
    /* A's rows and B's columns as the product sees them, and their sizes as the bound counts them. */
    double complex a[M][K], b[N][K];
    double a_sizes[M][K], b_sizes[N][K];
    double complex result[N][M];
} trial;

static bool is_finite(double complex x)
{
    return isfinite(creal(x)) && isfinite(cimag(x));
}

static void measure_line(const double complex line[K], int block_length, double sizes[K])
{
    for (int first = 0; first < K; first += block_length) {
        int end = (int)tb_min(first + block_length, K);
        double largest = 0;
        for (int l = first; l < end; l++)
            largest = fmax(largest, is_finite(line[l]) ? cabs(line[l]) : 0);
        for (int l = first; l < end; l++)
            sizes[l] = line[l] == 0 ? 0 : fmax(cabs(line[l]), 0x1p-18 * largest);
    }
}

static void fill(trial *t, bool is_a, input *draw, tb_random *random)
{
    const tb_operand *operand = is_a ? &t->gemm.a : &t->gemm.b;
    const tb_type *type = operand->type;
    for (int line = 0; line < (is_a ? M : N); line++) {
        double complex *values = is_a ? t->a[line] : t->b[line];
        for (int l = 0; l < K; l++) {
            float real = (float)draw(random, is_a, line);
            values[l] = CMPLX(real, type->is_complex ? (float)draw(random, is_a, line) : 0);
            tb_put_c(type, operand->host,
                     tb_operand_index(&t->gemm, operand, 0, is_a ? line : l, is_a ? l : line),
                     operand->conjugated ? conj(values[l]) : values[l]);
        }
        measure_line(values, TB_SPLIT_BLOCK / (1 + type->is_complex),
                     is_a ? t->a_sizes[line] : t->b_sizes[line]);
    }
    assert_success(clEnqueueWriteBuffer(t->gemm.device->queue,
                                        (is_a ? t->gemm.desc.a : t->gemm.desc.b).buffer, CL_TRUE, 0,
                                        operand->elements * type->bytes, operand->host, 0, NULL, NULL));
}

static bool is_within(double got, double expected, double bound)
{
    return isnan(expected) ? isnan(got)
                           : got == expected || (isfinite(expected) && fabs(got - expected) <= bound);
}

/* Returns how many results are infinite. C's complex product would turn some NaNs into infinities. */
static int assert_result(const trial *t, bool applies_alpha, const char *who, const char *data)
{
    const tb_type *type = t->gemm.c.type;
    int infinities = 0;
    for (int i = 0; i < M * N; i++) {
        const double complex *a = t->a[i % M], *b = t->b[i / M], got = t->result[i / M][i % M];
        double real = 0, imaginary = 0, sizes = 0, magnitude = 0;
        for (int l = 0; l < K; l++) {
            real += creal(a[l]) * creal(b[l]) - cimag(a[l]) * cimag(b[l]);
            imaginary += type->is_complex ? creal(a[l]) * cimag(b[l]) + cimag(a[l]) * creal(b[l]) : 0;
            magnitude += tb_modulus(a[l]) * tb_modulus(b[l]);
            sizes += t->a_sizes[i % M][l] * t->b_sizes[i / M][l];
        }
        double bound = (1 + type->is_complex) *
                           (tb_sum_error_factor(K) * 0x1p-24 * magnitude + TB_SPLIT_PRODUCT_ERROR * sizes) +
                       4 * FLT_TRUE_MIN;
        infinities += isinf(real) != 0;
        /* Every kernel multiplies its sums by alpha, and the 0 of a complex 1 makes NaN of an infinity. */
        if (type->is_complex && applies_alpha) {
            const double sum_real = real;
            real -= 0 * imaginary;
            imaginary += 0 * sum_real;
        }
        if (!is_within(creal(got), real, bound) || !is_within(cimag(got), imaginary, bound))
            fail_msg("%s, %s, %s: C(%d, %d) is (%.9g, %.9g), not (%.9g, %.9g) within %g", who, type->name,
                     data, i % M, i / M, creal(got), cimag(got), real, imaginary, bound);
    }
    return infinities;
}

static void multiply_on_device(trial *t, const tb_config *config)
{
    const tb_operand *c = &t->gemm.c;
    tb_gemm_case_reset(&t->gemm);
    assert_success(tb_run_config(&t->gemm, config));
    assert_success(clEnqueueReadBuffer(t->gemm.device->queue, t->gemm.desc.c.buffer, CL_TRUE, 0,
                                       c->elements * c->type->bytes, t->gemm.result, 0, NULL, NULL));
    for (int i = 0; i < M * N; i++)
        t->result[i / M][i % M] =
            tb_get_c(c->type, t->gemm.result, tb_operand_index(&t->gemm, c, 0, i % M, i / M));
}

/* Runs only the splitting kernel of hopper's plan, which needs no PTX. */
static void split_operands(const trial *t, tb_plan *plan)
{
    static const char source[] =
        "#undef PTX_ARCH\n#define PTX_ARCH 0\n#define SPLITS_FP32 1\n"
        "#define EXPANDS_A IS_COMPLEX\n#define TILE_N (64 * WARPGROUPS)\n#define TILE_K 16\n"
        "#include \"gemm/split_fp32.h\"\n";
    const tb_device h100 = made_up_nvidia("NVIDIA H100", 90, 580);
    tb_queue_state *queue_state;
    tb_call call;
    tb_config config;
    tb_program_spec spec;
    assert_success(tb_queue_state_open(t->gemm.device->queue, &queue_state));
    assert_success(tb_call_form(&call, &tb_gemm_op, &t->gemm.desc, t->gemm.device->context));
    tb_family_default(tb_family_find(&tb_gemm_op, "hopper"), &h100, &call.problem, &config);
    tb_config_plan(&config, &h100, &call.problem, plan);
    assert_in_range(plan->scratch_bytes, 1, WORKSPACE_BYTES);
    tb_config_program(&config, &h100, &call.problem, &spec);
    spec.source = source;
    tb_append(spec.options, sizeof spec.options, " -I cl");
    tb_prepared prepared = {.family = config.family, .plan = *plan};
    prepared.plan.launch_count = 1;
    assert_success(tb_programs_get(&queue_state->context_state->programs, &spec, &prepared.program));
    assert_success(tb_enqueue_prepared(queue_state, &prepared, &call));
    tb_call_close(&call);
    tb_queue_state_close(queue_state);
}

/* A line of a copy, and the scale of its first block. */
typedef struct {
    const uint16_t *parts, *scales;
    size_t scale_pitch;
} split_line;

static double dot_of_split(split_line a, split_line b, size_t length)
{
    static double fp16[UINT16_MAX + 1];
    for (uint16_t bits = fp16[1] != 0 ? 0 : UINT16_MAX; bits > 0; bits--)
        fp16[bits] = tb_type_of(CLBLAS_F16)->get(&bits, 0);
    const tb_type *bf16 = tb_type_of(CLBLAS_BF16);
    double total = 0;
    for (size_t block = 0; block * TB_SPLIT_BLOCK < length; block++) {
        double sum = 0, scale = bf16->get(a.scales, block * a.scale_pitch) *
                                bf16->get(b.scales, block * b.scale_pitch);
        for (size_t l = block * TB_SPLIT_BLOCK; l < tb_min((block + 1) * TB_SPLIT_BLOCK, length); l++) {
            size_t high = l / 16 * 32 + l % 16, low = high + 16;
            double a_high = fp16[a.parts[high]], b_high = fp16[b.parts[high]];
            sum += a_high * b_high + a_high * fp16[b.parts[low]] + fp16[a.parts[low]] * b_high;
        }
        total += scale * scale * sum;
    }
    return total;
}

static void multiply_on_host(trial *t)
{
    tb_plan plan;
    split_operands(t, &plan);
    uint16_t *scratch = tb_allocate(plan.scratch_bytes, 1);
    assert_success(clEnqueueReadBuffer(t->gemm.device->queue, t->gemm.desc.workspace, CL_TRUE, 0,
                                       plan.scratch_bytes, scratch, 0, NULL, NULL));
    const tb_gemm_schedule *s = (const tb_gemm_schedule *)plan.schedule;
    const size_t parts = 1 + t->gemm.c.type->is_complex, words = 2 * parts;
    const tb_gemm_matrix a = s->packed_a, b = s->packed_b;
    for (size_t i = 0; i < (size_t)M * N; i++) {
        double sums[2] = {0};
        for (size_t part = 0; part < parts; part++)
            sums[part] = dot_of_split(
                (split_line){scratch + words * (a.offset + (i % M * parts + part) * a.ld),
                             scratch + words * (a.offset + a.stride) + i % M, s->tiles_m * plan.tile[0]},
                (split_line){scratch + words * (b.offset + i / M * b.ld),
                             scratch + words * (b.offset + b.stride) + i / M, s->tiles_n * plan.tile[1]},
                a.ld * parts);
        t->result[i / M][i % M] = CMPLX((float)sums[0], (float)sums[1]);
    }
    free(scratch);
}

static void assert_every_input(const tb_test_device *device, clblas_gemm_desc desc)
{
    static const struct {
        const char *name;
        input *draw;
    } inputs[] = {{"signed", signed_input},  {"positive", positive_input},   {"graded", graded_input},
                  {"sparse", sparse_input},  {"subnormal", subnormal_input}, {"huge", huge_input},
                  {"special", special_input}};
    static const char *const families[] = {"hopper", "mma"};
    if (device->target.device.local_bytes < LOCAL_BYTES ||
        tb_device_group_limit(&device->target.device) < TB_SPLIT_THREADS)
        skip_because("the splitting kernel's work-group does not fit this device");
    desc.math = CLBLAS_MATH_SPLIT;
    desc.workspace_mode = CLBLAS_WORKSPACE_SUPPLIED;
    desc.workspace_bytes = WORKSPACE_BYTES;
    desc.workspace = tb_test_buffer(device, WORKSPACE_BYTES, NULL);
    trial *t = tb_allocate(1, sizeof *t);
    tb_random random = {tb_test_setting("TEST_SEED", 1)};
    tb_gemm_case_open(&t->gemm, device, &desc, TB_DATA_INTEGERS, 1);
    const tb_problem problem = tb_problem_of(&t->gemm.desc);
    for (size_t i = 0; i < TB_COUNT(inputs); i++) {
        fill(t, true, inputs[i].draw, &random);
        fill(t, false, inputs[i].draw, &random);
        multiply_on_host(t);
        int infinities = assert_result(t, false, "the host", inputs[i].name);
        assert_true((infinities > 0) == (inputs[i].draw == special_input));
        for (size_t f = 0; f < TB_COUNT(families); f++) {
            tb_config config;
            tb_family_default(tb_family_find(&tb_gemm_op, families[f]), &device->target.device, &problem,
                              &config);
            if (!config.family)
                continue;
            multiply_on_device(t, &config);
            assert_result(t, true, families[f], inputs[i].name);
        }
    }
    tb_gemm_case_close(&t->gemm);
    clReleaseMemObject(desc.workspace);
    free(t);
}

static void test_real_inputs(void **state)
{
    assert_every_input(*state, tb_gemm_desc(CLBLAS_F32, M, N, K));
}

static void test_complex_inputs(void **state)
{
    clblas_gemm_desc desc = tb_gemm_desc(CLBLAS_C32, M, N, K);
    desc.trans_a = CLBLAS_CONJ_TRANS;
    desc.trans_b = CLBLAS_TRANS;
    assert_every_input(*state, desc);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_real_inputs),
                                       cmocka_unit_test(test_complex_inputs)};
    return cmocka_run_group_tests(tests, tb_test_device_setup, tb_test_device_teardown);
}
