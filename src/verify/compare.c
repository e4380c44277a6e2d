#include "verify/compare.h"

#include "base/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

clblas_status tb_test_read(const tb_test_operand *operand, cl_command_queue queue, uint64_t first,
                           uint64_t count, void *contents)
{
    size_t bytes = operand->tensor.type->bytes;
    return tb_check_cl(clEnqueueReadBuffer(queue, operand->tensor.buffer, CL_TRUE, first * bytes,
                                           count * bytes, contents, 0, NULL, NULL),
                       "clEnqueueReadBuffer");
}

void tb_test_expand(const tb_test_operand *operand, void *contents)
{
    const tb_pattern *p = &operand->pattern;
    size_t bytes = operand->tensor.type->bytes;
    for (uint64_t at = 0; at < p->total;) {
        tb_stretch s = tb_pattern_stretch(p, at, p->total);
        char *to = (char *)contents + at * bytes;
        if (s.is_guard)
            memset(to, (unsigned char)p->guard, s.length * bytes);
        else
            memcpy(to, (const char *)operand->table + s.in_table * bytes, s.length * bytes);
        at += s.length;
    }
}

/* "3, 0, 17": the element's index on each axis, in the order in which the operation added them. */
static void write_index(const tb_test_operand *output, uint64_t position, char *text, size_t size)
{
    const tb_pattern *p = &output->pattern;
    uint64_t rest = position - p->offset, index[TB_MAX_AXES] = {0};
    bool is_matrix = p->band.storage != TB_STORAGE_NONE;
    for (size_t slow = p->rank; slow-- > (is_matrix ? 2 : 0); rest %= p->axes[slow].stride)
        for (size_t a = is_matrix ? 2 : 0; a < output->tensor.rank; a++)
            if (output->axes[a].length > 1 && output->axes[a].stride == p->axes[slow].stride)
                index[a] = rest / p->axes[slow].stride;
    if (is_matrix) {
        index[0] = tb_locate_in_matrix(p, rest).row;
        index[1] = tb_locate_in_matrix(p, rest).column;
    }
    *text = '\0';
    for (size_t a = 0; a < output->tensor.rank; a++)
        tb_append(text, size, "%s%" PRIu64, a ? ", " : "", index[a]);
}

static clblas_status fail_at(const tb_test_operand *output, uint64_t position, bool is_imaginary,
                             double found)
{
    tb_stretch s = tb_pattern_stretch(&output->pattern, position, position + 1);
    if (s.is_guard)
        return tb_fail(TB_WRONG_RESULT,
                       "it writes outside its output, to element %" PRId64 " from the start of %s",
                       (int64_t)(position - output->pattern.offset), output->tensor.name);
    char index[22 * TB_MAX_AXES];
    write_index(output, position, index, sizeof index);
    const char *part = is_imaginary ? "'s imaginary part" : "";
    if (isnan(found))
        return tb_fail(TB_WRONG_RESULT, "element (%s) of %s%s is NaN", index, output->tensor.name, part);
    tb_complex expected = output->expected[s.in_table].value;
    return tb_fail(TB_WRONG_RESULT, "element (%s) of %s%s is %.9g, not %.9g", index, output->tensor.name,
                   part, found, is_imaginary ? expected.im : expected.re);
}

clblas_status tb_test_compare(const tb_test_operand *output, const void *contents, uint64_t first,
                              uint64_t end)
{
    const tb_pattern *p = &output->pattern;
    for (uint64_t at = first; at < end;) {
        tb_stretch s = tb_pattern_stretch(p, at, end);
        for (size_t i = 0, start = (at - first) * p->parts; i < s.length * p->parts; i++) {
            uint64_t bits = tb_load_part(contents, start + i, p->part_bytes);
            if (s.is_guard
                    ? bits != p->guard
                    : !tb_interval_holds(output->intervals[s.in_table * p->parts + i], bits, p->part_bytes))
                return fail_at(output, at + i / p->parts, i % p->parts,
                               output->tensor.type->real->get(contents, start + i));
        }
        at += s.length;
    }
    return CLBLAS_SUCCESS;
}

tb_errors tb_test_errors(const tb_test_operand *output, const void *contents, uint64_t count)
{
    double sum = 0, compared = 0, largest = 0;
    for (uint64_t at = 0; at < count; at++) {
        tb_stretch s = tb_pattern_stretch(&output->pattern, at, at + 1);
        if (s.is_guard || isinf(output->expected[s.in_table].bound))
            continue;
        double error = tb_cabs(
            tb_csub(tb_element_get(output->tensor.type, contents, at), output->expected[s.in_table].value));
        sum += error * error;
        largest = fmax(largest, error);
        compared++;
    }
    return (tb_errors){compared > 0 ? sum / compared : 0, largest};
}
