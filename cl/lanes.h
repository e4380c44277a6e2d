/* A CPU's vector of LANES cells, at any cell's address. OpenCL has no vector of 16-byte cells. */
#ifndef TB_CL_LANES_H
#define TB_CL_LANES_H

#include "movers.h"

#define HAS_LANES (ELEMENT_BYTES < 16)

#if HAS_LANES
#define JOIN(a, b) a##b
#define VECTOR_TYPE(scalar, count) JOIN(scalar, count)

#if ELEMENT_BYTES == 2
typedef VECTOR_TYPE(ushort, LANES) lanes;
#elif ELEMENT_BYTES == 4
typedef VECTOR_TYPE(uint, LANES) lanes;
#else
typedef VECTOR_TYPE(ulong, LANES) lanes;
#endif

typedef union {
    lanes all;
    cell each[LANES];
} split_lanes;

/* Some drivers turn vloadn() into a load for each lane. */
typedef struct __attribute__((packed, aligned(ELEMENT_BYTES))) {
    lanes all;
} loose_lanes;

INLINE lanes load_lanes(global const cell *from)
{
    return ((global const loose_lanes *)from)->all;
}

INLINE void store_lanes(lanes value, global cell *to)
{
    ((global loose_lanes *)to)->all = value;
}
#endif

#endif
