#include "bench/gemm/contender.h"

#include <dlfcn.h>
#include <string.h>

tb_venue tb_the_venue;

clblas_status tb_load_symbols(const char *library, const tb_symbol *symbols, size_t count)
{
    void *handle = dlopen(library, RTLD_NOW);
    if (!handle)
        return tb_fail(CLBLAS_UNSUPPORTED, "%s", dlerror());
    for (size_t i = 0; i < count; i++) {
        void *address = dlsym(handle, symbols[i].name);
        if (!address)
            return tb_fail(CLBLAS_UNSUPPORTED, "%s", dlerror());
        memcpy(symbols[i].function, &address, sizeof address);
    }
    return CLBLAS_SUCCESS;
}

bool tb_is_classic_gemm(const clblas_gemm_desc *desc)
{
    return tb_type_of(desc->type)->bytes > 2 && !tb_has_epilogue(desc);
}
