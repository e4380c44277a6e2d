/* What depends on the type in mma.cl: a stage's layout in local memory, how a warp loads its fragments,
 * and the instruction.
 *
 *   MMA_16_BIT   m16n8k16                fp16, bf16 and split fp32, with fp32 sums
 *                m16n8k32                int8 and fp8, whose registers have the same layout in bytes
 *   MMA_TF32     m16n8k8                 fp32, where the caller allows TF32
 *   MMA_FP64     m16n8k8 or k4, m8n8k4   everything else; fp32 is widened, which is exact,
 *                                        and summed in fp64
 *
 * A fragment holds MMA_K values of k for a warp's rows (or columns), in blocks of 8 rows. With g = lane /
 * 4 and q = lane % 4, fragment[block][part] is row 8 block + g at k = 4 part + q. For 16-bit types it is
 * the pair at k = 8 part + 2 q. A lane's sums of a 16 x 8 block are at (g, 2 q), (g, 2 q + 1), (g + 8, 2
 * q) and (g + 8, 2 q + 1). */
#ifndef TB_CL_GEMM_MMA_FRAGMENTS_H
#define TB_CL_GEMM_MMA_FRAGMENTS_H

#include "common/ptx.h"
#include "gemm/tensor_core_input.h"

#define MMA_16_BIT (AB_BYTES <= 2 || SPLITS_FP32 || MMA_MIXED)
#define MMA_TF32 TF32
#define MMA_FP64 (!MMA_16_BIT && !MMA_TF32)

#define K_PARTS (MMA_K == 4 ? 1 : 2)
#define PLANES (IS_COMPLEX ? 2 : 1)

#if MMA_FP64
typedef double mma_acc;
typedef double mma_input;
#elif IS_INTEGER
typedef int mma_acc;
typedef uint mma_input;
#else
typedef float mma_acc;
typedef uint mma_input;
#endif

/* One operand's tile in a stage. It is stored in lines, which are contiguous in global memory too. */
typedef struct {
    int tile;
    int k_major, conjugated; /* with padding after a bool, NVIDIA's compiler can leave the struct in memory */
} stage_layout;

#define LINE_LENGTH(k_major, tile) ((k_major) ? TILE_K : (tile))
#define LINE_COUNT(k_major, tile) ((k_major) ? (tile) : TILE_K)

#if MMA_16_BIT

typedef uint fragment;

#define LINE_BYTES(k_major, tile) (LINE_LENGTH(k_major, tile) * AB_BYTES)

/* An XOR swizzle permutes each line's 16-byte chunks, so that the same chunk of any 8 consecutive lines
 * lies in different banks. */
INLINE uint local_offset(stage_layout x, uint line, uint position)
{
    const int bytes = LINE_BYTES(x.k_major, x.tile), period = MIN(LOWEST_BIT(bytes), 128);
    return line * bytes + (position * AB_BYTES ^ line / (128 / period) % (period / 16) * 16);
}

/* mma.sync wants A's registers in the order (block 0, part 0), (1, 0), (0, 1), (1, 1), and B's block by
 * block. */
INLINE void load_fragments(stage_layout x, const bool is_a, local const uchar *stage, uint first,
                           const int blocks, const int k_index, fragment to[][K_PARTS])
{
    const uint lane = get_local_id(0) % 32, low = lane / 8 % 2, high = lane / 16;
    const int bytes = LINE_BYTES(x.k_major, x.tile);
    FOR_UNROLLED (int block = 0; block < blocks; block += 2) {
        const int count = MIN(blocks - block, 2);
        uint outer = first + 8 * (count == 1 ? 0
                                  : is_a     ? low
                                             : high),
             k = 16 / AB_BYTES * (is_a ? high : low);
        uint offset = x.k_major ? local_offset(x, outer + lane % 8, k + k_index) + 8 * block * bytes
                                : local_offset(x, k + lane % 8, outer + 8 * block) + k_index * bytes;
        uint loaded[4];
        ldmatrix(shared_address(stage) + offset, 2 * count, !x.k_major, loaded);
        FOR_UNROLLED (int i = 0; i < 2 * count; i++)
            to[block + (is_a ? i % 2 : i / 2)][is_a ? i / 2 : i % 2] = loaded[i];
    }
}

#else

typedef ab_t fragment;

/* The padding avoids bank conflicts: one cycle reads 4 values of k from each of 8, 4 or 2 rows. */
#define LINE_PADDING(k_major) ((k_major) ? 4 * AB_BYTES : 32)
#define LINE_BYTES(k_major, tile) (LINE_LENGTH(k_major, tile) * AB_BYTES + LINE_PADDING(k_major))

INLINE uint local_offset(stage_layout x, uint line, uint position)
{
    return line * LINE_BYTES(x.k_major, x.tile) + position * AB_BYTES;
}

INLINE int element_offset(stage_layout x, uint outer, uint k)
{
    return x.k_major ? local_offset(x, outer, k) : local_offset(x, k, outer);
}

INLINE void load_fragments(stage_layout x, const bool is_a, local const uchar *stage, uint first,
                           const int blocks, const int k_index, fragment to[][K_PARTS])
{
    const uint lane = get_local_id(0) % 32;
    stage += element_offset(x, first + lane / 4, lane % 4);
    FOR_UNROLLED (int block = 0; block < blocks; block++)
        FOR_UNROLLED (int part = 0; part < K_PARTS; part++)
            to[block][part] = *(local const ab_t *)(stage + element_offset(x, 8 * block, k_index + 4 * part));
}

#endif

INLINE mma_input to_mma_input(stage_layout x, fragment f, const int plane)
{
#if IS_COMPLEX && MMA_FP64
    return plane == 0 ? f.x : x.conjugated ? -(mma_input)f.y : (mma_input)f.y;
#elif MMA_TF32
    return round_to_tf32(f);
#else
    return f;
#endif
}

INLINE void mma(const mma_input a[2 * K_PARTS], const mma_input b[K_PARTS], mma_acc sums[4])
{
#if SPLITS_FP32
    MMA_FP32_ACC("m16n8k16", "f16", a, b, sums);
#elif IS_INTEGER
    MMA_INT8(a, b, sums);
#elif IS_FP8
    MMA_FP8(TYPE_PTX_NAME(A_TYPE), TYPE_PTX_NAME(B_TYPE), a, b, sums);
#elif MMA_16_BIT
    MMA_FP32_ACC("m16n8k16", TYPE_PTX_NAME(A_TYPE), a, b, sums);
#elif MMA_TF32
    MMA_FP32_ACC("m16n8k8", "tf32", a, b, sums);
#elif PTX_ARCH >= 90 && MMA_K == 8
    mma_fp64_m16n8k8(a, b, sums);
#elif PTX_ARCH >= 90
    mma_fp64_m16n8k4(a, b, sums);
#else
    FOR_UNROLLED (int i = 0; i < 2 * K_PARTS; i++)
        mma_fp64_m8n8k4(a[i], b[i / 2], sums + i % 2 * 2);
#endif
}

#if SPLITS_FP32 && IS_COMPLEX

/* Adds the product of one 16 x 8 block. Each register holds a complex number. B's (x, y) becomes (x, -y) for
 * the product's real part, and (y, x) for its imaginary part. */
INLINE void multiply_block(stage_layout a_layout, stage_layout b_layout, fragment a[2][K_PARTS],
                           fragment b[K_PARTS], mma_acc sums[PLANES][4])
{
    const mma_input a_inputs[] = {a[0][0], a[1][0], a[0][1], a[1][1]};
    const mma_input conjugated[] = {b[0] ^ 0x80000000u, b[1] ^ 0x80000000u};
    const mma_input swapped[] = {b[0] << 16 | b[0] >> 16, b[1] << 16 | b[1] >> 16};
    mma(a_inputs, conjugated, sums[0]);
    mma(a_inputs, swapped, sums[1]);
}

#else

/* Adds the product of one 16 x 8 block. A complex product is four real ones, on separate planes of real
 * and imaginary parts. */
INLINE void multiply_block(stage_layout a_layout, stage_layout b_layout, fragment a[2][K_PARTS],
                           fragment b[K_PARTS], mma_acc sums[PLANES][4])
{
    FOR_UNROLLED (int term = 0; term < PLANES * PLANES; term++) {
        const int b_plane = term / 2,
                  a_plane = term % 2 ^ b_plane; /* consecutive terms add to different planes */
        mma_input a_inputs[2 * K_PARTS], b_inputs[K_PARTS];
        FOR_UNROLLED (int i = 0; i < 2 * K_PARTS; i++)
            a_inputs[i] = to_mma_input(a_layout, a[i % 2][i / 2], a_plane);
        FOR_UNROLLED (int i = 0; i < K_PARTS; i++) {
            mma_input f = to_mma_input(b_layout, b[i], b_plane);
            b_inputs[i] = a_plane && b_plane ? -f : f;
        }
        mma(a_inputs, b_inputs, sums[a_plane ^ b_plane]);
    }
}

#endif

/* Works round ptxas, which can omit the wait for an fp64 mma whose result is first read after a branch. A
 * warp's mma instructions finish in order, so this zero is ready only when all earlier ones are done.
 * Adding it to the sums forces the wait. */
INLINE mma_acc zero_after_mma(void)
{
    mma_acc zeros[4] = {0};
#if MMA_FP64
    const mma_input zero_inputs[2 * K_PARTS] = {0};
    mma(zero_inputs, zero_inputs, zeros);
#endif
    return zeros[0];
}

INLINE acc_t sum_of(mma_acc sums[PLANES][4], const int e)
{
#if IS_COMPLEX
    return (acc_t)((real_t)sums[0][e], (real_t)sums[1][e]);
#else
    return (acc_t)sums[0][e];
#endif
}

#endif
