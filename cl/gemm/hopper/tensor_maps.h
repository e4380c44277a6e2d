/* Tensor maps, TMA's descriptors of A, B and C.
 *
 * Every work-group writes its own from the kernel's arguments, in every launch. So a map needs no launch
 * of its own, and cannot be out of date. They are kept in the queue's control buffer, which no other queue
 * uses.
 *
 * A map has three dimensions: down a stored column, across columns, and the product's offset in units of
 * 16 bytes. The third serves strided, listed and shared operands alike. A box has the 128-byte swizzle, and
 * each of its lines takes 128 bytes of local memory, even if it is shorter. Elements beyond a matrix are read
 * as 0 and are not written.
 *
 * TMA is several times slower at making those zeros than at reading data. So A and B each have a second map
 * for their last rows or columns, whose box ends where the matrix does. */
#ifndef TB_CL_GEMM_HOPPER_TENSOR_MAPS_H
#define TB_CL_GEMM_HOPPER_TENSOR_MAPS_H

#include "common/ptx_hopper.h"
#include "gemm/repack.h"

#define LINE_BYTES 128
#define BOX_LENGTH (LINE_BYTES / AB_BYTES)
#define MAP_BYTES 128
#define MAP_VECTORS (MAP_BYTES / 16)
#define MAP_LANES (MAP_BYTES / 32)
#define ELEMENTS_PER_16_BYTES (16 / AB_BYTES)
#define CONTROL_COUNTERS 16384

/* TMA's element types. bf16 is copied as fp16. TMA rounds fp32 to TF32, whereas wgmma would truncate it. */
enum { MAP_8_BITS = 0, MAP_32_BITS = 2, MAP_64_BITS = 4, MAP_FP16 = 6, MAP_TF32 = 11 };
#define MAP_TYPE                                                                                             \
    (TF32            ? MAP_TF32                                                                              \
     : AB_BYTES == 8 ? MAP_64_BITS                                                                           \
     : AB_BYTES == 4 ? MAP_32_BITS                                                                           \
     : AB_BYTES == 2 ? MAP_FP16                                                                              \
                     : MAP_8_BITS)

enum { MAP_A, MAP_B, MAP_C, MAP_A_EDGE, MAP_B_EDGE, MAP_COUNT };
enum { MAPS_OF_A = 1 << MAP_A | 1 << MAP_A_EDGE, MAPS_OF_B = 1 << MAP_B | 1 << MAP_B_EDGE };

typedef struct {
    source matrix;
    uint rows, columns, box_lines;
    uint box_shortfall;    /* the elements by which a line is shorter than BOX_LENGTH */
    uint plain_box_length; /* if not 0, a box has lines of this length and no swizzle */
} map_fields;

INLINE global uint4 *group_maps(global uint *control)
{
    return (global uint4 *)(control + CONTROL_COUNTERS) + get_group_id(0) * MAP_COUNT * MAP_VECTORS;
}

/* The other fields stay 0, which means no interleaving, and zeros beyond the edges. */
INLINE void fill_map(uint map, map_fields f)
{
    TENSOR_MAP_SET(map, "global_address", 64, "%1", "l"(f.matrix.first));
    TENSOR_MAP_SET(map, "rank", 32, "%1", "n"(3 - 1));
    TENSOR_MAP_SET(map, "elemtype", 32, "%1", "n"(MAP_TYPE));
    TENSOR_MAP_SET(map, "swizzle_mode", 32, "%1", "n"(3));
    TENSOR_MAP_SET(map, "global_dim", 32, "0, %1", "r"(f.rows));
    TENSOR_MAP_SET(map, "global_dim", 32, "1, %1", "r"(f.columns));
    TENSOR_MAP_SET(map, "global_dim", 32, "2, %1", "r"(INT_MAX));
    TENSOR_MAP_SET(map, "global_stride", 64, "0, %1", "l"(f.matrix.ld * AB_BYTES));
    TENSOR_MAP_SET(map, "global_stride", 64, "1, %1", "l"(16UL));
    TENSOR_MAP_SET(map, "box_dim", 32, "0, %1", "r"(BOX_LENGTH - f.box_shortfall));
    TENSOR_MAP_SET(map, "box_dim", 32, "1, %1", "r"(f.box_lines));
    TENSOR_MAP_SET(map, "box_dim", 32, "2, %1", "r"(1));
    TENSOR_MAP_SET(map, "element_stride", 32, "0, %1", "r"(1));
    TENSOR_MAP_SET(map, "element_stride", 32, "1, %1", "r"(1));
    TENSOR_MAP_SET(map, "element_stride", 32, "2, %1", "r"(1));
    if (f.plain_box_length) {
        TENSOR_MAP_SET(map, "swizzle_mode", 32, "%1", "n"(0));
        TENSOR_MAP_SET(map, "box_dim", 32, "0, %1", "r"(f.plain_box_length));
    }
}

/* A lane's part of the maps that the last launch left. */
INLINE uint8 published_maps(global const uint8 *maps)
{
    const uint lane = get_local_id(0) % 32;
    return lane < MAP_COUNT * MAP_LANES ? maps[lane] : 0;
}

/* A whole warp calls this, each lane with the fields of map number lane / MAP_LANES. The maps are built
 * in local memory and copied to global memory. The release fence is slow, so the copy and the fence are
 * skipped if the last launch left the same maps. */
INLINE void publish_maps(map_fields fields, uint8 old, local uint8 *draft, global uint8 *maps)
{
    const uint lane = get_local_id(0) % 32;
    draft[lane] = 0;
    sync_warp();
    if (lane < MAP_COUNT * MAP_LANES && lane % MAP_LANES == 0)
        fill_map(shared_address(draft + lane), fields);
    sync_warp();
    uint8 drafted = draft[lane];
    if (any(drafted != old)) {
        maps[lane] = drafted;
        tensor_map_release();
    }
}

#endif
