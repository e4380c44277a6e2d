/* The element types. Each operand of a call has its own. The kernels' table is in cl/common/types.h. */
#ifndef TB_TYPES_H
#define TB_TYPES_H

#include "runtime/device.h"

#include <stddef.h>

typedef struct tb_type {
    const char *name;
    clblas_type code;
    unsigned bytes;        /* of a block in memory */
    unsigned block_length; /* elements that are stored together, with any scales that they share */
    unsigned digits;       /* bits of precision in a real number, or in each part of a complex one */
    bool is_complex, is_double;
    const struct tb_type *accumulator; /* the type in which sums of these elements are kept */
    const struct tb_type *real;        /* the type of each part; a real type's own */

    /* Real types only: converts an element on the host. `put` rounds to the nearest value. Blocks have none.
     */
    double (*get)(const void *array, size_t index);
    void (*put)(void *array, size_t index, double value);
} tb_type;

/* The types that every routine takes, and those that only GEMM's operands can have. The columns are the
 * members of tb_type, in order. */
/* clang-format off */
#define TB_FOR_EACH_TYPE(TYPE) \
    /*   name  code      bytes block digits complex double accumulator real  get          put */ \
    TYPE(fp32, CLBLAS_F32,   4, 1,   24,    false,  false, fp32,       fp32, tb_get_fp32, tb_put_fp32) \
    TYPE(fp64, CLBLAS_F64,   8, 1,   53,    false,  true,  fp64,       fp64, tb_get_fp64, tb_put_fp64) \
    TYPE(fp16, CLBLAS_F16,   2, 1,   11,    false,  false, fp32,       fp16, tb_get_fp16, tb_put_fp16) \
    TYPE(bf16, CLBLAS_BF16,  2, 1,    8,    false,  false, fp32,       bf16, tb_get_bf16, tb_put_bf16) \
    TYPE(c32,  CLBLAS_C32,   8, 1,   24,    true,   false, c32,        fp32, NULL,        NULL) \
    TYPE(c64,  CLBLAS_C64,  16, 1,   53,    true,   true,  c64,        fp64, NULL,        NULL)

#define TB_FOR_EACH_QUANTISED_TYPE(TYPE) \
    TYPE(int8,  CLBLAS_I8,    1,  1,  7,    false,  false, int32,      int8,  tb_get_int8,  tb_put_int8) \
    TYPE(int32, CLBLAS_I32,   4,  1, 31,    false,  false, int32,      int32, tb_get_int32, tb_put_int32) \
    TYPE(e4m3,  CLBLAS_E4M3,  1,  1,  4,    false,  false, fp32,       e4m3,  tb_get_e4m3,  tb_put_e4m3) \
    TYPE(e5m2,  CLBLAS_E5M2,  1,  1,  3,    false,  false, fp32,       e5m2,  tb_get_e5m2,  tb_put_e5m2) \
    TYPE(q8_0,  CLBLAS_Q8_0, 34, 32,  7,    false,  false, fp32,       q8_0,  tb_get_q8_0,  NULL) \
    TYPE(q4_0,  CLBLAS_Q4_0, 18, 32,  3,    false,  false, fp32,       q4_0,  tb_get_q4_0,  NULL)
/* clang-format on */

#define TB_TYPE_INDEX(name, ...) TB_TYPE_INDEX_##name,
enum { TB_FOR_EACH_TYPE(TB_TYPE_INDEX) TB_TYPE_COUNT };
enum { TB_LAST_TYPE = TB_TYPE_COUNT - 1, TB_FOR_EACH_QUANTISED_TYPE(TB_TYPE_INDEX) TB_OPERAND_TYPE_COUNT };

/* A string literal of all the names, each followed by a comma and a space. */
#define TB_TYPE_NAME(name, ...) #name ", "
#define TB_TYPE_NAMES TB_FOR_EACH_TYPE(TB_TYPE_NAME)

/* The first TB_TYPE_COUNT are the types that every routine takes. */
extern const tb_type tb_types[TB_OPERAND_TYPE_COUNT];

/* A matrix of blocks is addressed and aligned as one of 16-bit words. This is their type. */
extern const tb_type tb_word_type;

/* The cl_uint result of a search. It is the type of an operand, but never of a problem. */
extern const tb_type tb_index_type;

/* NULL for an unknown code. */
const tb_type *tb_type_of(uint64_t code);

/* The same for a caller's argument, with an error for an unknown one. */
clblas_status tb_type_check(clblas_type code, const tb_type **type);

/* Like tb_type_of(), but it also finds the quantised types. */
const tb_type *tb_operand_type_of(uint64_t code);

/* For messages, the first `count` types: "fp32 (32), fp64 (64), ...". Returns `text`. */
enum { TB_TYPES_TEXT_BYTES = 32 * TB_OPERAND_TYPE_COUNT };
const char *tb_types_text(size_t count, char text[TB_TYPES_TEXT_BYTES]);

static inline bool tb_type_is_quantised(const tb_type *type)
{
    return !tb_type_of(type->code);
}

static inline bool tb_type_is_integer(const tb_type *type)
{
    return type->accumulator->code == CLBLAS_I32;
}

static inline bool tb_type_has_blocks(const tb_type *type)
{
    return type->block_length > 1;
}

/* The type that a matrix of this one is addressed in, and how many of those make up so many elements. */
static inline const tb_type *tb_type_stored_as(const tb_type *type)
{
    return tb_type_has_blocks(type) ? &tb_word_type : type;
}

static inline uint64_t tb_stored_length(const tb_type *type, uint64_t elements)
{
    return tb_type_has_blocks(type) ? elements / type->block_length * (type->bytes / 2) : elements;
}

/* Whether elements are converted to a wider type to compute with, as fp16 and bf16 are. */
static inline bool tb_type_is_widened(const tb_type *type)
{
    return type->accumulator != type;
}

static inline unsigned tb_type_parts(const tb_type *type)
{
    return type->is_complex ? 2 : 1;
}

static inline bool tb_device_has_type(const tb_device *device, const tb_type *type)
{
    return device->fp64 || !type->is_double;
}

#endif
