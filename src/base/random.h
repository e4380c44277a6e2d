/* Seeded random numbers, the same on every host. */
#ifndef TB_RANDOM_H
#define TB_RANDOM_H

#include <stdint.h>

/* Any state is a good seed. */
typedef struct {
    uint64_t state;
} tb_random;

uint64_t tb_random_next(tb_random *random);
uint64_t tb_random_below(tb_random *random, uint64_t bound);
double tb_random_unit(tb_random *random); /* in [0, 1) */

#endif
