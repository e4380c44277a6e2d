/* Division by multiplying, for kernels: the host's half of divide() in cl/common/index.h. */
#ifndef TB_DIVISOR_H
#define TB_DIVISOR_H

#include "base/bits.h"
#include "base/sizes.h"
#include "cl/common/arguments.h"

/* Granlund and Montgomery's rounded-up reciprocal, less its leading bit. A value of 0 is never divided by. */
static inline tb_divisor tb_divisor_of(uint64_t value)
{
    tb_divisor divisor = {.value = value};
    if (value <= 1 || value > INT32_MAX)
        return divisor;
    divisor.shift = tb_bit_width(value - 1);
    divisor.magic = (uint32_t)((((UINT64_C(1) << divisor.shift) - value) << 32) / value + 1);
    return divisor;
}

#endif
