/* A catalog as C source. */
#ifndef TB_EMIT_H
#define TB_EMIT_H

#include "select/catalog.h"

#include <stdio.h>

/* Sorts the catalog. The bytes depend only on what it holds. */
void tb_emit_tables(FILE *out, tb_catalog *catalog);

#endif
