/* Two elements coincide where a sum of strides, each times a bounded whole number, has a given value. That is
 * a hard question in general, but with the largest stride first, the layouts in use leave one choice a step.
 */
#include "ops/tensor.h"

#include "ops/sizes.h"
#include "runtime/status.h"

enum { MOST_TRIES = 1 << 20 };

typedef struct {
    int64_t stride, least, most;
    int64_t rest_least, rest_most, divisor; /* the range of the later terms' sum; the gcd from this one on */
} term;

typedef struct {
    term terms[2 * TB_TENSOR_AXES];
    size_t count;
    long tries;
} equation;

uint64_t tb_tensor_count(const tb_tensor *tensor)
{
    uint64_t count = 1;
    for (size_t a = 0; a < tensor->rank; a++)
        count = tb_mul(count, tensor->lengths[a]);
    return count;
}

uint64_t tb_tensor_span(const tb_tensor *tensor)
{
    uint64_t span = 1;
    for (size_t a = 0; a < tensor->rank; a++) {
        if (!tensor->lengths[a])
            return 0;
        span = tb_add(span, tb_mul(tensor->lengths[a] - 1, tensor->strides[a]));
    }
    return span;
}

uint64_t tb_tensor_alignment(const tb_tensor *tensor, size_t axis, const tb_type *type, uint64_t address)
{
    uint64_t elements = tensor->strides[axis] == 1 ? tensor->lengths[axis] : 1;
    for (size_t a = 0; a < tensor->rank; a++)
        elements |= a != axis && tensor->lengths[a] > 1 ? tensor->strides[a] : 0;
    return tb_alignment(address | elements * type->bytes);
}

tb_map tb_tensor_map(const tb_tensor *tensor)
{
    tb_map map = {.rank = tensor->rank, .from_offset = tensor->offset, .to_offset = tensor->offset};
    for (size_t a = 0; a < tensor->rank; a++) {
        map.lengths[a] = tensor->lengths[a];
        map.from[a] = map.to[a] = tensor->strides[a];
    }
    return map;
}

/* Keeps the strides distinct and falling. False if the stride was there already. */
static bool add_term(equation *e, int64_t stride, int64_t least, int64_t most)
{
    size_t at = 0;
    while (at < e->count && e->terms[at].stride > stride)
        at++;
    if (at < e->count && e->terms[at].stride == stride) {
        e->terms[at].least += least;
        e->terms[at].most += most;
        return false;
    }
    for (size_t i = e->count++; i > at; i--)
        e->terms[i] = e->terms[i - 1];
    e->terms[at] = (term){.stride = stride, .least = least, .most = most};
    return true;
}

static void summarise(equation *e)
{
    int64_t least = 0, most = 0, divisor = 0;
    for (size_t i = e->count; i-- > 0;) {
        term *t = &e->terms[i];
        t->rest_least = least;
        t->rest_most = most;
        t->divisor = divisor = (int64_t)tb_gcd((uint64_t)t->stride, (uint64_t)divisor);
        least += t->least * t->stride;
        most += t->most * t->stride;
    }
}

static int64_t floor_div(int64_t a, int64_t b)
{
    return a / b - (a % b < 0);
}

/* Whether the terms from `first` on can sum to `target`; also true when the tries run out. */
static bool is_solvable(equation *e, size_t first, int64_t target, bool needs_nonzero)
{
    if (first == e->count)
        return target == 0 && !needs_nonzero;
    const term *t = &e->terms[first];
    if (target % t->divisor)
        return false;
    int64_t from = -floor_div(t->rest_most - target, t->stride),
            to = floor_div(target - t->rest_least, t->stride);
    for (int64_t n = from > t->least ? from : t->least; n <= to && n <= t->most; n++)
        if (++e->tries > MOST_TRIES || is_solvable(e, first + 1, target - n * t->stride, needs_nonzero && !n))
            return true;
    return false;
}

static const char *verdict(const equation *e)
{
    return e->tries > MOST_TRIES ? "is too finely interleaved to be told from" : "overlaps";
}

static clblas_status check_distinct(const tb_tensor *tensor)
{
    equation e = {.count = 0};
    for (size_t a = 0; a < tensor->rank; a++) {
        int64_t last = (int64_t)tensor->lengths[a] - 1;
        if (tensor->lengths[a] > 1 &&
            (!tensor->strides[a] || !add_term(&e, (int64_t)tensor->strides[a], -last, last)))
            return tb_fail(CLBLAS_OUTPUT_OVERLAPS, "%s overlaps itself: it has %s", tensor->name,
                           tensor->strides[a] ? "two equal strides" : "a stride of 0");
    }
    summarise(&e);
    if (is_solvable(&e, 0, 0, true))
        return tb_fail(CLBLAS_OUTPUT_OVERLAPS, "%s %s itself, with these strides", tensor->name, verdict(&e));
    return CLBLAS_SUCCESS;
}

clblas_status tb_tensor_check(const tb_tensor *tensor, const tb_type *type, unsigned access,
                              const tb_site *site, uint64_t *address)
{
    tb_buffer_use use = {tensor->name, tensor->buffer,   tensor->offset,     tb_tensor_span(tensor),
                         type->bytes,  access & TB_READ, access & TB_WRITTEN};
    *address = 0;
    if (!use.span)
        return CLBLAS_SUCCESS;
    clblas_status status = tb_check_buffer(&use, site, address);
    return !status && use.is_written ? check_distinct(tensor) : status;
}

/* The buffer that holds the memory, and the tensor's offset in it. */
static clblas_status find_origin(const tb_tensor *tensor, const tb_type *type, cl_mem *root, int64_t *start)
{
    size_t bytes = 0;
    cl_int status =
        clGetMemObjectInfo(tensor->buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), root, NULL);
    if (!status && *root)
        status = clGetMemObjectInfo(tensor->buffer, CL_MEM_OFFSET, sizeof bytes, &bytes, NULL);
    else
        *root = tensor->buffer;
    *start = (int64_t)(tensor->offset + bytes / type->bytes);
    return tb_check_cl(status, "clGetMemObjectInfo");
}

static bool have_same_strides(const tb_tensor *a, const tb_tensor *b)
{
    for (size_t i = 0; i < a->rank; i++)
        if (a->lengths[i] > 1 && a->strides[i] != b->strides[i])
            return false;
    return true;
}

static void add_tensor(equation *e, const tb_tensor *tensor, bool is_negated)
{
    for (size_t a = 0; a < tensor->rank; a++) {
        int64_t last = (int64_t)tensor->lengths[a] - 1;
        if (tensor->lengths[a] > 1 && tensor->strides[a])
            add_term(e, (int64_t)tensor->strides[a], is_negated ? -last : 0, is_negated ? 0 : last);
    }
}

clblas_status tb_tensors_check_apart(const tb_tensor *output, const tb_tensor *input, const tb_type *type,
                                     bool *is_same)
{
    if (!tb_tensor_span(output) || !tb_tensor_span(input))
        return CLBLAS_SUCCESS;
    cl_mem output_root = NULL, input_root = NULL;
    int64_t output_start = 0, input_start = 0;
    clblas_status status = find_origin(output, type, &output_root, &output_start);
    if (status || (status = find_origin(input, type, &input_root, &input_start)) || output_root != input_root)
        return status;
    if (is_same && (*is_same = output_start == input_start && have_same_strides(output, input)))
        return CLBLAS_SUCCESS;
    equation e = {.count = 0};
    add_tensor(&e, output, false);
    add_tensor(&e, input, true);
    summarise(&e);
    if (is_solvable(&e, 0, input_start - output_start, false))
        return tb_fail(CLBLAS_OUTPUT_OVERLAPS, "%s %s %s", output->name, verdict(&e), input->name);
    return CLBLAS_SUCCESS;
}
