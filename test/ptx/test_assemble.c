/* The tensor-core families' default configs assemble for the GPUs that they serve. Nothing here needs one. */
#include "ops/gemm/gemm.h"
#include "test/support/made_up.h"
#include "test/support/test.h"
#include "tuning/util/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

enum { TOOLS_MISSING = 77, REPORT_BYTES = 8192, OLDER_LOCAL_BYTES = 48 * 1024 };

typedef struct {
    const char *family;
    unsigned arch;
    clblas_type type;
    uint64_t size, trans_a;
    clblas_math math;
} sample;

/* The oldest driver on which the family is offered for the GPU, and that driver's PTX ISA. */
typedef struct {
    unsigned driver;
    const char *ptx_version;
} toolchain;

static toolchain oldest_toolchain(sample s, const tb_problem *problem)
{
    if (s.arch >= 100)
        return (toolchain){570, "8.7"};
    if (strcmp(s.family, "hopper") == 0)
        return (toolchain){555, "8.5"};
    if (problem->op == &tb_gemm_op && tb_gemm_is_fp8(problem))
        return (toolchain){550, "8.4"};
    /* ptxas knows sm_90a from PTX ISA 8.0 on. */
    return s.arch == 90   ? (toolchain){525, "8.0"}
           : s.arch == 89 ? (toolchain){520, "7.8"}
                          : (toolchain){470, "7.4"};
}

static void assemble_for(sample s, tb_problem problem, char report[REPORT_BYTES])
{
    tb_device device = made_up_nvidia("NVIDIA", s.arch, oldest_toolchain(s, &problem).driver);
    tb_config config;
    tb_family_default(tb_family_find(problem.op, s.family), &device, &problem, &config);
    assert_non_null(config.family);
    tb_program_spec spec;
    tb_config_program(&config, &device, &problem, &spec);

    char *command = tb_format("PTX_VERSION=%s test/ptx/assemble %d \"$TMPDIR/kernel.cubin\" cl/%s/%s.cl %s",
                              oldest_toolchain(s, &problem).ptx_version, (int)s.arch, problem.op->name,
                              s.family, spec.options);
    FILE *output = popen(command, "r"); // NOLINT(cert-env33-c): the text is our own
    free(command);
    assert_non_null(output);
    report[fread(report, 1, REPORT_BYTES - 1, output)] = '\0';
    int status = pclose(output);
    if (WEXITSTATUS(status) == TOOLS_MISSING)
        skip_because("clang or ptxas is not installed");
    if (status)
        fail_msg("sm_%d, %s: %s", (int)s.arch, spec.options, report);
}

static void assemble(sample s, char report[REPORT_BYTES])
{
    tb_problem problem = made_up_gemm(s.type, s.size, s.size, s.size);
    problem.field[TB_GEMM_TRANS_A] = s.trans_a;
    problem.field[TB_GEMM_TF32] = s.math == CLBLAS_MATH_TF32;
    problem.field[TB_GEMM_SPLIT_FP32] = s.math == CLBLAS_MATH_SPLIT;
    /* 16-bit results have activations of their own in PTX, which the bf16 samples take along. */
    problem.field[TB_GEMM_ACTIVATION] = s.type == CLBLAS_BF16 ? CLBLAS_ACTIVATION_GELU_TANH : 0;
    assemble_for(s, problem, report);
}

static long most_local_bytes(const char *report)
{
    long most = 0;
    for (const char *end = report; (end = strstr(end, " bytes smem")); end++) {
        long bytes = strtol(memrchr(report, ' ', (size_t)(end - report)), NULL, 10);
        most = bytes > most ? bytes : most;
    }
    return most;
}

static void test_mma_fits_48_kb_and_the_oldest_drivers(void **state)
{
    (void)state;
    static const sample samples[] = {
        {"mma", 80, CLBLAS_F16, 4096, 0, 0},
        {"mma", 80, CLBLAS_F64, 4096, 1, 0},
        {"mma", 80, CLBLAS_F32, 4096, 0, CLBLAS_MATH_TF32},
        {"mma", 86, CLBLAS_BF16, 4096, 1, 0},
        {"mma", 86, CLBLAS_F16, 4095, 0, 0},
        {"mma", 89, CLBLAS_F16, 256, 1, 0},
        {"mma", 89, CLBLAS_BF16, 4094, 0, 0},
        {"mma", 87, CLBLAS_F16, 512, 0, 0},
        {"mma", 90, CLBLAS_F16, 4096, 0, 0},
        {"mma", 90, CLBLAS_F64, 4096, 0, 0},
        {"mma", 100, CLBLAS_F64, 4096, 0, 0},
        {"mma", 120, CLBLAS_BF16, 4096, 1, 0},
        {"mma", 80, CLBLAS_F32, 4096, 0, CLBLAS_MATH_SPLIT},
        {"mma", 80, CLBLAS_C32, 999, 2, CLBLAS_MATH_SPLIT},
    };
    for (size_t i = 0; i < TB_COUNT(samples); i++) {
        char report[REPORT_BYTES];
        assemble(samples[i], report);
        assert_in_range(most_local_bytes(report), 1, OLDER_LOCAL_BYTES);
    }
}

/* ptxas's notes from C7500 on tell of wgmma that it has serialised, or of registers that it cannot shift. */
static void test_hopper_keeps_its_pipeline(void **state)
{
    (void)state;
    static const sample samples[] = {{"hopper", 90, CLBLAS_F16, 4096, 0, 0},
                                     {"hopper", 90, CLBLAS_BF16, 999, 1, 0},
                                     {"hopper", 90, CLBLAS_F32, 4096, 0, CLBLAS_MATH_TF32},
                                     {"hopper", 90, CLBLAS_F32, 4096, 0, CLBLAS_MATH_SPLIT},
                                     {"hopper", 90, CLBLAS_C32, 4096, 0, CLBLAS_MATH_SPLIT}};
    for (size_t i = 0; i < TB_COUNT(samples); i++) {
        char report[REPORT_BYTES];
        assemble(samples[i], report);
        if (strstr(report, "C75"))
            fail_msg("%s", report);
    }
}

static void test_convolutions_assemble(void **state)
{
    (void)state;
    static const struct {
        sample on;
        const char *layer;
    } layers[] = {
        {{"hopper", 90, .type = CLBLAS_F16}, "channels_last=1 n=32 bias=1 residual=1 activation=1"},
        {{"hopper", 90, .type = CLBLAS_BF16}, "channels_last=1 pass=1 stride_w=2 d=4 t=3"},
        {{"hopper", 90, .type = CLBLAS_F16}, "channels_last=1 pass=2 n=32"},
        {{"hopper", 90, .type = CLBLAS_F16}, "channels_last=1 pass=1 r=1 s=1"},
        {{"mma", 80, .type = CLBLAS_F16}, "channels_last=1 n=32 k=256"},
        {{"mma", 86, .type = CLBLAS_BF16}, "pass=2 c=3"},
        {{"mma", 90, .type = CLBLAS_F32}, "pass=1 bias=1"},
        {{"stem", 80, .type = CLBLAS_F16}, "c=3 r=11 s=11"},
    };
    for (size_t i = 0; i < TB_COUNT(layers); i++) {
        char report[REPORT_BYTES];
        assemble_for(layers[i].on, made_up_layer(layers[i].on.type, layers[i].layer), report);
        if (strstr(report, "C75"))
            fail_msg("%s", report);
        if (layers[i].on.arch < 90)
            assert_in_range(most_local_bytes(report), 1, OLDER_LOCAL_BYTES);
    }
}

static void test_quantised_and_mixed_types_assemble(void **state)
{
    (void)state;
    static const struct {
        sample gpu;
        clblas_type a, b;
        uint64_t n;
    } cases[] = {
        {{"mma", 80, CLBLAS_F16, 4096, 1, 0}, CLBLAS_Q4_0, 0, 1},
        {{"mma", 86, CLBLAS_F32, 4096, 1, 0}, 0, CLBLAS_Q8_0, 512},
        {{"mma", 80, CLBLAS_F16, 199, 0, 0}, CLBLAS_I8, CLBLAS_I8, 99},
        {{"mma", 89, CLBLAS_BF16, 512, 1, 0}, CLBLAS_E4M3, CLBLAS_E5M2, 512},
        {{"hopper", 90, CLBLAS_F16, 4096, 1, 0}, CLBLAS_E4M3, CLBLAS_E4M3, 4096},
        {{"hopper", 90, CLBLAS_F32, 4096, 0, 0}, CLBLAS_I8, CLBLAS_I8, 4096},
        {{"hopper", 90, CLBLAS_BF16, 4096, 1, 0}, CLBLAS_Q4_0, 0, 512},
    };
    for (size_t i = 0; i < TB_COUNT(cases); i++) {
        sample s = cases[i].gpu;
        tb_problem problem;
        tb_problem_init(&problem, &tb_gemm_op);
        uint64_t *f = problem.field;
        f[TB_PRECISION] = s.type;
        f[TB_GEMM_M] = f[TB_GEMM_K] = s.size;
        f[TB_GEMM_N] = cases[i].n;
        f[TB_GEMM_TRANS_A] = s.trans_a;
        f[TB_GEMM_A_TYPE] = cases[i].a;
        f[TB_GEMM_B_TYPE] = cases[i].b;
        assert_int_equal(tb_problem_complete(&problem), 0);
        char report[REPORT_BYTES];
        assemble_for(s, problem, report);
        if (strstr(report, "C75") || (s.arch != 90 && most_local_bytes(report) > OLDER_LOCAL_BYTES))
            fail_msg("%s", report);
    }
}

/* In the PTX's order: every acquire is followed by a commit and a full wait, ahead of any tensor copy. */
static void test_hopper_flushes_the_maps_that_it_acquires(void **state)
{
    (void)state;
    char report[REPORT_BYTES], line[256];
    assemble((sample){"hopper", 90, CLBLAS_F16, 4096, 0, 0}, report);
    FILE *ptx = fopen(made_up_path("kernel.cubin.ptx"), "r");
    assert_non_null(ptx);
    enum { FLUSHED, ACQUIRED, COMMITTED } maps = FLUSHED;
    int acquires = 0, flushes = 0;
    while (fgets(line, sizeof line, ptx)) {
        if (strstr(line, "fence.proxy.tensormap::generic.acquire")) {
            acquires++;
            maps = ACQUIRED;
        } else if (maps == ACQUIRED && strstr(line, "cp.async.bulk.commit_group")) {
            maps = COMMITTED;
        } else if (maps == COMMITTED && strstr(line, "cp.async.bulk.wait_group.read 0")) {
            flushes++;
            maps = FLUSHED;
        } else if (strstr(line, "cp.async.bulk.tensor") || strstr(line, "bra")) {
            assert_int_equal(maps, FLUSHED);
        }
    }
    fclose(ptx);
    assert_int_equal(acquires, 5);
    assert_int_equal(flushes, 2); /* one for A and B, and one for C */
}

static void test_single_fp64_chain_is_illegal(void **state)
{
    (void)state;
    tb_device device = made_up_nvidia("NVIDIA", 90, 580);
    tb_problem problem = made_up_gemm(CLBLAS_F64, 512, 512, 512);
    tb_config config;
    assert_int_equal(tb_config_parse(&tb_gemm_op, "mma TILE_N=32 TILE_K=32 MMA_K=8 AHEAD=1", &config), 0);
    assert_contains(tb_config_why_invalid(&config, &device, &problem), "two blocks");
    tb_problem complex_problem = made_up_gemm(CLBLAS_C64, 512, 512, 512);
    assert_contains(tb_config_why_invalid(&config, &device, &complex_problem), "two blocks");
    config.values[tb_family_param(config.family, "WARP_N")] = 16;
    assert_null(tb_config_why_invalid(&config, &device, &problem));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_mma_fits_48_kb_and_the_oldest_drivers),
        cmocka_unit_test(test_hopper_keeps_its_pipeline),
        cmocka_unit_test(test_convolutions_assemble),
        cmocka_unit_test(test_quantised_and_mixed_types_assemble),
        cmocka_unit_test(test_hopper_flushes_the_maps_that_it_acquires),
        cmocka_unit_test(test_single_fp64_chain_is_illegal),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
