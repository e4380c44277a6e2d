/* For the adaptors of level 1. */
#ifndef TB_PEERS_LEVEL1_H
#define TB_PEERS_LEVEL1_H

#include "bench/peers/peers.h"
#include "ops/axpy/axpy.h"
#include "ops/dot/dot.h"

#include <string.h>

/* A library's names for a routine. Those for the complex types are given only where they are irregular. */
typedef struct {
    const char *routine, *usual, *c32, *c64;
} tb_level1_name;

/* NULL if the list, which ends with {0}, lacks the problem's routine. Strided problems run backwards, which
 * the other libraries do not offer for every routine. */
static inline const char *tb_level1_function(const tb_level1_name *names, const tb_problem *problem)
{
    const tb_type *type = tb_problem_type(problem);
    while (names->routine && strcmp(names->routine, tb_problem_name(problem)) != 0)
        names++;
    if (problem->field[TB_VECTOR_STRIDED])
        return NULL;
    return !type->is_complex || !names->c32 ? names->usual : type->is_double ? names->c64 : names->c32;
}

/* Defines an adaptor's `function_name` from such a list. */
#define TB_LEVEL1_NAMES(function, ...)                                                                       \
    static const char *function(const tb_problem *problem)                                                   \
    {                                                                                                        \
        static const tb_level1_name names[] = {__VA_ARGS__, {0}};                                            \
        return tb_level1_function(names, problem);                                                           \
    }

static inline size_t tb_level1_length(const tb_contender_call *call)
{
    return call->test->problem.field[TB_VECTOR_N];
}

#endif
