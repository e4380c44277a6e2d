/* Wrappers for PTX instructions of compute capability 8.0 and later. NVIDIA's OpenCL compiler accepts
 * inline PTX, and a `local` pointer cast to an integer is its shared-memory address. */
#ifndef TB_CL_COMMON_PTX_H
#define TB_CL_COMMON_PTX_H

#include "common/macros.h"

#define ASM __asm__ volatile

INLINE uint shared_address(local const void *pointer)
{
    return (uint)(size_t)pointer;
}

INLINE void sync_warp(void)
{
    ASM("bar.warp.sync 0xffffffff;" ::: "memory");
}

INLINE uint shuffle_from(uint value, uint lane)
{
    uint got;
    ASM("shfl.sync.idx.b32 %0, %1, %2, 31, 0xffffffff;" : "=r"(got) : "r"(value), "r"(lane));
    return got;
}

/* Whether the condition holds in every lane of the warp. */
INLINE bool all_lanes_agree(bool condition)
{
    uint holds;
    ASM("{ .reg .pred p; setp.ne.u32 p, %1, 0; vote.sync.all.pred p, p, 0xffffffff; selp.u32 %0, 1, 0, p; }"
        : "=r"(holds)
        : "r"((uint)condition));
    return holds;
}

/* The compiler cannot see through these two. It would otherwise regroup the terms of many similar addresses,
 * and need a register or several instructions for each. */
INLINE uint opaque(uint value)
{
    __asm__("mov.u32 %0, %0;" : "+r"(value));
    return value;
}

INLINE global const void *element_at(global const void *first, uint index, const int bytes)
{
    ulong address;
    __asm__("mad.wide.u32 %0, %1, %2, %3;" : "=l"(address) : "r"(index), "r"(bytes), "l"(first));
    return (global const void *)address;
}

/* Gives 0, and reads nothing, without `present`. */
INLINE uint load_16_bits(global const void *from, bool present)
{
    uint value = 0;
    ASM("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p ld.global.nc.u16 %0, [%1]; }"
        : "+r"(value)
        : "l"(from), "r"((uint)present));
    return value;
}

INLINE void store_16_bits(uint to, uint value, bool wanted)
{
    ASM("{ .reg .pred p; setp.ne.u32 p, %2, 0; @p st.shared.u16 [%0], %1; }" ::"r"(to), "r"(value),
        "r"((uint)wanted)
        : "memory");
}

/* Starts a copy of 4, 8 or 16 bytes to local memory. Without `wanted` it does nothing. Without `present`
 * it writes zeros and reads nothing. */
#define CP_ASYNC(variant, bytes)                                                                             \
    ASM("{ .reg .pred p; setp.ne.u32 p, %3, 0; @p cp.async." variant " [%0], [%1], " #bytes ", %2; }"        \
        :                                                                                                    \
        : "r"(to), "l"(from), "r"(present ? bytes : 0), "r"((uint)wanted)                                    \
        : "memory")

INLINE void cp_async(uint to, global const void *from, const int bytes, bool wanted, bool present)
{
    if (bytes == 16)
        CP_ASYNC("cg.shared.global.L2::128B", 16);
    else if (bytes == 8)
        CP_ASYNC("ca.shared.global", 8);
    else
        CP_ASYNC("ca.shared.global", 4);
}

/* The same for 16 bytes that are likely to be read again soon, and so are kept in the L1 cache. */
INLINE void cp_async_cached(uint to, global const void *from, bool wanted, bool present)
{
    CP_ASYNC("ca.shared.global", 16);
}

/* 16 bytes, or zeros without `wanted`. It has no branch, so several such loads can be in flight. */
INLINE uint4 load_if(global const uint4 *from, bool wanted)
{
    uint x = 0, y = 0, z = 0, w = 0;
    ASM("{ .reg .pred p; setp.ne.u32 p, %5, 0; @p ld.global.cg.v4.u32 {%0, %1, %2, %3}, [%4]; }"
        : "+r"(x), "+r"(y), "+r"(z), "+r"(w)
        : "l"(from), "r"((uint)wanted)
        : "memory");
    return (uint4)(x, y, z, w);
}

INLINE void cp_async_commit(void)
{
    ASM("cp.async.commit_group;" ::: "memory");
}

/* Waits until at most `pending` of the committed groups of copies are unfinished. */
#define CP_ASYNC_WAIT(pending) ASM("cp.async.wait_group %0;" ::"n"(pending) : "memory")

/* Loads `count` (2 or 4) matrices of 8 rows of 16 bytes. Lanes 8 i to 8 i + 7 give the rows of matrix i. */
#define LDMATRIX_X4(variant)                                                                                 \
    ASM("ldmatrix.sync.aligned.m8n8.x4" variant ".shared.b16 {%0, %1, %2, %3}, [%4];"                        \
        : "=r"(to[0]), "=r"(to[1]), "=r"(to[2]), "=r"(to[3])                                                 \
        : "r"(row)                                                                                           \
        : "memory")
#define LDMATRIX_X2(variant)                                                                                 \
    ASM("ldmatrix.sync.aligned.m8n8.x2" variant ".shared.b16 {%0, %1}, [%2];"                                \
        : "=r"(to[0]), "=r"(to[1])                                                                           \
        : "r"(row)                                                                                           \
        : "memory")

INLINE void ldmatrix(uint row, const int count, const bool transposed, uint *to)
{
    if (count == 4 && transposed)
        LDMATRIX_X4(".trans");
    else if (count == 4)
        LDMATRIX_X4("");
    else if (transposed)
        LDMATRIX_X2(".trans");
    else
        LDMATRIX_X2("");
}

/* c += a b, for arrays of 4, 2 and 4 registers. */
#define MMA_SYNC(variant, sum, a, b, c)                                                                      \
    ASM("mma.sync.aligned." variant " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"       \
        : sum(c[0]), sum(c[1]), sum(c[2]), sum(c[3])                                                         \
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))

/* `shape` and `type` are texts, such as "m16n8k16" and "f16". */
#define MMA_FP32_ACC(shape, type, a, b, c) MMA_SYNC(shape ".row.col.f32." type "." type ".f32", "+f", a, b, c)

/* The same for 8-bit types, with m16n8k32. */
#define MMA_FP8(a_type, b_type, a, b, c)                                                                     \
    MMA_SYNC("m16n8k32.row.col.f32." a_type "." b_type ".f32", "+f", a, b, c)
#define MMA_INT8(a, b, c) MMA_SYNC("m16n8k32.row.col.s32.s8.s8.s32", "+r", a, b, c)

/* result = x y + z, for registers that each hold two numbers of `type`, "f16" or "bf16". */
#define FMA_PAIR(type, result, x, y, z)                                                                      \
    __asm__("fma.rn." type "x2 %0, %1, %2, %3;" : "=r"(result) : "r"(x), "r"(y), "r"(z))

/* x & mask | bits. Given two constants, the compiler would make two instructions of it. */
INLINE uint and_or(uint x, uint mask, uint bits)
{
    uint result;
    __asm__("lop3.b32 %0, %1, %2, %3, 0xea;" : "=r"(result) : "r"(x), "r"(mask), "r"(bits));
    return result;
}

/* Each hexadecimal digit of `selector` picks a byte: 0 to 3 from `low`, and 4 to 7 from `high`. */
INLINE uint permute_bytes(uint low, uint high, uint selector)
{
    uint result;
    __asm__("prmt.b32 %0, %1, %2, %3;" : "=r"(result) : "r"(low), "r"(high), "r"(selector));
    return result;
}

INLINE uint round_to_tf32(float x)
{
    uint bits;
    __asm__("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
    return bits;
}

#pragma OPENCL EXTENSION cl_khr_fp64 : enable

INLINE void mma_fp64_m8n8k4(double a, double b, double c[2])
{
    ASM("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(c[0]), "+d"(c[1])
        : "d"(a), "d"(b));
}

/* These two need compute capability 9.0, where they have twice the rate of m8n8k4. */
INLINE void mma_fp64_m16n8k4(const double a[2], const double b[1], double c[4])
{
    ASM("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
        : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
        : "d"(a[0]), "d"(a[1]), "d"(b[0]));
}

INLINE void mma_fp64_m16n8k8(const double a[4], const double b[2], double c[4])
{
    ASM("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 "
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
        : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
        : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
}

#endif
