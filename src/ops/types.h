/* The element types. */
#ifndef TB_TYPES_H
#define TB_TYPES_H

#include "runtime/device.h"

#include <stddef.h>

typedef struct {
    const char *name; /* "fp16", "bf16", "fp32", "fp64", "c32", "c64" */
    clblas_type code;
    unsigned bytes;     /* of an element in memory */
    unsigned sum_bytes; /* of an element while it is summed */
    bool is_complex, is_double;
} tb_type;

enum { TB_TYPE_COUNT = 6 };
extern const tb_type tb_types[TB_TYPE_COUNT];

/* NULL for an unknown code. */
const tb_type *tb_type_of(uint64_t code);

/* The same for a caller's argument, with an error for an unknown one. */
clblas_status tb_type_check(clblas_type code, const tb_type **type);

static inline bool tb_device_has_type(const tb_device *device, const tb_type *type)
{
    return device->fp64 || !type->is_double;
}

#endif
