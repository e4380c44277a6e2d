/* The yardstick for quantised and mixed types: TuneBLAS's own product of the same shape, all in fp16. */
#include "base/array.h"
#include "bench/peers/peers.h"
#include "ops/gemm/gemm.h"

static bool substitute(tb_problem *problem)
{
    static const size_t cleared[] = {TB_GEMM_A_TYPE,   TB_GEMM_B_TYPE,   TB_GEMM_INT32_OUT, TB_GEMM_FP32_OUT,
                                     TB_GEMM_A_SCALES, TB_GEMM_B_SCALES, TB_GEMM_FAST_SUMS, TB_GEMM_ALIGN_A,
                                     TB_GEMM_ALIGN_B,  TB_GEMM_ALIGN_C};
    if (problem->op != &tb_gemm_op || !tb_gemm_is_mixed(problem))
        return false;
    problem->field[TB_PRECISION] = CLBLAS_F16;
    for (size_t i = 0; i < TB_COUNT(cleared); i++)
        problem->field[cleared[i]] = 0;
    return !tb_problem_complete(problem);
}

static clblas_status begin_turn(const tb_contender_call *call)
{
    return tb_tuneblas.begin_turn(call);
}

static clblas_status enqueue(const tb_contender_call *call)
{
    return tb_tuneblas.enqueue(call);
}

tb_contender tb_own_fp16 = {"fp16", .is_tuneblas = true, .substitute = substitute, .begin_turn = begin_turn,
                            .enqueue = enqueue};
