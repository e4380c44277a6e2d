/* Vector loads and stores: `length` adjacent values move between memory and a private array in one access.
 * `length` must be a constant once the caller is inlined. The vector has at most 16 bytes, and its address
 * is a multiple of its size.
 *
 * These are macros because OpenCL C 1.2 has no generic address space. */
#ifndef TB_CL_COMMON_VECTOR_ACCESS_H
#define TB_CL_COMMON_VECTOR_ACCESS_H

#include "common/macros.h"

#define MAX_VECTOR_BYTES 16

/* Intel's compiler keeps a union in memory if 16-bit values are put together as wider ones. */
#define IN_SHORTS(type) (!PTX_ARCH && sizeof(type) == 2)

#define VECTOR_UNION(type)                                                                                   \
    union {                                                                                                  \
        uint4 bytes16;                                                                                       \
        uint2 bytes8;                                                                                        \
        uint bytes4;                                                                                         \
        ushort8 shorts16;                                                                                    \
        ushort4 shorts8;                                                                                     \
        ushort2 shorts4;                                                                                     \
        ushort bytes2;                                                                                       \
        type values[MAX_VECTOR_BYTES / sizeof(type)];                                                        \
    }

#define LOAD_VECTOR(space, type, from, length, to)                                                           \
    do {                                                                                                     \
        VECTOR_UNION(type) vector_;                                                                          \
        if ((length) == 1)                                                                                   \
            vector_.values[0] = *(from);                                                                     \
        else if ((length) * sizeof(type) == 16)                                                              \
            vector_.bytes16 = *(space const uint4 *)(from);                                                  \
        else if ((length) * sizeof(type) == 8)                                                               \
            vector_.bytes8 = *(space const uint2 *)(from);                                                   \
        else if (sizeof(type) == 1 && (length) == 2)                                                         \
            vector_.bytes2 = *(space const ushort *)(from);                                                  \
        else                                                                                                 \
            vector_.bytes4 = *(space const uint *)(from);                                                    \
        FOR_UNROLLED (int i_ = 0; i_ < (length); i_++)                                                       \
            (to)[i_] = vector_.values[i_];                                                                   \
    } while (0)

#define STORE_VECTOR(space, type, from, length, to)                                                          \
    do {                                                                                                     \
        VECTOR_UNION(type) vector_;                                                                          \
        FOR_UNROLLED (int i_ = 0; i_ < (length); i_++)                                                       \
            vector_.values[i_] = (from)[i_];                                                                 \
        if ((length) == 1)                                                                                   \
            *(to) = vector_.values[0];                                                                       \
        else if (IN_SHORTS(type) && (length) == 8)                                                           \
            *(space ushort8 *)(to) = vector_.shorts16;                                                       \
        else if (IN_SHORTS(type) && (length) == 4)                                                           \
            *(space ushort4 *)(to) = vector_.shorts8;                                                        \
        else if (IN_SHORTS(type))                                                                            \
            *(space ushort2 *)(to) = vector_.shorts4;                                                        \
        else if ((length) * sizeof(type) == 16)                                                              \
            *(space uint4 *)(to) = vector_.bytes16;                                                          \
        else if ((length) * sizeof(type) == 8)                                                               \
            *(space uint2 *)(to) = vector_.bytes8;                                                           \
        else if (sizeof(type) == 1 && (length) == 2)                                                         \
            *(space ushort *)(to) = vector_.bytes2;                                                          \
        else                                                                                                 \
            *(space uint *)(to) = vector_.bytes4;                                                            \
    } while (0)

#endif
