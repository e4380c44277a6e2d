/* An operand of a call: a strided tensor of one type, in a buffer. */
#ifndef TB_TENSOR_H
#define TB_TENSOR_H

#include "cl/common/band.h"
#include "core/types.h"

enum { TB_MAX_AXES = 9 };

/* What a call does with an operand. These are flags, and an operand with none of them is not used. */
typedef enum {
    TB_READ = 1,
    TB_WRITTEN = 2,
    TB_MAY_ALIAS = 4 /* an input that may also be an output, element for element */
} tb_access;

/* Offsets and strides count elements. The axes may come in any order. */
typedef struct {
    const char *name; /* as the caller knows it */
    cl_mem buffer;
    uint64_t offset;
    size_t rank;
    uint64_t lengths[TB_MAX_AXES], strides[TB_MAX_AXES];
    const tb_type *type;
    unsigned access;

    /* In a listed batch, the axes describe one matrix: its rows, with a stride of 1, then its columns. There
     * is such a matrix at each of these offsets, counted from `offset`. */
    const size_t *offsets;
    size_t offset_count;

    /* Unless band.rows is 0, the tensor is one matrix of which only this band is used, and it has no axes.
     * `columns` tells where the band lies, counted from `offset`. */
    tb_band band;
    tb_matrix_argument columns;

    /* tb_tensor_check() sets the rest. Two buffers share memory only if they have the same `root`: the buffer
     * that sub-buffers are cut from, or NULL for buffers in the caller's own memory. */
    cl_mem root;
    uint64_t origin;    /* the buffer's first byte, counted from its root's, or else its host address */
    bool is_write_only; /* the buffer is CL_MEM_WRITE_ONLY, so no kernel may read it */
} tb_tensor;

/* Starts a tensor that has no axes yet. An initialiser would clear all of them, which a small call's time
 * shows. */
static inline void tb_tensor_init(tb_tensor *tensor, const char *name, cl_mem buffer, uint64_t offset,
                                  const tb_type *type, unsigned access)
{
    tensor->name = name;
    tensor->buffer = buffer;
    tensor->offset = offset;
    tensor->rank = 0;
    tensor->type = type;
    tensor->access = access;
    tensor->offsets = NULL;
    tensor->offset_count = 0;
    tensor->band.rows = 0;
    tensor->root = NULL;
    tensor->origin = 0;
    tensor->is_write_only = false;
}

static inline void tb_tensor_add_axis(tb_tensor *tensor, uint64_t length, uint64_t stride)
{
    tensor->lengths[tensor->rank] = length;
    tensor->strides[tensor->rank++] = stride;
}

/* The number of elements (of a band, all that its matrix has), and the distance from the first to just past
 * the last, which is 0 if there is none. A result that overflows is UINT64_MAX. */
uint64_t tb_tensor_count(const tb_tensor *tensor);
uint64_t tb_tensor_span(const tb_tensor *tensor);

/* A number with the same low bits as the address of the element at `offset`, for finding its alignment.
 * OpenCL aligns the buffers that it allocates, and their sub-buffers, but may use a caller's memory where it
 * lies. */
static inline uint64_t tb_tensor_address(const tb_tensor *tensor)
{
    return tensor->origin + tensor->offset * tensor->type->bytes;
}

/* The alignment class for vector accesses along an axis. Vectors of that many bytes are aligned, and none
 * crosses the axis's end. */
uint64_t tb_tensor_alignment(const tb_tensor *tensor, size_t axis);

/* Checks that a tensor with this span fits the address space. Unless `context` is NULL, it also checks the
 * buffer: its handle, its context, its access flags and its size. */
clblas_status tb_tensor_check(tb_tensor *tensor, uint64_t span, cl_context context);

#endif
