/* GEMM's portable family, for the families of other operations that are built on its kernel. */
#ifndef TB_GEMM_PORTABLE_H
#define TB_GEMM_PORTABLE_H

#include "core/family.h"

enum { TB_PORTABLE_PARAM_COUNT = 17 };

extern const tb_param tb_portable_params[TB_PORTABLE_PARAM_COUNT];
extern const tb_family tb_gemm_portable;

#endif
