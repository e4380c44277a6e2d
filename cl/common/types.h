/* The table of element types. A type is named by its clblas_type code, so TYPE_BITS(16) is fp16's size.
 * The host passes one code as PRECISION, and a kernel may give each of its operands another.
 *
 *   format        names the type's conversions in formats.h
 *   storage       the OpenCL C type in memory. 16-bit types are integers, so no device needs cl_khr_fp16.
 *   bits          of one `storage`
 *   accumulator   the code of the type in which it is multiplied and summed
 *   PTX           its name in NVIDIA's instructions
 *
 * The host's table is in src/core/types.h. docs/extending.md tells how to add a type. */
#ifndef TB_CL_COMMON_TYPES_H
#define TB_CL_COMMON_TYPES_H

#include "common/formats.h"

// clang-format off
/*                 format  storage  bits  accumulator  complex  double  PTX */
#define TYPE_16   (fp16,   ushort,    16,          32,       0,      0, "f16")
#define TYPE_168  (bf16,   ushort,    16,          32,       0,      0, "bf16")
#define TYPE_32   (native, float,     32,          32,       0,      0, "f32")
#define TYPE_64   (native, double,    64,          64,       0,      1, "f64")
#define TYPE_3232 (native, float2,    64,        3232,       1,      0, "f32")
#define TYPE_6464 (native, double2,  128,        6464,       1,      1, "f64")
/* Only GEMM's operands have these. Blocks are stored as 16-bit words, which blocks.h decodes. */
#define TYPE_8    (int8,   char,       8,         320,       0,      0, "s8")
#define TYPE_320  (native, int,       32,         320,       0,      0, "s32")
#define TYPE_843  (e4m3,   uchar,      8,          32,       0,      0, "e4m3")
#define TYPE_852  (e5m2,   uchar,      8,          32,       0,      0, "e5m2")
#define TYPE_800  (q8_0,   ushort,    16,          32,       0,      0, "")
#define TYPE_400  (q4_0,   ushort,    16,          32,       0,      0, "")

#define CODE_INT8  8
#define CODE_INT32 320
#define CODE_E4M3  843
#define CODE_E5M2  852
#define CODE_Q8_0  800
#define CODE_Q4_0  400

#define COLUMN_1(a, b, c, d, e, f, g) a
#define COLUMN_2(a, b, c, d, e, f, g) b
#define COLUMN_3(a, b, c, d, e, f, g) c
#define COLUMN_4(a, b, c, d, e, f, g) d
#define COLUMN_5(a, b, c, d, e, f, g) e
#define COLUMN_6(a, b, c, d, e, f, g) f
#define COLUMN_7(a, b, c, d, e, f, g) g
#define APPLY(column, row) column row
#define LOOK_UP(column, type) APPLY(column, PASTE(TYPE_, type))

#define TYPE_FORMAT(type)      LOOK_UP(COLUMN_1, type)
#define TYPE_STORAGE(type)     LOOK_UP(COLUMN_2, type)
#define TYPE_BITS(type)        LOOK_UP(COLUMN_3, type)
#define TYPE_ACCUMULATOR(type) LOOK_UP(COLUMN_4, type)
#define TYPE_IS_COMPLEX(type)  LOOK_UP(COLUMN_5, type)
#define TYPE_IS_DOUBLE(type)   LOOK_UP(COLUMN_6, type)
#define TYPE_PTX_NAME(type)    LOOK_UP(COLUMN_7, type)
// clang-format on

#define TYPE_BYTES(type) (TYPE_BITS(type) / 8)

/* Whether it is stored in fewer bits than it is computed in. */
#define TYPE_IS_WIDENED(type) (TYPE_ACCUMULATOR(type) != (type))

/* For #if. A row expands ROW(...) to FOUND, which gives KNOWN_FOUND. Any other code leaves ROW unexpanded,
 * which gives KNOWN_ROW followed by an undefined name. */
#define TYPE_IS_KNOWN(type) (PASTE(KNOWN_, LOOK_UP(ROW, type)))
#define ROW(a, b, c, d, e, f, g) FOUND
#define KNOWN_FOUND 1
#define KNOWN_ROW 0 &&

/* From a stored element to its accumulator type, and back with rounding to nearest even. */
#define WIDEN(type, x) PASTE(widen_, TYPE_FORMAT(type))(x)
#define NARROW(type, x) PASTE(narrow_, TYPE_FORMAT(type))(x)

/* Loads `lanes` adjacent reals from global memory and widens them. `unaligned_type` is the result's vector
 * type with the alignment of one real. */
#define LOAD_WIDENED(type, lanes, unaligned_type, from)                                                      \
    PASTE(load_, TYPE_FORMAT(type))(lanes, unaligned_type, from)

#if !TYPE_IS_KNOWN(PRECISION)
#error "PRECISION is not a type in cl/common/types.h"
#endif

#endif
