#include "ops/conv/tensor_cores.h"

void tb_define_gemm_alignment(const tb_problem *problem, const int *values, tb_program_spec *spec)
{
    (void)values;
    static const char *const names[] = {[TB_CONV_IMAGE] = "ALIGN_IMAGE",
                                        [TB_CONV_WEIGHTS] = "ALIGN_WEIGHTS",
                                        [TB_CONV_OUTPUT] = "ALIGN_OUTPUT"};
    const tb_problem gemm = tb_conv_gemm(problem);
    const uint64_t pass = problem->field[TB_CONV_PASS], is_last = problem->field[TB_IM2COL_CHANNELS_LAST];
    tb_program_define(spec, names[TB_A_TENSOR(pass, is_last)], gemm.field[TB_GEMM_ALIGN_A]);
    tb_program_define(spec, names[TB_B_TENSOR(pass, is_last)], gemm.field[TB_GEMM_ALIGN_B]);
    tb_program_define(spec, names[TB_C_TENSOR(pass)], gemm.field[TB_GEMM_ALIGN_C]);
    tb_program_define(spec, "ALIGN_CHANNELS", TB_FULL_ALIGNMENT);
    tb_program_define(spec, "ALIGN_FILTERS", TB_FULL_ALIGNMENT);
}

uint32_t tb_unused_conv_buffers(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    const uint32_t table = 1U << TB_CONV_OPERAND_COUNT;
    return table | !f[TB_CONV_BIAS] << TB_CONV_BIAS_VECTOR | !f[TB_CONV_RESIDUAL] << TB_CONV_RESIDUAL_TENSOR;
}
