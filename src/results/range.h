/* The problems that a tuned config may serve besides its own: those on which it was found no slower than what
 * the library chose before. A section holds this as "serves": {"m": [33, 128], ...}. */
#ifndef TB_RANGE_H
#define TB_RANGE_H

#include "results/results.h"

#define TB_RANGE_KEY "serves"

/* Both bounds are included. */
typedef struct {
    uint64_t least[TB_MAX_FIELDS], most[TB_MAX_FIELDS];
} tb_range;

/* The range that holds only this problem. */
tb_range tb_range_of(const tb_problem *problem);

/* For a problem of the range's operation. */
bool tb_range_holds(const tb_range *range, const tb_problem *problem);

/* False if the section has none, and so serves any problem near its own. */
bool tb_section_range(const tb_section *section, tb_range *range);

/* False when out of memory. */
bool tb_section_set_range(tb_section *section, const tb_range *range);

#endif
