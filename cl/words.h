/* What the structs that the host passes to kernels are made of. Host and kernels both include this file. */
#ifndef TB_WORDS_H
#define TB_WORDS_H

#ifdef __OPENCL_VERSION__
typedef ulong tb_word;
typedef uint tb_half_word;
#else
#include <stdint.h>
typedef uint64_t tb_word;
typedef uint32_t tb_half_word;
#endif

/* The bits of a real and an imaginary part: two doubles, or two floats in the first word. */
typedef struct {
    tb_word bits[2];
} tb_scalar;

/* n / value = (mul_hi(n, magic) + n) >> shift, where both are below 2^31. */
typedef struct {
    tb_word value;
    tb_half_word magic, shift;
} tb_divisor;

#endif
