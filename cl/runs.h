/* A run is a few adjacent values that move between memory and a private array in one access. Its length is a
 * constant once the caller is inlined, it has at most 16 bytes, and it is aligned to its size.
 *
 * OpenCL C 1.2 has no generic address space, so these are macros. */
#ifndef TB_CL_RUNS_H
#define TB_CL_RUNS_H

#include "types.h"

#define RUN_BYTES 16

#define RUN_OF(type)                                                                                         \
    union {                                                                                                  \
        uint4 bytes16;                                                                                       \
        uint2 bytes8;                                                                                        \
        uint bytes4;                                                                                         \
        type values[RUN_BYTES / sizeof(type)];                                                               \
    }

#define READ_RUN(space, type, from, length, to)                                                              \
    do {                                                                                                     \
        RUN_OF(type) run_;                                                                                   \
        if ((length) == 1)                                                                                   \
            run_.values[0] = *(from);                                                                        \
        else if ((length) * sizeof(type) == 16)                                                              \
            run_.bytes16 = *(space const uint4 *)(from);                                                     \
        else if ((length) * sizeof(type) == 8)                                                               \
            run_.bytes8 = *(space const uint2 *)(from);                                                      \
        else                                                                                                 \
            run_.bytes4 = *(space const uint *)(from);                                                       \
        UNROLL                                                                                               \
        for (int i_ = 0; i_ < (length); i_++)                                                                \
            (to)[i_] = run_.values[i_];                                                                      \
    } while (0)

#define WRITE_RUN(space, type, from, length, to)                                                             \
    do {                                                                                                     \
        RUN_OF(type) run_;                                                                                   \
        UNROLL                                                                                               \
        for (int i_ = 0; i_ < (length); i_++)                                                                \
            run_.values[i_] = (from)[i_];                                                                    \
        if ((length) == 1)                                                                                   \
            *(to) = run_.values[0];                                                                          \
        else if ((length) * sizeof(type) == 16)                                                              \
            *(space uint4 *)(to) = run_.bytes16;                                                             \
        else if ((length) * sizeof(type) == 8)                                                               \
            *(space uint2 *)(to) = run_.bytes8;                                                              \
        else                                                                                                 \
            *(space uint *)(to) = run_.bytes4;                                                               \
    } while (0)

#endif
