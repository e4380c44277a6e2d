/* A call whose arguments have been checked and put in canonical form. */
#ifndef TB_CALL_H
#define TB_CALL_H

#include "ops/problem.h"
#include "runtime/run.h"

typedef struct {
    tb_problem problem;
    tb_arguments arguments;
    size_t scratch_limit;
    bool is_empty; /* nothing to compute; the members above may be unset */
} tb_call;

/* Frees what a successfully formed call owns. */
void tb_call_close(tb_call *call);

#endif
