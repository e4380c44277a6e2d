/* Wrappers for PTX instructions that only compute capability 9.0 has: mbarriers, TMA and wgmma. */
#ifndef TB_CL_COMMON_PTX_HOPPER_H
#define TB_CL_COMMON_PTX_HOPPER_H

#include "common/ptx.h"

/* NVIDIA's OpenCL compiler targets sm_90, which lacks these instructions. This switches it to sm_90a. It
 * must be a kernel's first statement: at file scope it is a syntax error. */
#define TARGET_SM_90A() ASM(".target sm_90a")

#define NAMED_BARRIER_SYNC(barrier, threads) ASM("bar.sync %0, %1;" ::"n"(barrier), "n"(threads) : "memory")
#define NAMED_BARRIER_ARRIVE(barrier, threads)                                                               \
    ASM("bar.arrive %0, %1;" ::"n"(barrier), "n"(threads) : "memory")

/* `direction` is "inc" or "dec". An increase waits until other warpgroups have released enough registers. */
#define SET_MAX_REGISTERS(direction, count) ASM("setmaxnreg." direction ".sync.aligned.u32 %0;" ::"n"(count))

/* True in one lane of a converged warp, always the same. Unlike a test of the lane's number, it tells ptxas
 * that one lane is left, whose operands for TMA then go straight to the uniform registers. */
INLINE bool is_warp_leader(void)
{
    uint is_elected;
    ASM("{ .reg .pred p; elect.sync _|p, 0xffffffff; selp.u32 %0, 1, 0, p; }" : "=r"(is_elected));
    return is_elected;
}

/* Waits until a counter in local memory reaches `value`, but not for long. It orders no memory accesses. */
INLINE void wait_for_counter(uint counter, uint value)
{
    ASM("{ .reg .pred p; .reg .u32 now, tries; mov.u32 tries, 0;\n"
        "AGAIN: ld.volatile.shared.u32 now, [%0]; add.u32 tries, tries, 1; setp.lt.u32 p, now, %1;\n"
        "setp.lt.and.u32 p, tries, 1024, p; @p bra.uni AGAIN; }" ::"r"(counter),
        "r"(value));
}

INLINE void mbarrier_init(uint barrier, uint arrivals)
{
    ASM("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

INLINE void mbarrier_arrive(uint barrier)
{
    ASM("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

/* Arrives later, when all of this thread's earlier cp.async copies have landed. */
INLINE void cp_async_arrive(uint barrier)
{
    ASM("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(barrier) : "memory");
}

INLINE void mbarrier_arrive_expect_tx(uint barrier, uint bytes)
{
    ASM("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

/* The loop must stay inside one asm statement, or ptxas serialises the wgmma around it. Its bound is far
 * beyond any real wait, and turns a hang into a failed launch. */
INLINE void mbarrier_wait(uint barrier, uint parity)
{
    ASM("{ .reg .pred p; .reg .u32 tries; mov.u32 tries, 0;\n"
        "AGAIN: mbarrier.try_wait.parity.shared::cta.b64 p, [%0], %1; @p bra.uni DONE;\n"
        "add.u32 tries, tries, 1; setp.lt.u32 p, tries, 0x10000000; @p bra.uni AGAIN; trap;\n"
        "DONE: }" ::"r"(barrier),
        "r"(parity)
        : "memory");
}

/* Makes this thread's ordinary writes to local memory visible to TMA. */
INLINE void fence_async_proxy(void)
{
    ASM("fence.proxy.async.shared::cta;" ::: "memory");
}

/* Sets a field of a tensor map in local memory. `value` is an operand's text, such as "0, %1". */
#define TENSOR_MAP_SET(map, field, bits, value, operand)                                                     \
    ASM("tensormap.replace.tile." field ".shared::cta.b1024.b" #bits " [%0], " value ";" ::"r"(map), operand \
        : "memory")

INLINE void tensor_map_release(void)
{
    ASM("fence.proxy.tensormap::generic.release.gpu;" ::: "memory");
}

INLINE void tensor_map_acquire(global const void *map)
{
    ASM("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(map) : "memory");
}

INLINE void tma_load(uint to, global const void *map, uint x, uint y, uint z, uint barrier)
{
    ASM("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes "
        "[%0], [%1, {%2, %3, %4}], [%5];" ::"r"(to),
        "l"(map), "r"(x), "r"(y), "r"(z), "r"(barrier)
        : "memory");
}

INLINE void tma_store(uint from, global const void *map, uint x, uint y, uint z)
{
    ASM("cp.async.bulk.tensor.3d.global.shared::cta.bulk_group [%1, {%2, %3, %4}], [%0];" ::"r"(from),
        "l"(map), "r"(x), "r"(y), "r"(z)
        : "memory");
}

INLINE void tma_store_commit(void)
{
    ASM("cp.async.bulk.commit_group;" ::: "memory");
}

/* Waits until at most `pending` of the committed groups of stores are still reading local memory. */
#define TMA_STORE_WAIT(pending) ASM("cp.async.bulk.wait_group.read %0;" ::"n"(pending) : "memory")

/* Must follow a thread's tensor_map_acquire() calls. For the acquire alone, ptxas 13.0 emits no flush of
 * TMA's command queue, so a copy could use the last launch's map. Waiting for an empty group of stores
 * makes it emit one. */
INLINE void tensor_map_flush(void)
{
    tma_store_commit();
    TMA_STORE_WAIT(0);
}

/* Stores four matrices of 8 rows of 16 bytes. Lanes 8 i to 8 i + 7 give the rows of matrix i. */
INLINE void stmatrix(uint row, const uint from[4])
{
    ASM("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(row), "r"(from[0]),
        "r"(from[1]), "r"(from[2]), "r"(from[3])
        : "memory");
}

/* Rounds two floats to a 16-bit type, "f16" or "bf16", and packs them into one register. */
#define CVT_PAIR(type, pair, low, high)                                                                      \
    __asm__("cvt.rn." type "x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(high), "f"(low))

INLINE void wgmma_fence(void)
{
    ASM("wgmma.fence.sync.aligned;" ::: "memory");
}

INLINE void wgmma_commit(void)
{
    ASM("wgmma.commit_group.sync.aligned;" ::: "memory");
}

#define WGMMA_WAIT(pending) ASM("wgmma.wait_group.sync.aligned %0;" ::"n"(pending) : "memory")

/* wgmma lists each of its WGMMA_N / 2 accumulator registers, and asm operands are numbered, so each
 * WGMMA_N needs lists of its own. The including file defines WGMMA_N, WGMMA_TYPE, and WGMMA_PARTS, the
 * instructions that share that length. */
#if IS_INTEGER
typedef int wgmma_acc;
#define SUM(x) "+r"(x)
#else
typedef float wgmma_acc;
#define SUM(x) "+f"(x)
#endif

#define SUMS_4(d, i) SUM(d[i]), SUM(d[i + 1]), SUM(d[i + 2]), SUM(d[i + 3])
#define SUMS_16(d, i) SUMS_4(d, i), SUMS_4(d, i + 4), SUMS_4(d, i + 8), SUMS_4(d, i + 12)
#define SUMS_32(d, i) SUMS_16(d, i), SUMS_16(d, i + 16)

#define NAMES_32                                                                                             \
    "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15"                                   \
    ", %16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"
#define NAMES_48 NAMES_32 ", %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47"
#define NAMES_64 NAMES_48 ", %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define NAMES_80 NAMES_64 ", %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79"
#define NAMES_96 NAMES_80 ", %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95"
#define NAMES_112                                                                                            \
    NAMES_96 ", %96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111"
#define NAMES_128                                                                                            \
    NAMES_112                                                                                                \
    ", %112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"

#if WGMMA_N / WGMMA_PARTS == 64
#define WGMMA_SUMS(d) SUMS_32(d, 0)
#define WGMMA_SHAPE "m64n64"
#define WGMMA_ADDS "%34"
#define WGMMA_NAMES NAMES_32
#define WGMMA_INPUTS "%32, %33"
#define WGMMA_TRANSPOSES ", %35, %36"
#elif WGMMA_N / WGMMA_PARTS == 96
#define WGMMA_SUMS(d) SUMS_32(d, 0), SUMS_16(d, 32)
#define WGMMA_SHAPE "m64n96"
#define WGMMA_ADDS "%50"
#define WGMMA_NAMES NAMES_48
#define WGMMA_INPUTS "%48, %49"
#define WGMMA_TRANSPOSES ", %51, %52"
#elif WGMMA_N / WGMMA_PARTS == 128
#define WGMMA_SUMS(d) SUMS_32(d, 0), SUMS_32(d, 32)
#define WGMMA_SHAPE "m64n128"
#define WGMMA_ADDS "%66"
#define WGMMA_NAMES NAMES_64
#define WGMMA_INPUTS "%64, %65"
#define WGMMA_TRANSPOSES ", %67, %68"
#elif WGMMA_N / WGMMA_PARTS == 160
#define WGMMA_SUMS(d) SUMS_32(d, 0), SUMS_32(d, 32), SUMS_16(d, 64)
#define WGMMA_SHAPE "m64n160"
#define WGMMA_ADDS "%82"
#define WGMMA_NAMES NAMES_80
#define WGMMA_INPUTS "%80, %81"
#define WGMMA_TRANSPOSES ", %83, %84"
#elif WGMMA_N / WGMMA_PARTS == 192
#define WGMMA_SUMS(d) SUMS_32(d, 0), SUMS_32(d, 32), SUMS_32(d, 64)
#define WGMMA_SHAPE "m64n192"
#define WGMMA_ADDS "%98"
#define WGMMA_NAMES NAMES_96
#define WGMMA_INPUTS "%96, %97"
#define WGMMA_TRANSPOSES ", %99, %100"
#elif WGMMA_N / WGMMA_PARTS == 224
#define WGMMA_SUMS(d) SUMS_32(d, 0), SUMS_32(d, 32), SUMS_32(d, 64), SUMS_16(d, 96)
#define WGMMA_SHAPE "m64n224"
#define WGMMA_ADDS "%114"
#define WGMMA_NAMES NAMES_112
#define WGMMA_INPUTS "%112, %113"
#define WGMMA_TRANSPOSES ", %115, %116"
#elif WGMMA_N / WGMMA_PARTS == 256
#define WGMMA_SUMS(d) SUMS_32(d, 0), SUMS_32(d, 32), SUMS_32(d, 64), SUMS_32(d, 96)
#define WGMMA_SHAPE "m64n256"
#define WGMMA_ADDS "%130"
#define WGMMA_NAMES NAMES_128
#define WGMMA_INPUTS "%128, %129"
#define WGMMA_TRANSPOSES ", %131, %132"
#endif

#define WGMMA_OPERANDS "{" WGMMA_NAMES "}, " WGMMA_INPUTS ", adds"

#if TF32
#define WGMMA_K 8
#define WGMMA_REST "k8.f32.tf32.tf32 " WGMMA_OPERANDS ", 1, 1"
#elif IS_INTEGER
#define WGMMA_K 32
#define WGMMA_REST "k32.s32.s8.s8 " WGMMA_OPERANDS
#elif defined WGMMA_FP8_TYPES
#define WGMMA_K 32
#define WGMMA_REST "k32.f32." WGMMA_FP8_TYPES " " WGMMA_OPERANDS ", 1, 1"
#else
#define WGMMA_K 16
#define WGMMA_REST "k16.f32." WGMMA_TYPE "." WGMMA_TYPE " " WGMMA_OPERANDS ", 1, 1" WGMMA_TRANSPOSES
#endif

/* d = a b, or d += a b if `adds`. a and b are matrix descriptors of local memory. */
#define WGMMA(d, a, a_transposed, b, b_transposed, adds)                                                     \
    ASM("{ .reg .pred adds; setp.ne.u32 adds, " WGMMA_ADDS                                                   \
        ", 0; wgmma.mma_async.sync.aligned." WGMMA_SHAPE WGMMA_REST "; }"                                    \
        : WGMMA_SUMS(d)                                                                                      \
        : "l"(a), "l"(b), "r"(adds), "n"(a_transposed), "n"(b_transposed)                                    \
        : "memory")

/* The same for 16-bit types, with a in four registers. They must not change until it has finished. */
#define WGMMA_FROM_REGISTERS(d, a, b, b_transposed, adds)                                                    \
    ASM("{ .reg .pred adds; setp.ne.u32 adds, %[add], 0; wgmma.mma_async.sync.aligned." WGMMA_SHAPE          \
        "k16.f32." WGMMA_TYPE "." WGMMA_TYPE " {" WGMMA_NAMES                                                \
        "}, {%[a0], %[a1], %[a2], %[a3]}, %[descriptor], adds, 1, 1, %[transposed]; }"                       \
        : WGMMA_SUMS(d)                                                                                      \
        : [a0] "r"(a[0]), [a1] "r"(a[1]), [a2] "r"(a[2]), [a3] "r"(a[3]), [descriptor] "l"(b),               \
          [add] "r"(adds), [transposed] "n"(b_transposed)                                                    \
        : "memory")

/* Waits for all but `pending` groups of wgmma, and tells the compiler that the sums d change here. */
#define WGMMA_WAIT_FOR(pending, d)                                                                           \
    ASM("wgmma.wait_group.sync.aligned " #pending ";" : WGMMA_SUMS(d)::"memory")
#define WGMMA_FINISH(d) WGMMA_WAIT_FOR(0, d)

#endif
