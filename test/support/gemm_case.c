#include "test/support/gemm_case.h"

#include "base/random.h"
#include "test/support/c_complex.h"
#include "tuning/util/memory.h"

#include <cblas.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* The guard is not NaN, so that a kernel that stores a NaN there is caught. */
enum { GUARD_BYTE = 0x4b, GUARD_ELEMENTS = 1024, MOST_PRINTED = 8 };

clblas_gemm_desc tb_gemm_desc(clblas_type type, size_t m, size_t n, size_t k)
{
    return (clblas_gemm_desc){.struct_size = sizeof(clblas_gemm_desc),
                              .type = type,
                              .layout = CLBLAS_COL_MAJOR,
                              .trans_a = CLBLAS_NO_TRANS,
                              .trans_b = CLBLAS_NO_TRANS,
                              .m = m,
                              .n = n,
                              .k = k,
                              .alpha = {1, 0}};
}

static size_t product_count(const clblas_gemm_desc *desc)
{
    return desc->batch_mode == CLBLAS_BATCH_NONE ? 1 : desc->batch;
}

static double complex scalar(const clblas_gemm_desc *desc, const double *shared, const double *listed,
                             size_t product)
{
    const double *parts = desc->batch_mode == CLBLAS_BATCH_LISTED && listed ? listed + 2 * product : shared;
    return parts[0] + parts[1] * I;
}

static size_t line_start(const tb_gemm_case *test, const tb_operand *operand, size_t product, size_t line)
{
    const clblas_gemm_desc *desc = &test->desc;
    if (operand == &test->bias)
        return desc->bias_offset + product * desc->bias_stride;
    if (operand == &test->a_scales)
        return desc->a_scales.offset + product * desc->a_scales.stride;
    if (operand == &test->b_scales)
        return desc->b_scales.offset + product * desc->b_scales.stride;
    const clblas_matrix *matrix = operand == &test->a ? &desc->a : operand == &test->b ? &desc->b : &desc->c;
    size_t start =
        desc->batch_mode == CLBLAS_BATCH_LISTED ? matrix->offsets[product] : product * matrix->stride;
    return matrix->offset + start + line * matrix->ld;
}

size_t tb_operand_index(const tb_gemm_case *test, const tb_operand *operand, size_t product, size_t row,
                        size_t column)
{
    return operand->lines_are_rows ? line_start(test, operand, product, row) + column
                                   : line_start(test, operand, product, column) + row;
}

static tb_operand stored(const tb_type *type, size_t rows, size_t columns, clblas_layout layout,
                         clblas_transpose transpose, size_t *ld)
{
    bool by_rows = (layout == CLBLAS_ROW_MAJOR) == (transpose == CLBLAS_NO_TRANS);
    tb_operand operand = {.type = type,
                          .length = by_rows ? columns : rows,
                          .lines = by_rows ? rows : columns,
                          .lines_are_rows = by_rows,
                          .conjugated = transpose == CLBLAS_CONJ_TRANS};
    if (*ld == 0)
        *ld = operand.length ? operand.length : type->block_length;
    return operand;
}

static size_t host_bytes(const tb_operand *operand)
{
    return operand->elements / operand->type->block_length * operand->type->bytes;
}

static tb_operand stored_scales(const clblas_scales *scales, size_t count)
{
    return (tb_operand){.type = tb_type_of(CLBLAS_F32),
                        .length = scales->mode == CLBLAS_SCALES_VECTOR ? count : 1,
                        .lines = scales->mode != CLBLAS_SCALES_NONE};
}

static void allocate(const tb_gemm_case *test, tb_operand *operand, size_t tail, int padding)
{
    size_t end = operand->type->block_length;
    for (size_t product = 0; operand->lines && product < product_count(&test->desc); product++) {
        size_t last = line_start(test, operand, product, operand->lines - 1) + operand->length;
        end = last > end ? last : end;
    }
    operand->elements = end + tail;
    operand->host = tb_allocate(host_bytes(operand), 1);
    memset(operand->host, padding, host_bytes(operand));
}

static double draw(tb_random *random, const tb_type *type, tb_data data)
{
    double unit = tb_random_unit(random);
    if (data == TB_DATA_INTEGERS)
        return (int)(unit * 7) - 3;
    return tb_type_is_integer(type) ? floor(256 * unit) - 128 : 2 * unit - 1;
}

/* Any bits will do after the scale. A scale of a few bits keeps sums with integers exact. */
static void fill_blocks(const tb_operand *operand, size_t start, tb_data data, tb_random *random)
{
    const tb_type *type = operand->type;
    for (size_t at = start; at < start + operand->length; at += type->block_length) {
        unsigned char *block = (unsigned char *)operand->host + at / type->block_length * type->bytes;
        tb_put_fp16(block, 0, ldexp(draw(random, type, data), -(int)type->digits));
        for (size_t i = 2; i < type->bytes; i++)
            block[i] = (unsigned char)tb_random_below(random, 256);
    }
}

static void fill(const tb_gemm_case *test, const tb_operand *operand, size_t product, tb_data data,
                 tb_random *random)
{
    for (size_t line = 0; line < operand->lines; line++) {
        size_t start = line_start(test, operand, product, line);
        if (tb_type_has_blocks(operand->type)) {
            fill_blocks(operand, start, data, random);
            continue;
        }
        for (size_t i = 0; i < operand->length; i++) {
            double real = draw(random, operand->type, data);
            double imaginary = operand->type->is_complex ? draw(random, operand->type, data) : 0;
            tb_put_c(operand->type, operand->host, start + i, real + imaginary * I);
        }
    }
}

static void set_lines(const tb_gemm_case *test, size_t product, void *c, int byte)
{
    size_t bytes = test->c.type->bytes;
    for (size_t line = 0; line < test->c.lines; line++)
        memset((char *)c + line_start(test, &test->c, product, line) * bytes, byte, test->c.length * bytes);
}

static void fill_operands(tb_gemm_case *test, tb_data data, tb_random *random)
{
    const clblas_gemm_desc *desc = &test->desc;
    for (size_t product = 0; product < product_count(desc); product++) {
        if (scalar(desc, desc->alpha, desc->alphas, product) != 0) {
            fill(test, &test->a, product, data, random);
            fill(test, &test->b, product, data, random);
            fill(test, &test->a_scales, product, data, random);
            fill(test, &test->b_scales, product, data, random);
        }
        if (scalar(desc, desc->beta, desc->betas, product) != 0)
            fill(test, &test->c, product, data, random);
        else
            set_lines(test, product, test->c.host, TB_NAN_BYTE);
        fill(test, &test->bias, product, data, random);
    }
}

/* A copy without padding, in doubles (two for each complex element), and the elements' moduli. */
typedef struct {
    double *values, *moduli;
} dense;

static dense dense_new(const tb_type *type, size_t elements)
{
    return (dense){tb_allocate(elements, (type->is_complex ? 2 : 1) * sizeof(double)),
                   tb_allocate(elements, sizeof(double))};
}

static void dense_free(dense *matrix)
{
    free(matrix->values);
    free(matrix->moduli);
}

static const tb_type *dense_type(const tb_type *type)
{
    return tb_type_of(type->is_complex ? CLBLAS_C64 : CLBLAS_F64);
}

static dense gather(const tb_gemm_case *test, const tb_operand *operand, size_t product)
{
    dense matrix = dense_new(operand->type, operand->lines * operand->length);
    const tb_type *type = dense_type(operand->type);
    for (size_t line = 0, next = 0; line < operand->lines; line++) {
        size_t start = line_start(test, operand, product, line);
        for (size_t i = 0; i < operand->length; i++, next++) {
            double complex value = tb_get_c(operand->type, operand->host, start + i);
            tb_put_c(type, matrix.values, next, operand->conjugated ? conj(value) : value);
            matrix.moduli[next] = tb_modulus(value);
        }
    }
    return matrix;
}

static void multiply(const tb_gemm_case *test, size_t product, dense *sums)
{
    int m = (int)test->desc.m, n = (int)test->desc.n, k = (int)test->desc.k;
    int lda = (int)test->a.length, ldb = (int)test->b.length;
    CBLAS_TRANSPOSE trans_a = test->a.lines_are_rows ? CblasTrans : CblasNoTrans;
    CBLAS_TRANSPOSE trans_b = test->b.lines_are_rows ? CblasTrans : CblasNoTrans;
    dense a = gather(test, &test->a, product), b = gather(test, &test->b, product);
    if (test->a.type->is_complex)
        cblas_zgemm(CblasColMajor, trans_a, trans_b, m, n, k, (double[]){1, 0}, a.values, lda, b.values, ldb,
                    (double[]){0, 0}, sums->values, m);
    else
        cblas_dgemm(CblasColMajor, trans_a, trans_b, m, n, k, 1, a.values, lda, b.values, ldb, 0,
                    sums->values, m);
    cblas_dgemm(CblasColMajor, trans_a, trans_b, m, n, k, 1, a.moduli, lda, b.moduli, ldb, 0, sums->moduli,
                m);
    dense_free(&a);
    dense_free(&b);
}

static void add_term(tb_terms *terms, double complex term)
{
    terms->sum += term;
    terms->addends += tb_modulus(term);
}

static double scale_at(const tb_gemm_case *test, const tb_operand *scales, size_t product, size_t line)
{
    return scales->lines
               ? tb_get_fp32(scales->host, line_start(test, scales, product, 0) + line % scales->length)
               : 1;
}

static void expect(tb_gemm_case *test, size_t product, bool exact)
{
    const clblas_gemm_desc *desc = &test->desc;
    double complex alpha = scalar(desc, desc->alpha, desc->alphas, product);
    double complex beta = scalar(desc, desc->beta, desc->betas, product);
    size_t elements = desc->m * desc->n, bias_start = line_start(test, &test->bias, product, 0);
    const tb_type *sum_type = dense_type(test->a.type);
    dense sums = dense_new(test->a.type, elements);
    if (alpha != 0 && desc->k)
        multiply(test, product, &sums);
    for (size_t i = 0; i < elements; i++) {
        size_t row = i % desc->m, column = i / desc->m;
        double complex factor = alpha == 0 ? 0
                                           : alpha * scale_at(test, &test->a_scales, product, row) *
                                                 scale_at(test, &test->b_scales, product, column);
        tb_terms terms = {factor * tb_get_c(sum_type, sums.values, i), tb_modulus(factor) * sums.moduli[i],
                          0};
        if (beta != 0)
            add_term(&terms, beta * tb_get_c(test->c.type, test->c.host,
                                             tb_operand_index(test, &test->c, product, row, column)));
        if (desc->bias_mode)
            add_term(&terms, tb_get_c(test->bias.type, test->bias.host,
                                      bias_start + (desc->bias_mode == CLBLAS_BIAS_PER_ROW ? row : column)));
        double complex value = tb_activate(desc->activation, terms.sum);
        test->expected[product * elements + i] = exact ? tb_element_round(test->c.type, value) : value;
        test->bound[product * elements + i] = exact ? 0 : tb_error_bound(desc, &terms);
    }
    dense_free(&sums);
}

static cl_mem upload(const tb_gemm_case *test, const tb_operand *operand)
{
    size_t before = tb_type_has_blocks(operand->type) ? test->desc.block_offset : 0,
           bytes = host_bytes(operand);
    if (!before)
        return tb_test_operand_buffer(test->device, bytes, operand->host,
                                      operand == &test->c && tb_c_of(test->desc.beta) == 0 &&
                                          !test->desc.betas);
    char *contents = memset(tb_allocate(before + bytes, 1), TB_NAN_BYTE, before);
    memcpy(contents + before, operand->host, bytes);
    cl_mem buffer = tb_test_buffer(test->device, before + bytes, contents);
    free(contents);
    return buffer;
}

void tb_gemm_case_open(tb_gemm_case *test, const tb_test_device *device, const clblas_gemm_desc *given,
                       tb_data data, uint64_t seed)
{
    *test = (tb_gemm_case){.device = device, .desc = *given};
    clblas_gemm_desc *desc = &test->desc;
    const tb_type *c_type = tb_desc_c_type(desc);
    test->a = stored(tb_desc_input_type(desc, desc->a_type), desc->m, desc->k, desc->layout, desc->trans_a,
                     &desc->a.ld);
    test->b = stored(tb_desc_input_type(desc, desc->b_type), desc->k, desc->n, desc->layout, desc->trans_b,
                     &desc->b.ld);
    test->c = stored(c_type, desc->m, desc->n, desc->layout, CLBLAS_NO_TRANS, &desc->c.ld);
    test->bias = (tb_operand){.type = c_type,
                              .length = desc->bias_mode == CLBLAS_BIAS_PER_ROW ? desc->m : desc->n,
                              .lines = desc->bias_mode != CLBLAS_BIAS_NONE};
    test->a_scales = stored_scales(&desc->a_scales, desc->m);
    test->b_scales = stored_scales(&desc->b_scales, desc->n);
    size_t tail = seed % 2 ? 0 : GUARD_ELEMENTS;
    allocate(test, &test->a, tail, TB_NAN_BYTE);
    allocate(test, &test->b, tail, TB_NAN_BYTE);
    allocate(test, &test->bias, tail, TB_NAN_BYTE);
    allocate(test, &test->a_scales, tail, TB_NAN_BYTE);
    allocate(test, &test->b_scales, tail, TB_NAN_BYTE);
    allocate(test, &test->c, GUARD_ELEMENTS + 2 * desc->c.ld, GUARD_BYTE);
    fill_operands(test, data, &(tb_random){seed});

    size_t elements = desc->m * desc->n;
    test->expected = tb_allocate(elements * product_count(desc) + 1, sizeof *test->expected);
    test->bound = tb_allocate(elements * product_count(desc) + 1, sizeof *test->bound);
    test->result = tb_allocate(test->c.elements, c_type->bytes);
    for (size_t product = 0; elements && product < product_count(desc); product++)
        expect(test, product,
               (data == TB_DATA_INTEGERS || tb_type_is_integer(c_type)) &&
                   tb_activation_is_exact(desc->activation));

    desc->a.buffer = upload(test, &test->a);
    desc->b.buffer = upload(test, &test->b);
    desc->c.buffer = upload(test, &test->c);
    desc->bias = desc->bias_mode ? upload(test, &test->bias) : NULL;
    desc->a_scales.buffer = desc->a_scales.mode ? upload(test, &test->a_scales) : NULL;
    desc->b_scales.buffer = desc->b_scales.mode ? upload(test, &test->b_scales) : NULL;
}

void tb_gemm_case_close(tb_gemm_case *test)
{
    cl_mem buffers[] = {test->desc.a.buffer, test->desc.b.buffer,        test->desc.c.buffer,
                        test->desc.bias,     test->desc.a_scales.buffer, test->desc.b_scales.buffer};
    for (size_t i = 0; i < TB_COUNT(buffers); i++)
        if (buffers[i])
            clReleaseMemObject(buffers[i]);
    void *blocks[] = {test->a.host, test->b.host, test->c.host,        test->bias.host,    test->expected,
                      test->bound,  test->result, test->a_scales.host, test->b_scales.host};
    for (size_t i = 0; i < TB_COUNT(blocks); i++)
        free(blocks[i]);
}

void tb_gemm_case_reset(const tb_gemm_case *test)
{
    assert_success(clEnqueueWriteBuffer(test->device->queue, test->desc.c.buffer, CL_TRUE, 0,
                                        test->c.elements * test->c.type->bytes, test->c.host, 0, NULL, NULL));
    assert_success(clFinish(test->device->queue));
}

static size_t count_wrong(const tb_gemm_case *test)
{
    const clblas_gemm_desc *desc = &test->desc;
    size_t wrong = 0, i = 0;
    for (size_t product = 0; product < product_count(desc); product++)
        for (size_t column = 0; column < desc->n; column++)
            for (size_t row = 0; row < desc->m; row++, i++) {
                size_t index = tb_operand_index(test, &test->c, product, row, column);
                double complex got = tb_get_c(test->c.type, test->result, index);
                if (tb_modulus(got - test->expected[i]) <= test->bound[i] || wrong++ >= MOST_PRINTED)
                    continue;
                print_message(
                    "  product %zu row %zu column %zu: %.9g%+.9gi, expected %.9g%+.9gi within %.3g\n",
                    product, row, column, creal(got), cimag(got), creal(test->expected[i]),
                    cimag(test->expected[i]), test->bound[i]);
            }
    return wrong;
}

static size_t count_overwritten(const tb_gemm_case *test)
{
    size_t bytes = test->c.type->bytes, overwritten = 0;
    unsigned char *rest = tb_allocate(test->c.elements, bytes);
    memcpy(rest, test->result, test->c.elements * bytes);
    for (size_t product = 0; product < product_count(&test->desc); product++)
        set_lines(test, product, rest, GUARD_BYTE);
    for (size_t i = 0; i < test->c.elements * bytes; i++) {
        if (rest[i] == GUARD_BYTE)
            continue;
        if (overwritten++ < MOST_PRINTED / 2)
            print_message("  element %zu of C's buffer lies outside C, and was written\n", i / bytes);
        i += bytes - 1 - i % bytes;
    }
    free(rest);
    return overwritten;
}

size_t tb_gemm_case_check(tb_gemm_case *test)
{
    cl_int status = clEnqueueReadBuffer(test->device->queue, test->desc.c.buffer, CL_TRUE, 0,
                                        test->c.elements * test->c.type->bytes, test->result, 0, NULL, NULL);
    if (status) {
        print_message("  C cannot be read: %s\n", clblas_status_string(status));
        return SIZE_MAX;
    }
    size_t wrong = count_wrong(test), overwritten = count_overwritten(test);
    if (wrong || overwritten) {
        print_message("  %zu of %zu elements are wrong, and %zu outside C were written, in\n", wrong,
                      test->desc.m * test->desc.n * product_count(&test->desc), overwritten);
        tb_gemm_desc_print(&test->desc);
    }
    return wrong + overwritten;
}

void tb_gemm_desc_print(const clblas_gemm_desc *desc)
{
    print_message(
        "  %s x %s to %s, %s-major %c%c m=%zu n=%zu k=%zu alpha=%g%+gi beta=%g%+gi batch=%zu (mode %d%s)"
        " math=%d bias=%d (offset %zu stride %zu) activation=%d\n",
        tb_desc_input_type(desc, desc->a_type)->name, tb_desc_input_type(desc, desc->b_type)->name,
        tb_desc_c_type(desc)->name, desc->layout == CLBLAS_ROW_MAJOR ? "row" : "column",
        "NTC"[desc->trans_a - CLBLAS_NO_TRANS], "NTC"[desc->trans_b - CLBLAS_NO_TRANS], desc -> m, desc -> n,
        desc -> k, desc -> alpha[0], desc -> alpha[1], desc -> beta[0], desc -> beta[1], product_count(desc),
        desc -> batch_mode, desc -> alphas || desc -> betas ? ", own scalars" : "", desc->math,
        desc->bias_mode, desc->bias_offset, desc->bias_stride, desc->activation);
    print_message("  offset/ld/stride: A %zu/%zu/%zu, B %zu/%zu/%zu, C %zu/%zu/%zu\n", desc->a.offset,
                  desc->a.ld, desc->a.stride, desc->b.offset, desc->b.ld, desc->b.stride, desc->c.offset,
                  desc->c.ld, desc->c.stride);
}

void tb_assert_gemm(const tb_test_device *device, const clblas_gemm_desc *desc, tb_data data)
{
    tb_gemm_case test;
    tb_gemm_case_open(&test, device, desc, data, desc->m + desc->n + desc->k);
    assert_success(clblas_gemm_ex(&test.desc, device->queue, 0, NULL, NULL));
    size_t wrong = tb_gemm_case_check(&test);
    tb_gemm_case_close(&test);
    assert_int_equal(wrong, 0);
}

clblas_gemm_desc tb_deep_gemm_desc(void)
{
    clblas_gemm_desc desc = tb_gemm_desc(CLBLAS_F32, 24, 20, 60000);
    desc.trans_b = CLBLAS_TRANS;
    desc.a.ld = desc.c.ld = desc.m;
    desc.b.ld = desc.n;
    return desc;
}

clblas_gemm_desc tb_tensor_gemm_desc(const tb_test_device *device, size_t number)
{
    size_t scale = device->target.device.ptx_arch ? 4 : 1;
    clblas_gemm_desc desc =
        tb_gemm_desc(CLBLAS_F16, 128 * scale, 128 * scale + 64 * number, 128 * scale * scale);
    desc.a.ld = desc.c.ld = desc.m;
    desc.b.ld = desc.k;
    return desc;
}

clblas_choice tb_test_explain(const tb_test_device *device, const clblas_gemm_desc *desc)
{
    clblas_choice choice = {.struct_size = sizeof choice};
    assert_success(clblas_explain(CLBLAS_OP_GEMM, desc, device->queue, &choice));
    return choice;
}
