#include "test/support/routines.h"

#include "base/random.h"
#include "test/support/gemm_case.h"
#include "test/support/tensor_case.h"
#include "tuning/util/memory.h"

#include <stdlib.h>
#include <string.h>

/* A multiple of `grain`. */
static size_t size_for(tb_random *random, uint64_t seed, size_t typical, size_t most, size_t grain)
{
    return seed ? grain * (1 + tb_random_below(random, most / grain)) : typical;
}

static clblas_gemm_desc gemm_of_size(clblas_type type, uint64_t seed, size_t most, size_t grain)
{
    tb_random random = {seed};
    size_t m = size_for(&random, seed, 104, most, grain), n = size_for(&random, seed, 200, most, grain);
    clblas_gemm_desc desc = tb_gemm_desc(type, m, n, size_for(&random, seed, 152, most, grain));
    desc.beta[0] = seed % 2 ? 0 : 2;
    return desc;
}

static void open_desc(tb_routine_case *test, const tb_test_device *device, const clblas_gemm_desc *desc,
                      uint64_t seed)
{
    tb_gemm_case *gemm = tb_allocate(1, sizeof *gemm);
    tb_gemm_case_open(gemm, device, desc, TB_DATA_INTEGERS, seed);
    *test = (tb_routine_case){test->routine, gemm, &gemm->desc, gemm->desc.c.buffer};
}

static void open_gemm(tb_routine_case *test, const tb_test_device *device, uint64_t seed)
{
    clblas_gemm_desc desc = gemm_of_size(CLBLAS_F32, seed, 300, 4);
    open_desc(test, device, &desc, seed);
}

static void open_deep_gemm(tb_routine_case *test, const tb_test_device *device, uint64_t seed)
{
    clblas_gemm_desc desc = tb_deep_gemm_desc();
    desc.k = 8000 + size_for(&(tb_random){seed}, seed, 4000, 20000, 1);
    desc.beta[0] = 2;
    open_desc(test, device, &desc, seed);
}

static void open_listed_gemm(tb_routine_case *test, const tb_test_device *device, uint64_t seed)
{
    static const size_t offsets[] = {80000, 0, 40000};
    clblas_gemm_desc desc = gemm_of_size(CLBLAS_F32, seed, 100, 4);
    desc.batch_mode = CLBLAS_BATCH_LISTED;
    desc.batch = TB_COUNT(offsets);
    desc.a.offsets = desc.b.offsets = desc.c.offsets = offsets;
    open_desc(test, device, &desc, seed);
}

/* Every sixteenth is large enough for Hopper's own family. */
static void open_fused_gemm(tb_routine_case *test, const tb_test_device *device, uint64_t seed)
{
    clblas_gemm_desc desc = gemm_of_size(CLBLAS_F16, seed, 300, 8);
    if (seed % 16 == 1) {
        desc.m += 512;
        desc.n += 512;
        desc.k += 2048;
    }
    desc.trans_a = CLBLAS_TRANS;
    desc.bias_mode = CLBLAS_BIAS_PER_ROW;
    desc.activation = CLBLAS_ACTIVATION_RELU;
    open_desc(test, device, &desc, seed);
}

static void open_complex_gemm(tb_routine_case *test, const tb_test_device *device, uint64_t seed)
{
    clblas_gemm_desc desc = gemm_of_size(CLBLAS_C32, seed, 150, 1);
    desc.layout = CLBLAS_ROW_MAJOR;
    desc.trans_b = CLBLAS_CONJ_TRANS;
    desc.alpha[1] = -1;
    desc.a.offset = desc.b.offset = desc.c.offset = 1;
    open_desc(test, device, &desc, seed);
}

static void open_tensor_case(tb_routine_case *test, const tb_test_device *device, const tb_tensor_call *call,
                             uint64_t seed)
{
    tb_tensor_case *inner = tb_allocate(1, sizeof *inner);
    tb_tensor_case_open(inner, device, call, seed);
    *test = (tb_routine_case){test->routine, inner, &inner->call.desc, inner->output.buffer};
}

/* A 3x3 filter with padding. */
static clblas_conv images_of_size(uint64_t seed)
{
    tb_random random = {seed};
    clblas_conv conv = {sizeof conv,        seed % 2 ? CLBLAS_CHANNELS_LAST : CLBLAS_CHANNELS_FIRST,
                        .rank = 2,          .groups = 1,
                        .filter = {3, 3},   .stride = {1, 1},
                        .dilation = {1, 1}, .pad_before = {1, 1},
                        .pad_after = {1, 1}};
    conv.batch = size_for(&random, seed, 1, 3, 1);
    conv.channels = size_for(&random, seed, 8, 16, 4);
    conv.input[0] = size_for(&random, seed, 11, 24, 1);
    conv.input[1] = size_for(&random, seed, 12, 24, 4);
    return conv;
}

static void open_columns(tb_routine_case *test, const tb_test_device *device, uint64_t seed)
{
    tb_tensor_call call = {test->routine->operation,
                           .desc.im2col = {sizeof(clblas_im2col_desc), .type = CLBLAS_F32},
                           .conv = images_of_size(seed)};
    call.desc.im2col.beta = call.operation == CLBLAS_OP_COL2IM ? 2 : 0;
    open_tensor_case(test, device, &call, seed);
}

static void open_conv(tb_routine_case *test, const tb_test_device *device, uint64_t seed)
{
    tb_tensor_call call = {CLBLAS_OP_CONV,
                           .desc.conv = {sizeof(clblas_conv_desc), CLBLAS_F32, .filters = seed ? 32 : 200},
                           .conv = images_of_size(seed)};
    open_tensor_case(test, device, &call, seed);
}

/* The first two of three axes trade places, or with an odd seed the last two. */
static void open_permute(tb_routine_case *test, const tb_test_device *device, uint64_t seed)
{
    tb_random random = {seed};
    size_t a = size_for(&random, seed, 44, 100, 4), b = size_for(&random, seed, 36, 100, 4);
    size_t c = size_for(&random, seed, 3, 8, 1);
    tb_tensor_call call = {.operation = CLBLAS_OP_PERMUTE,
                           .desc.permute = {sizeof(clblas_permute_desc), CLBLAS_F32, .rank = 3,
                                            .lengths = {a, b, c}, .x_strides = {1, a, a * b},
                                            .y_strides = {b, 1, a * b}, .alpha = {2}}};
    if (seed % 2)
        memcpy(call.desc.permute.y_strides, (size_t[]){1, a * c, a}, sizeof(size_t[3]));
    open_tensor_case(test, device, &call, seed);
}

const tb_tested_routine tb_routines[] = {
    {"gemm", CLBLAS_OP_GEMM, true, open_gemm},
    {"im2col", CLBLAS_OP_IM2COL, true, open_columns},
    {"col2im", CLBLAS_OP_COL2IM, true, open_columns},
    {"permute", CLBLAS_OP_PERMUTE, true, open_permute},
    {"conv", CLBLAS_OP_CONV, true, open_conv},
    {"deep gemm", CLBLAS_OP_GEMM, false, open_deep_gemm},
    {"listed gemm", CLBLAS_OP_GEMM, false, open_listed_gemm},
    {"fused fp16 gemm", CLBLAS_OP_GEMM, false, open_fused_gemm},
    {"misaligned complex gemm", CLBLAS_OP_GEMM, false, open_complex_gemm},
};
const size_t tb_routine_count = TB_COUNT(tb_routines);

const tb_tested_routine *tb_routine_named(const char *name)
{
    size_t i = 0;
    while (i + 1 < tb_routine_count && strcmp(tb_routines[i].name, name) != 0)
        i++;
    assert_string_equal(tb_routines[i].name, name);
    return &tb_routines[i];
}

tb_routine_case tb_routine_open(const tb_tested_routine *routine, const tb_test_device *device, uint64_t seed)
{
    tb_routine_case test = {.routine = routine};
    routine->open(&test, device, seed);
    return test;
}

static bool is_gemm(const tb_routine_case *test)
{
    return test->routine->operation == CLBLAS_OP_GEMM;
}

void tb_routine_close(tb_routine_case *test)
{
    if (is_gemm(test))
        tb_gemm_case_close(test->inner);
    else
        tb_tensor_case_close(test->inner);
    free(test->inner);
}

clblas_status tb_routine_call(const tb_routine_case *test, cl_command_queue queue, cl_uint num_wait,
                              const cl_event *wait_list, cl_event *event)
{
    return is_gemm(test) ? clblas_gemm_ex(test->desc, queue, num_wait, wait_list, event)
                         : tb_tensor_case_run(test->inner, queue, num_wait, wait_list, event);
}

size_t tb_routine_check(const tb_routine_case *test)
{
    return is_gemm(test) ? tb_gemm_case_check(test->inner) : tb_tensor_case_check(test->inner);
}

void tb_routine_reset(const tb_routine_case *test)
{
    if (is_gemm(test))
        tb_gemm_case_reset(test->inner);
    else
        tb_tensor_case_reset(test->inner);
}

void tb_routine_make_empty(const tb_routine_case *test)
{
    if (is_gemm(test))
        ((tb_gemm_case *)test->inner)->desc.n = 0;
    else if (test->routine->operation == CLBLAS_OP_PERMUTE)
        ((tb_tensor_case *)test->inner)->call.desc.permute.lengths[1] = 0;
    else
        ((tb_tensor_case *)test->inner)->call.conv.batch = 0;
}

void tb_assert_routine(const tb_routine_case *test, const tb_test_device *device)
{
    tb_routine_reset(test);
    assert_success(tb_routine_call(test, device->queue, 0, NULL, NULL));
    if (tb_routine_check(test))
        fail_msg("%s is wrong", test->routine->name);
}
