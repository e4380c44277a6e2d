/* TuneBLAS, called as its public routines call it. */
#include "api/entry.h"
#include "base/array.h"
#include "platform/environment.h"
#include "tuning/race/contender.h"
#include "tuning/util/memory.h"

#include <stdlib.h>

static clblas_status enqueue(const tb_contender_call *call)
{
    return tb_enqueue(call->test->problem.op, call->test->desc, call->queue, &(tb_events){0});
}

static clblas_status use_all_entries(const tb_contender_call *call)
{
    (void)call;
    return clblas_set_option("TUNEBLAS_DISABLE", tb_environment_get("TUNEBLAS_DISABLE"));
}

static clblas_status leave_out_exact_entries(const tb_contender_call *call)
{
    (void)call;
    const char *others = tb_environment_get("TUNEBLAS_DISABLE");
    char *list = others && *others ? tb_format("%s,exact", others) : tb_format("exact");
    clblas_status status = clblas_set_option("TUNEBLAS_DISABLE", list);
    free(list);
    return status;
}

/* Returns whether there was one. */
static bool remove_epilogue(tb_problem *problem)
{
    const int fields[] = {tb_op_field(problem->op, "bias"), tb_op_field(problem->op, "activation"),
                          tb_op_field(problem->op, "residual")};
    bool had_one = false;
    for (size_t i = 0; i < TB_COUNT(fields); i++)
        if (fields[i] >= 0 && problem->field[fields[i]]) {
            problem->field[fields[i]] = 0;
            had_one = true;
        }
    return had_one;
}

bool tb_has_epilogue(const tb_problem *problem)
{
    tb_problem copy = *problem;
    return remove_epilogue(&copy);
}

tb_contender tb_tuneblas = {"tuneblas", .is_tuneblas = true, .begin_turn = use_all_entries,
                            .enqueue = enqueue};

tb_contender tb_tuneblas_no_exact = {"tuneblas without exact entries", .is_tuneblas = true,
                                     .begin_turn = leave_out_exact_entries, .enqueue = enqueue};

tb_contender tb_tuneblas_plain = {"plain", .is_tuneblas = true, .substitute = remove_epilogue,
                                  .begin_turn = use_all_entries, .enqueue = enqueue};
