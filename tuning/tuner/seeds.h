/* The configs that a guided search tries before it has learned anything. */
#ifndef TB_SEEDS_H
#define TB_SEEDS_H

#include "select/select.h"

/* Appends, likeliest first: the winners of nearby shapes, those of other devices, and the families' defaults.
 * Some may be equal. */
void tb_seeds_add(const tb_request *request, tb_config **seeds, size_t *count);

#endif
