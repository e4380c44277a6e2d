/* OpenBLAS, loaded at run time so that its settings can be made first. */
#include "bench/peers/openblas.h"

#include "base/array.h"
#include "base/sizes.h"
#include "ops/gemm/gemm.h"
#include "ops/matvec/matvec.h"
#include "platform/commands/this_process.h"

#include <stdlib.h>
#include <string.h>

enum { PAGE_BYTES = 4096 };

static clblas_status allocate(size_t bytes, void **address)
{
    *address = aligned_alloc(PAGE_BYTES, tb_ceil_div(bytes, PAGE_BYTES) * PAGE_BYTES);
    return *address ? CLBLAS_SUCCESS : tb_out_of_memory();
}

static clblas_status copy(void *to, const void *from, size_t bytes, int direction)
{
    (void)direction;
    memcpy(to, from, bytes);
    return CLBLAS_SUCCESS;
}

/* Its calls return when they are done. */
static clblas_status finish(void)
{
    return CLBLAS_SUCCESS;
}

const tb_peer_memory tb_host_memory = {allocate, free, copy, finish};

static clblas_status load(const tb_target *target, cl_context context)
{
    (void)context;
    char *(*core_name)(void) = NULL;
    int (*thread_count)(void) = NULL;
    const tb_symbol symbols[] = {{"openblas_get_corename", &core_name},
                                 {"openblas_get_num_threads", &thread_count}};
    if (!tb_device_is_cpu(&target->device))
        return tb_fail(CLBLAS_UNSUPPORTED, "the device is not a CPU");
    /* It picks its own best kernel, and its idle threads stop spinning before the next contender's turn. */
    tb_environment_set("OPENBLAS_CORETYPE", NULL);
    tb_environment_set("OPENBLAS_L2_SIZE", NULL);
    tb_environment_set("OPENBLAS_THREAD_TIMEOUT", "21");
    clblas_status status =
        tb_load_library("libopenblas.so.0", symbols, TB_COUNT(symbols), &tb_openblas.library);
    if (!status)
        tb_print(stderr, "OpenBLAS uses its %s kernels on %d threads\n", core_name(), thread_count());
    return status;
}

/* OpenBLAS has no quantised or mixed types, so it gets the product in fp32. For a single row or column that
 * is a GEMV, which it does much faster than the same GEMM. */
static bool expand_to_fp32(tb_problem *problem)
{
    if (problem->op != &tb_gemm_op || !tb_gemm_is_mixed(problem))
        return true;
    if (tb_has_epilogue(problem))
        return false;
    const tb_problem mixed = *problem;
    const uint64_t *f = mixed.field;
    if (f[TB_GEMM_BATCH] == 1 && (f[TB_GEMM_M] == 1 || f[TB_GEMM_N] == 1)) {
        tb_gemm_operand matrix = f[TB_GEMM_N] == 1 ? TB_GEMM_A : TB_GEMM_B;
        uint64_t outputs = f[TB_GEMM_M + matrix], k = f[TB_GEMM_K];
        tb_matrix_shape shape = {.storage = TB_STORAGE_FULL, .m = outputs, .n = k};
        if (tb_gemm_is_k_major(&mixed, matrix))
            shape = (tb_matrix_shape){.storage = TB_STORAGE_FULL, .op = TB_TRANSPOSED, .m = k, .n = outputs};
        *problem = tb_matvec_problem(CLBLAS_F32, &shape, 1);
    } else {
        tb_problem_init(problem, &tb_gemm_op);
        for (size_t i = TB_GEMM_M; i <= TB_GEMM_TRANS_B; i++)
            problem->field[i] = f[i];
    }
    return !tb_problem_complete(problem);
}

tb_contender tb_openblas = {"openblas", .memory = &tb_host_memory, .load = load,
                            .substitute = expand_to_fp32};
