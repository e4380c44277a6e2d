/* The trsv operation: x = op(A)^-1 x for a triangular matrix. Its descriptor is that of a triangular product,
 * a tb_matvec_desc, and its operands are that one's first two. */
#ifndef TB_TRSV_H
#define TB_TRSV_H

#include "ops/matvec/schedule.h"

/* A problem's fields, after TB_PRECISION; problem.c gives their meanings. */
enum {
    TB_TRSV_N = 1,
    TB_TRSV_K,
    TB_TRSV_STORAGE,
    TB_TRSV_UPLO,
    TB_TRSV_TRANS,
    TB_TRSV_DIAG,
    TB_TRSV_FIELD_COUNT
};

enum { TB_TRSV_A = TB_MATVEC_A, TB_TRSV_X = TB_MATVEC_X, TB_TRSV_OPERAND_COUNT };

/* The kernels take every variant at run time. */
enum { TB_TRSV_VARIANTS = 1 << TB_TRSV_STORAGE | 1 << TB_TRSV_UPLO | 1 << TB_TRSV_TRANS | 1 << TB_TRSV_DIAG };

#define TB_TRSV_REQUIREMENTS TB_BASE_REQUIREMENTS(TB_TRSV_OPERAND_COUNT, tb_trsv_operands, tb_trsv_schedule)

clblas_status tb_trsv_form(const void *given, tb_call *call);

tb_matrix_shape tb_trsv_shape(const tb_problem *problem);
tb_problem tb_trsv_problem(clblas_type type, const tb_matrix_shape *shape);

/* Makes the plan one launch of so many work-groups. */
void tb_trsv_plan(const tb_problem *problem, uint64_t groups, int group_size, tb_plan *plan);

extern const tb_family tb_trsv_blocked, tb_trsv_cpu, tb_trsv_rows;
extern const tb_verifier tb_trsv_verifier;

/* Whether a solve by one work-group might outlast a watchdog. A chain of work-groups can be cut. */
bool tb_trsv_is_too_long_for_one_group(const tb_device *device, const tb_problem *problem);

#endif
