/* For CLBlast's adaptors. It has our codes for layouts and transposes, and works on the test case's buffers.
 */
#ifndef TB_PEERS_CLBLAST_H
#define TB_PEERS_CLBLAST_H

#include "tuning/race/contender.h"

/* Evaluates CALL(type of a scalar argument, alpha, beta) for the call's type, and checks its status. */
#define TB_CLBLAST_BY_TYPE(call, CALL)                                                                       \
    tb_check_code((call)->type->code == CLBLAS_F32   ? CALL(float, (call)->alpha.fp32, (call)->beta.fp32)    \
                  : (call)->type->code == CLBLAS_F64 ? CALL(double, (call)->alpha.fp64, (call)->beta.fp64)   \
                  : (call)->type->code == CLBLAS_C32                                                         \
                      ? CALL(cl_float2, (call)->alpha.c32, (call)->beta.c32)                                 \
                      : CALL(cl_double2, (call)->alpha.c64, (call)->beta.c64),                               \
                  "CLBlast")

/* The last two parameters of every routine, and the arguments for them. */
#define TB_CLBLAST_QUEUE_TYPES const cl_command_queue *, cl_event *
#define TB_CLBLAST_QUEUE(call) &(call)->queue, NULL

#endif
