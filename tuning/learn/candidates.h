/* The configs that are worth timing on many shapes, going by searches on a few. */
#ifndef TB_CANDIDATES_H
#define TB_CANDIDATES_H

#include "tuning/learn/learn.h"

typedef struct {
    tb_config config;
    double votes;
} tb_nominee;

typedef struct {
    tb_nominee *items; /* malloc'd */
    size_t count;
} tb_nominees;

/* Up to `programs` different programs, the most promising first, each with a few settings of its plan. The
 * defaults for `shapes` take part too, for the sake of shapes unlike any that was searched. */
tb_nominees tb_candidates_nominate(const tb_survey *searches, const tb_shapes *shapes, size_t programs);

#endif
