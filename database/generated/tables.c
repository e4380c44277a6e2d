/* Written by database/regenerate from the result files. Do not edit. */
#include "select/builtin.h"

const tb_builtin_table *const tb_builtin_tables[] = {
    NULL};
