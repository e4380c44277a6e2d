#include "ops/types.h"

const tb_type tb_types[TB_TYPE_COUNT] = {
    {CLBLAS_F32, "fp32", 4, 4, false, false}, {CLBLAS_F64, "fp64", 8, 8, false, true},
    {CLBLAS_F16, "fp16", 2, 4, false, false}, {CLBLAS_BF16, "bf16", 2, 4, false, false},
    {CLBLAS_C32, "c32", 8, 8, true, false},   {CLBLAS_C64, "c64", 16, 16, true, true},
};

const tb_type *tb_type_of(uint64_t code)
{
    for (size_t i = 0; i < TB_TYPE_COUNT; i++)
        if (tb_types[i].code == code)
            return &tb_types[i];
    return NULL;
}
