/* cuBLASLt 13, loaded at run time, for the 8-bit products that cuBLAS's GEMM lacks. Of the algorithms that
 * its heuristics rank first, the fastest is raced. The declarations and codes are those of its documented C
 * interface. */
#include "base/array.h"
#include "bench/peers/cublas.h"
#include "bench/peers/cuda.h"
#include "ops/gemm/gemm.h"
#include "tuning/timing/timing.h"

enum { COMPUTE_32F = 68, COMPUTE_32I = 72, SCALE_VECTOR = 3, REDUCTION_IN_COMPUTE_TYPE = 2 };
enum {
    DESC_TRANS_A = 3,
    DESC_A_SCALES = 17,
    DESC_FAST_SUMS = 25,
    DESC_A_SCALE_MODE = 31
}; /* B's come next */
enum { PREFERENCE_WORKSPACE_BYTES = 1, PREFERENCE_REDUCTIONS = 3 };
enum { ALGORITHMS = 8, WORKSPACE_BYTES = 64 << 20 };

typedef struct {
    uint64_t algorithm[8];
    size_t workspace_bytes;
    int state;
    float waves;
    int reserved[4];
} heuristic_result;

static struct {
    int (*create)(void **handle);
    int (*create_desc)(void **desc, int compute_type, int scalar_type);
    int (*set_desc)(void *desc, int attribute, const void *value, size_t bytes);
    int (*destroy_desc)(void *desc);
    int (*create_layout)(void **layout, int type, uint64_t rows, uint64_t columns, int64_t ld);
    int (*destroy_layout)(void *layout);
    int (*create_preference)(void **preference);
    int (*set_preference)(void *preference, int attribute, const void *value, size_t bytes);
    int (*rank)(void *handle, void *desc, void *a, void *b, void *c, void *d, void *preference, int wanted,
                heuristic_result *results, int *count);
} lt;

typedef int matmul_function(void *handle, void *desc, const void *alpha, const void *a, void *a_layout,
                            const void *b, void *b_layout, const void *beta, const void *c, void *c_layout,
                            void *d, void *d_layout, const void *algorithm, void *workspace,
                            size_t workspace_bytes, void *stream);

static void *handle, *preference, *workspace;

/* Of the problem that is being raced. */
static struct {
    void *desc, *layouts[TB_GEMM_C + 1];
    union {
        float fp32;
        int32_t int32;
    } alpha, beta;
    heuristic_result chosen;
} current;

/* Its 8-bit kernels need both operands along k. It cannot scale integer sums into a float type. */
static const char *matmul_name(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    bool has_types = tb_gemm_is_fp8(problem)
                         ? f[TB_GEMM_A_TYPE] == CLBLAS_E4M3 || f[TB_GEMM_B_TYPE] == CLBLAS_E4M3
                         : f[TB_GEMM_INT32_OUT];
    bool has_layout =
        tb_gemm_is_k_major(problem, TB_GEMM_A) && tb_gemm_is_k_major(problem, TB_GEMM_B) &&
        f[TB_GEMM_ALIGN_A] + f[TB_GEMM_ALIGN_B] + f[TB_GEMM_ALIGN_C] == 3ULL * TB_FULL_ALIGNMENT;
    bool has_scales =
        (f[TB_GEMM_A_SCALES] == CLBLAS_SCALES_VECTOR) == (f[TB_GEMM_B_SCALES] == CLBLAS_SCALES_VECTOR);
    return has_types && has_layout && has_scales && f[TB_GEMM_BATCH] == 1 && !tb_has_epilogue(problem)
               ? "cublasLtMatmul"
               : NULL;
}

static void forget_problem(void)
{
    if (current.desc)
        lt.destroy_desc(current.desc);
    for (size_t i = 0; i < TB_COUNT(current.layouts); i++)
        if (current.layouts[i])
            lt.destroy_layout(current.layouts[i]);
    memset(&current, 0, sizeof current);
}

static int describe_scales(const tb_contender_call *call)
{
    const uint64_t *f = call->test->problem.field;
    const int mode = SCALE_VECTOR;
    size_t operand = TB_GEMM_C + 1; /* without a bias, the scales follow C */
    int code = 0;
    for (int i = 0; i < 2 && !code; i++) {
        if (f[TB_GEMM_A_SCALES + i])
            code = lt.set_desc(current.desc, DESC_A_SCALES + i, &call->operands[operand++], sizeof(void *));
        if (f[TB_GEMM_A_SCALES + i] == CLBLAS_SCALES_VECTOR && !code)
            code = lt.set_desc(current.desc, DESC_A_SCALE_MODE + i, &mode, sizeof mode);
    }
    return code;
}

static clblas_status describe(const tb_contender_call *call)
{
    const tb_problem *problem = &call->test->problem;
    const clblas_gemm_desc *d = call->test->desc;
    const clblas_matrix *matrices[] = {&d->a, &d->b, &d->c};
    const int transposed = tb_cublas_operation(CLBLAS_TRANS);
    const int8_t fast_sums = (int8_t)problem->field[TB_GEMM_FAST_SUMS];
    forget_problem();
    if (tb_gemm_is_fp8(problem)) {
        current.alpha.fp32 = (float)d->alpha[0];
        current.beta.fp32 = (float)d->beta[0];
    } else {
        current.alpha.int32 = (int32_t)d->alpha[0];
        current.beta.int32 = (int32_t)d->beta[0];
    }
    int code = lt.create_desc(&current.desc, tb_gemm_is_fp8(problem) ? COMPUTE_32F : COMPUTE_32I,
                              tb_cuda_type(tb_gemm_sum_type(problem)));
    code = code ? code : lt.set_desc(current.desc, DESC_TRANS_A, &transposed, sizeof transposed);
    code = code ? code : lt.set_desc(current.desc, DESC_FAST_SUMS, &fast_sums, sizeof fast_sums);
    code = code ? code : describe_scales(call);
    for (tb_gemm_operand i = TB_GEMM_A; i <= TB_GEMM_C && !code; i++) {
        tb_gemm_storage stored = tb_gemm_stored(problem, i);
        code = lt.create_layout(&current.layouts[i], tb_cuda_type(tb_gemm_type(problem, i)), stored.rows,
                                stored.columns, (int64_t)matrices[i]->ld);
    }
    return tb_check_code(code, "a descriptor of cuBLASLt");
}

static clblas_status multiply(const tb_contender_call *call, const heuristic_result *algorithm, void *output)
{
    void *const *layouts = current.layouts;
    return tb_check_code(((matmul_function *)call->function)(
                             handle, current.desc, &current.alpha, call->operands[TB_GEMM_A],
                             layouts[TB_GEMM_A], call->operands[TB_GEMM_B], layouts[TB_GEMM_B], &current.beta,
                             call->operands[TB_GEMM_C], layouts[TB_GEMM_C], output, layouts[TB_GEMM_C],
                             algorithm->algorithm, workspace, WORKSPACE_BYTES, NULL),
                         "cublasLtMatmul");
}

static clblas_status matmul(const tb_contender_call *call)
{
    return multiply(call, &current.chosen, call->operands[TB_GEMM_C]);
}

typedef struct {
    const tb_contender_call *call;
    const heuristic_result *algorithm;
    void *output; /* in place of C, which must stay as it is */
} trial;

static clblas_status enqueue_trial(void *context)
{
    const trial *t = context;
    return multiply(t->call, t->algorithm, t->output);
}

static clblas_status finish_trial(void *context)
{
    (void)context;
    return tb_cuda_finish();
}

static void choose_fastest(const tb_contender_call *call, const heuristic_result *ranked, size_t count,
                           void *output)
{
    trial trials[ALGORITHMS];
    tb_timed timed[ALGORITHMS];
    for (size_t i = 0; i < count; i++) {
        trials[i] = (trial){call, &ranked[i], output};
        timed[i] = (tb_timed){enqueue_trial, &trials[i], .finish = finish_trial};
    }
    tb_time_in_turns(timed, count, 3);
    size_t best = 0;
    for (size_t i = 1; i < count; i++)
        if (!timed[i].status && (timed[best].status || timed[i].ms < timed[best].ms))
            best = i;
    current.chosen = ranked[best];
}

// NOLINTNEXTLINE(readability-non-const-parameter): it is a hook's type
static clblas_status choose(const tb_contender_call *call, size_t rank, bool *has_next)
{
    (void)rank;
    (void)has_next;
    heuristic_result ranked[ALGORITHMS];
    int count = 0;
    void *const *layouts = current.layouts, *output = NULL;
    clblas_status status = describe(call);
    if (!status)
        status = tb_check_code(lt.rank(handle, current.desc, layouts[TB_GEMM_A], layouts[TB_GEMM_B],
                                       layouts[TB_GEMM_C], layouts[TB_GEMM_C], preference, ALGORITHMS, ranked,
                                       &count),
                               "cublasLtMatmulAlgoGetHeuristic");
    if (!status && !count)
        status = tb_fail(CLBLAS_UNSUPPORTED, "cuBLASLt has no algorithm for it");
    if (status ||
        (status = tb_cuda_allocate(tb_test_operand_bytes(&call->test->operands[TB_GEMM_C]), &output)))
        return status;
    choose_fastest(call, ranked, (size_t)count, output);
    tb_cuda_release(output);
    return CLBLAS_SUCCESS;
}

static clblas_status load(const tb_target *target, cl_context context)
{
    (void)context;
    const tb_symbol symbols[] = {{"cublasLtCreate", &lt.create},
                                 {"cublasLtMatmulDescCreate", &lt.create_desc},
                                 {"cublasLtMatmulDescSetAttribute", &lt.set_desc},
                                 {"cublasLtMatmulDescDestroy", &lt.destroy_desc},
                                 {"cublasLtMatrixLayoutCreate", &lt.create_layout},
                                 {"cublasLtMatrixLayoutDestroy", &lt.destroy_layout},
                                 {"cublasLtMatmulPreferenceCreate", &lt.create_preference},
                                 {"cublasLtMatmulPreferenceSetAttribute", &lt.set_preference},
                                 {"cublasLtMatmulAlgoGetHeuristic", &lt.rank}};
    const uint64_t bytes = WORKSPACE_BYTES;
    const uint32_t reductions = REDUCTION_IN_COMPUTE_TYPE; /* as ours */
    clblas_status status = tb_cuda_load(target);
    if (status ||
        (status = tb_load_library("libcublasLt.so.13", symbols, TB_COUNT(symbols), &tb_cublaslt.library)) ||
        (status = tb_cuda_allocate(bytes, &workspace)))
        return status;
    int code = lt.create(&handle);
    code = code ? code : lt.create_preference(&preference);
    code = code ? code : lt.set_preference(preference, PREFERENCE_WORKSPACE_BYTES, &bytes, sizeof bytes);
    code = code ? code : lt.set_preference(preference, PREFERENCE_REDUCTIONS, &reductions, sizeof reductions);
    return tb_check_code(code, "the set-up of cuBLASLt");
}

static const tb_peer_memory memory = {tb_cuda_allocate, tb_cuda_release, tb_cuda_copy, tb_cuda_finish};

tb_contender tb_cublaslt = {"cublaslt", .memory = &memory, .load = load, .choose = choose,
                            .first_adaptor = {&tb_gemm_op, matmul_name, .enqueue = matmul}};
