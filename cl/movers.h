/* What the kernels that move tensors share. */
#ifndef TB_CL_MOVERS_H
#define TB_CL_MOVERS_H

#include "runs.h"
#include "words.h"

/* Holds any extent, and any distance within one tensor. Coordinates below zero wrap round, so that one
 * comparison checks both ends of an axis. */
#if WIDE
typedef ulong index;
#else
typedef uint index;
#endif

/* An element that is only moved. As an integer it keeps its subnormals and NaN payloads on every device. */
#if ELEMENT_BYTES == 2
typedef ushort cell;
#elif ELEMENT_BYTES == 4
typedef uint cell;
#elif ELEMENT_BYTES == 8
typedef ulong cell;
#else
typedef ulong2 cell;
#endif

typedef union {
    cell bits;
    element value;
} punned;

INLINE number number_of(cell bits)
{
    punned both;
    both.bits = bits;
    return widen(both.value);
}

INLINE cell cell_of(number x)
{
    punned both;
    both.value = narrow(x);
    return both.bits;
}

/* The real part of a tb_scalar, from its first word. */
INLINE real decode_real(ulong first)
{
#if IS_DOUBLE
    return as_double(first);
#else
    return as_float2(first).x;
#endif
}

/* Returns the quotient and leaves the remainder. */
INLINE index divide(index *n, tb_divisor by)
{
    index quotient = (mul_hi((uint)*n, by.magic) + (uint)*n) >> by.shift;
#if WIDE
    if ((*n | by.value) >> 31)
        quotient = *n / by.value;
#endif
    *n -= quotient * (index)by.value;
    return quotient;
}

/* Takes the coordinate on the fastest axis off a flat index. */
INLINE index peel(index *flat, tb_divisor length)
{
    index coordinate = *flat;
    *flat = divide(&coordinate, length);
    return coordinate;
}

/* base + offset. NVIDIA's compiler would add the offset to the base's own, in three instructions for one. */
INLINE global cell *cell_at(global const cell *base, index offset)
{
#if PTX_ARCH && !WIDE
    ulong address;
    __asm__("mad.wide.u32 %0, %1, %2, %3;"
            : "=l"(address)
            : "r"(offset), "n"(ELEMENT_BYTES), "l"((ulong)base));
    return (global cell *)address;
#else
    return (global cell *)base + offset;
#endif
}

/* Loading 16 bits into a whole register saves merging them with the zero. */
INLINE cell read_cell_or_zero(global const cell *from, bool is_read)
{
#if PTX_ARCH && ELEMENT_BYTES == 2
    uint word;
    __asm__("{ .reg .pred p; setp.ne.u32 p, %2, 0; mov.b32 %0, 0; @p ld.global.u16 %0, [%1]; }"
            : "=&r"(word)
            : "l"((ulong)from), "r"((uint)is_read));
    return word;
#else
    return is_read ? *from : (cell)0;
#endif
}

/* The run at `from`, or zeros without touching memory. Zeroing first makes it one predicated load. */
INLINE void read_or_zero(global const cell *from, bool is_read, int length, cell *to)
{
    RUN_OF(cell) run;
    if (length == 1) {
        *to = read_cell_or_zero(from, is_read);
        return;
    }
    run.bytes16 = 0;
    if (is_read && length * ELEMENT_BYTES == 16)
        run.bytes16 = *(global const uint4 *)from;
    if (is_read && length * ELEMENT_BYTES == 8)
        run.bytes8 = *(global const uint2 *)from;
    if (is_read && length * ELEMENT_BYTES == 4)
        run.bytes4 = *(global const uint *)from;
    UNROLL
    for (int i = 0; i < length; i++)
        to[i] = run.values[i];
}

/* Every kernel's parameters (src/runtime/plan.h), after its two buffers. */
#define MOVER_PARAMETERS(operands_type, schedule_type)                                                       \
    global const void *table, global uchar *scratch, global uint *control, const operands_type operands,     \
        const schedule_type schedule

#endif
