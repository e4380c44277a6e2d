/* Strided tensors in buffers, and whether they share elements. */
#ifndef TB_TENSOR_H
#define TB_TENSOR_H

#include "ops/call.h"
#include "ops/map.h"

enum { TB_TENSOR_AXES = 8 };

/* In elements. The axes may come in any order. */
typedef struct {
    const char *name;
    cl_mem buffer;
    uint64_t offset;
    size_t rank;
    uint64_t lengths[TB_TENSOR_AXES], strides[TB_TENSOR_AXES];
} tb_tensor;

/* These stick at UINT64_MAX. The span runs from the first element to the last, and is 0 if there is none. */
uint64_t tb_tensor_count(const tb_tensor *tensor);
uint64_t tb_tensor_span(const tb_tensor *tensor);

/* The alignment class of vectors along an axis, which then lie wholly inside the tensor. */
uint64_t tb_tensor_alignment(const tb_tensor *tensor, size_t axis, const tb_type *type, uint64_t address);

/* Takes each of its elements to itself. */
tb_map tb_tensor_map(const tb_tensor *tensor);

typedef enum { TB_READ = 1, TB_WRITTEN = 2 } tb_access;

/* As tb_check_buffer(); `access` is tb_access flags. A written tensor must not overlap itself. */
clblas_status tb_tensor_check(const tb_tensor *tensor, const tb_type *type, unsigned access,
                              const tb_site *site, uint64_t *address);

/* For checked tensors, also in sub-buffers of one buffer. They may interleave without overlapping. Where
 * `is_same` is given, tensors with the same lengths may also be the same, element for element. */
clblas_status tb_tensors_check_apart(const tb_tensor *output, const tb_tensor *input, const tb_type *type,
                                     bool *is_same);

#endif
