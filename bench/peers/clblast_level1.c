/* CLBlast's level 1. Its searches are left out: before 1.6 they count the offset into their result, and take
 * the last of equals. So are its complex nrm2 and asum, whose results take a whole complex element. */
#include "bench/peers/level1.h"
#include "bench/peers/peers.h"
#include "tuning/race/clblast.h"

#define CALL(parameters, ...)                                                                                \
    ((int(*) parameters)call->function)(tb_level1_length(call), __VA_ARGS__, TB_CLBLAST_QUEUE(call))
#define OPERAND(index) call->test->operands[index].tensor.buffer, call->test->operands[index].tensor.offset
#define VECTOR cl_mem, size_t, size_t

TB_LEVEL1_NAMES(axpy_name, {"axpy", .usual = "CLBlast@axpy"})
TB_LEVEL1_NAMES(scal_name, {"scal", .usual = "CLBlast@scal"})
TB_LEVEL1_NAMES(move_name, {"copy", .usual = "CLBlast@copy"}, {"swap", .usual = "CLBlast@swap"})
TB_LEVEL1_NAMES(dot_name, {"dot", "CLBlast@dot", "CLBlastCdotu", "CLBlastZdotu"},
                {"dotc", "CLBlast@dot", "CLBlastCdotc", "CLBlastZdotc"})
TB_LEVEL1_NAMES(any_norm_name, {"nrm2", .usual = "CLBlast@nrm2"}, {"asum", .usual = "CLBlast@asum"})

static const char *norm_name(const tb_problem *problem)
{
    return tb_problem_type(problem)->is_complex ? NULL : any_norm_name(problem);
}

#define AXPY(scalar, alpha, beta)                                                                            \
    CALL((size_t, scalar, VECTOR, VECTOR, TB_CLBLAST_QUEUE_TYPES), alpha, OPERAND(0), 1, OPERAND(1), 1)
#define SCAL(scalar, alpha, beta) CALL((size_t, scalar, VECTOR, TB_CLBLAST_QUEUE_TYPES), alpha, OPERAND(0), 1)

static clblas_status axpy(const tb_contender_call *call)
{
    return TB_CLBLAST_BY_TYPE(call, AXPY);
}

static clblas_status scal(const tb_contender_call *call)
{
    return TB_CLBLAST_BY_TYPE(call, SCAL);
}

static clblas_status move(const tb_contender_call *call)
{
    return tb_check_code(CALL((size_t, VECTOR, VECTOR, TB_CLBLAST_QUEUE_TYPES), OPERAND(0), 1, OPERAND(1), 1),
                         "CLBlast");
}

static clblas_status dot(const tb_contender_call *call)
{
    return tb_check_code(CALL((size_t, cl_mem, size_t, VECTOR, VECTOR, TB_CLBLAST_QUEUE_TYPES), OPERAND(2),
                              OPERAND(0), 1, OPERAND(1), 1),
                         "CLBlast");
}

static clblas_status norm(const tb_contender_call *call)
{
    return tb_check_code(
        CALL((size_t, cl_mem, size_t, VECTOR, TB_CLBLAST_QUEUE_TYPES), OPERAND(1), OPERAND(0), 1), "CLBlast");
}

static const tb_adaptor adaptors[] = {
    {&tb_axpy_op, axpy_name, .enqueue = axpy}, {&tb_axpy_op, scal_name, .enqueue = scal},
    {&tb_axpy_op, move_name, .enqueue = move}, {&tb_dot_op, dot_name, .enqueue = dot},
    {&tb_dot_op, norm_name, .enqueue = norm},
};
TB_REGISTER_ADAPTORS(tb_clblast, adaptors)
