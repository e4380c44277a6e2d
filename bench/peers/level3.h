/* What the adaptors of level 3 share: the libraries name these routines alike. */
#ifndef TB_PEERS_LEVEL3_H
#define TB_PEERS_LEVEL3_H

#include "bench/peers/peers.h"
#include "ops/syrk/syrk.h"
#include "ops/triangular/triangular.h"

#include <string.h>

/* A library's names, in the order of `routines` below. */
#define TB_LEVEL3_NAMES(prefix, suffix)                                                                      \
    {                                                                                                        \
        prefix "syrk" suffix, prefix "herk" suffix, prefix "syr2k" suffix, prefix "her2k" suffix,            \
            prefix "symm" suffix, prefix "hemm" suffix, prefix "trmm" suffix, prefix "trsm" suffix           \
    }

/* NULL for gemmt, for a batch, and for a step of another routine. */
static inline const char *tb_level3_name(const tb_problem *problem, const char *const *names)
{
    static const char *const routines[] = TB_LEVEL3_NAMES("", "");
    int batch = tb_op_field(problem->op, "batch");
    if ((batch >= 0 && problem->field[batch] > 1) || tb_triangular_is_in_blocks(problem))
        return NULL;
    for (size_t i = 0; i < sizeof routines / sizeof *routines; i++)
        if (strcmp(tb_problem_name(problem), routines[i]) == 0)
            return names[i];
    return NULL;
}

/* A library's adaptors, from functions of these names. */
#define TB_LEVEL3_ADAPTORS                                                                                   \
    {                                                                                                        \
        {&tb_syrk_op, level3_name, .enqueue = update}, {&tb_symm_op, level3_name, .enqueue = symm},          \
            {&tb_trmm_op, level3_name, .enqueue = triangular},                                               \
        {                                                                                                    \
            &tb_trsm_op, level3_name, .enqueue = triangular                                                  \
        }                                                                                                    \
    }

#endif
