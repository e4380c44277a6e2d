#include "ops/types.h"

#include "runtime/status.h"

const tb_type tb_types[TB_TYPE_COUNT] = {
    {"fp32", CLBLAS_F32, 4, 4, false, false}, {"fp64", CLBLAS_F64, 8, 8, false, true},
    {"fp16", CLBLAS_F16, 2, 4, false, false}, {"bf16", CLBLAS_BF16, 2, 4, false, false},
    {"c32", CLBLAS_C32, 8, 8, true, false},   {"c64", CLBLAS_C64, 16, 16, true, true},
};

const tb_type *tb_type_of(uint64_t code)
{
    for (size_t i = 0; i < TB_TYPE_COUNT; i++)
        if (tb_types[i].code == code)
            return &tb_types[i];
    return NULL;
}

clblas_status tb_type_check(clblas_type code, const tb_type **type)
{
    *type = tb_type_of(code);
    if (*type)
        return CLBLAS_SUCCESS;
    tb_fail(CLBLAS_INVALID_ARGUMENT, "type is %d, which is not a clblas_type", (int)code);
    return CLBLAS_INVALID_ARGUMENT;
}
