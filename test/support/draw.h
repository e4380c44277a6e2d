/* Seeded choices, for the tests' random calls. */
#ifndef TB_DRAW_H
#define TB_DRAW_H

#include "base/random.h"

static inline bool one_in(tb_random *random, uint64_t count)
{
    return tb_random_below(random, count) == 0;
}

static inline size_t between(tb_random *random, size_t least, size_t most)
{
    return least + tb_random_below(random, most - least + 1);
}

#endif
