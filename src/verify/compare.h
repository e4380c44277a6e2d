/* Fills and checks a test operand's buffer on the host. For large ones, verify/device.h is faster. */
#ifndef TB_COMPARE_H
#define TB_COMPARE_H

#include "verify/test_case.h"

/* Writes what the buffer holds before the call. */
void tb_test_expand(const tb_test_operand *operand, void *contents);

/* Reads `count` elements of an operand's buffer, from `first` on. */
clblas_status tb_test_read(const tb_test_operand *operand, cl_command_queue queue, uint64_t first,
                           uint64_t count, void *contents);

/* Judges the elements from `first` up to `end` of an output's buffer, which `contents` holds. The first wrong
 * one gives TB_WRONG_RESULT, and a message that names it. */
clblas_status tb_test_compare(const tb_test_operand *output, const void *contents, uint64_t first,
                              uint64_t end);

typedef struct {
    double mean_square, largest;
} tb_errors;

/* The errors of an output, among the first `count` elements of its buffer. */
tb_errors tb_test_errors(const tb_test_operand *output, const void *contents, uint64_t count);

/* The bits of one part of an element. */
static inline uint64_t tb_load_part(const void *array, size_t index, size_t part_bytes)
{
    return part_bytes == 1   ? ((const uint8_t *)array)[index]
           : part_bytes == 2 ? ((const uint16_t *)array)[index]
           : part_bytes == 4 ? ((const uint32_t *)array)[index]
                             : ((const uint64_t *)array)[index];
}

#endif
