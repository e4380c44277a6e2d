/* For OpenBLAS's adaptors. CBLAS has our codes for layouts and transposes, and its integers are `int`. */
#ifndef TB_PEERS_OPENBLAS_H
#define TB_PEERS_OPENBLAS_H

#include "bench/peers/peers.h"

/* Evaluates CALL(type of a scalar argument, alpha, beta) for the call's type. CBLAS takes real scalars by
 * value, and complex ones by address. */
#define TB_CBLAS_BY_TYPE(call, CALL)                                                                         \
    ((call)->type->is_complex  ? CALL(const void *, &(call)->alpha, &(call)->beta)                           \
     : (call)->type->is_double ? CALL(double, (call)->alpha.fp64, (call)->beta.fp64)                         \
                               : CALL(float, (call)->alpha.fp32, (call)->beta.fp32))

#endif
