#include "bindings/cblas/call.h"

#include <string.h>

/* Fortran's letters for each option, in the order of its values. */
static const struct {
    int first;
    const char *letters;
} options[] = {
    [OFFLOAD_LAYOUT] = {CLBLAS_ROW_MAJOR, "RC"}, [OFFLOAD_TRANSPOSE] = {CLBLAS_NO_TRANS, "NTC"},
    [OFFLOAD_UPLO] = {CLBLAS_UPPER, "UL"},       [OFFLOAD_DIAG] = {CLBLAS_NON_UNIT, "NU"},
    [OFFLOAD_SIDE] = {CLBLAS_LEFT, "LR"},
};

const char *offload_letter(offload_kind kind, int64_t option)
{
    return &options[kind].letters[option - options[kind].first];
}

/* On a little-endian system the value is then right in both widths. */
const void *offload_fortran_integer(int64_t *value, const offload_call *call)
{
    int32_t narrow = (int32_t)*value;
    return call->symbol->is_wide ? value : memcpy(value, &narrow, sizeof narrow);
}

static int64_t read_option(const offload_symbol *symbol, offload_kind kind, const void *argument)
{
    if (!symbol->is_fortran)
        return *(const int *)argument;
    char letter = *(const char *)argument;
    for (const char *known = options[kind].letters; *known; known++)
        if (letter == *known || letter == *known - 'A' + 'a')
            return options[kind].first + (known - options[kind].letters);
    return 0;
}

static int64_t read_integer(const offload_symbol *symbol, const void *argument)
{
    if (symbol->is_wide)
        return *(const int64_t *)argument;
    return symbol->is_fortran ? *(const int32_t *)argument : (int32_t)(*(const int64_t *)argument);
}

static void read_scalar(clblas_type type, const void *argument, size_t parts, double scalar[2])
{
    for (size_t i = 0; i < parts; i++)
        scalar[i] = offload_real_bytes(type) == sizeof(float) ? ((const float *)argument)[i]
                                                              : ((const double *)argument)[i];
}

/* Fortran's arguments are CBLAS's without the layout. */
static const offload_parameter *first_parameter(const offload_symbol *symbol)
{
    const offload_parameter *parameters = symbol->function->parameters;
    return parameters + (symbol->is_fortran && parameters->kind == OFFLOAD_LAYOUT);
}

static const offload_parameter *end_of_parameters(const offload_symbol *symbol)
{
    return symbol->function->parameters + symbol->function->parameter_count;
}

void offload_call_read(offload_call *call, offload_symbol *symbol, const void *const *arguments)
{
    *call = (offload_call){.symbol = symbol, .layout = CLBLAS_COL_MAJOR, .alpha = {1}, .beta = {1}};
    for (const offload_parameter *p = first_parameter(symbol); p < end_of_parameters(symbol); p++) {
        void *field = (char *)call + p->offset;
        const void *argument = *arguments++;
        if (p->kind == OFFLOAD_POINTER)
            *(char **)field = (char *)argument;
        else if (p->kind == OFFLOAD_REAL || p->kind == OFFLOAD_COMPLEX)
            read_scalar(symbol->function->type, argument, p->kind == OFFLOAD_REAL ? 1 : 2, field);
        else if (p->kind < OFFLOAD_COUNT(options))
            *(int64_t *)field = read_option(symbol, p->kind, argument);
        else
            *(int64_t *)field = read_integer(symbol, argument);
    }
}

bool offload_call_is(const offload_call *call, const char *routine)
{
    return strcmp(call->symbol->function->routine->name, routine) == 0;
}

bool offload_call_is_hermitian(const offload_call *call)
{
    return call->symbol->function->routine->name[0] == 'h';
}

static bool is_valid_option(const offload_call *call, offload_kind kind, int64_t value)
{
    const offload_function *function = call->symbol->function;
    bool is_rank_k = function->routine->level == 3 && call->uplo && !call->side;
    if (kind == OFFLOAD_TRANSPOSE && is_rank_k && offload_is_complex(function->type) &&
        value == (offload_call_is_hermitian(call) ? CLBLAS_TRANS : CLBLAS_CONJ_TRANS))
        return false;
    return value >= options[kind].first &&
           value - options[kind].first < (int64_t)strlen(options[kind].letters);
}

static int64_t least_leading_dimension(const offload_call *call, const offload_shape *shape)
{
    if (shape->storage == OFFLOAD_BAND)
        return shape->diagonals > 0 ? shape->diagonals : INT64_MAX;
    return offload_max(1, call->layout == CLBLAS_COL_MAJOR ? shape->rows : shape->columns);
}

int offload_call_bad_argument(const offload_call *call)
{
    const offload_routine *routine = call->symbol->function->routine;
    if (routine->level == 1)
        return 0;
    offload_shape shapes[OFFLOAD_MAX_OPERANDS];
    routine->describe(call, shapes);
    size_t operands = 0;
    const offload_parameter *first = first_parameter(call->symbol);
    for (const offload_parameter *p = first; p < end_of_parameters(call->symbol); p++) {
        const int64_t *value = (const int64_t *)((const char *)call + p->offset);
        operands += p->kind == OFFLOAD_POINTER;
        if ((p->kind < OFFLOAD_COUNT(options) && !is_valid_option(call, p->kind, *value)) ||
            (p->kind == OFFLOAD_SIZE && *value < 0) || (p->kind == OFFLOAD_INCREMENT && *value == 0) ||
            (p->kind == OFFLOAD_LEADING_DIMENSION &&
             *value < least_leading_dimension(call, &shapes[operands - 1])))
            return (int)(p - first) + 1;
    }
    return 0;
}

static bool is_nonpositive(const offload_call *call, size_t size_offset)
{
    for (const offload_parameter *p = first_parameter(call->symbol); p < end_of_parameters(call->symbol); p++)
        if (p->offset == size_offset)
            return *(const int64_t *)((const char *)call + p->offset) <= 0;
    return false;
}

bool offload_call_has_no_work(const offload_call *call)
{
    if (is_nonpositive(call, offsetof(offload_call, m)) || is_nonpositive(call, offsetof(offload_call, n)))
        return true;
    if (offload_call_is(call, "scal") || offload_call_is(call, "asum") || offload_call_is(call, "iamax"))
        return call->operands[0].step <= 0;
    if (call->diag)
        return false;
    bool has_empty_sums =
        call->symbol->function->routine->level == 3 && is_nonpositive(call, offsetof(offload_call, k));
    return (has_empty_sums || offload_equals(call->alpha, 0)) && offload_equals(call->beta, 1);
}

bool offload_call_has_unusual_increment(const offload_call *call)
{
    const offload_routine *routine = call->symbol->function->routine;
    if (routine->level != 1 || (call->n == 1 && !offload_call_is(call, "nrm2")))
        return false;
    if (offload_call_is(call, "nrm2"))
        return call->operands[0].step <= 0;
    offload_shape shapes[OFFLOAD_MAX_OPERANDS];
    routine->describe(call, shapes);
    for (size_t i = 0; i < routine->operand_count; i++)
        if (shapes[i].storage == OFFLOAD_VECTOR && shapes[i].access != OFFLOAD_READ &&
            !call->operands[i].step)
            return true;
    return false;
}

/* Level 3 only. */
double offload_call_flops(const offload_call *call)
{
    double m = (double)call->m, n = (double)call->n, k = (double)call->k, products = m * n * k;
    if (call->side)
        products = m * n * (call->side == CLBLAS_LEFT ? m : n) / (call->diag ? 2 : 1);
    else if (call->uplo)
        products = n * n * k * (double)(call->symbol->function->routine->operand_count - 1) / 2;
    return products * (offload_is_complex(call->symbol->function->type) ? 8 : 2);
}

clblas_status offload_enqueue_gemm(const offload_call *call, const offload_launch *launch)
{
    clblas_gemm_desc desc = {
        .struct_size = sizeof desc,
        .type = call->symbol->function->type,
        .layout = call->layout,
        .trans_a = call->trans_a,
        .trans_b = call->trans_b,
        .m = call->m,
        .n = call->n,
        .k = call->k,
        .alpha = {call->alpha[0], call->alpha[1]},
        .beta = {call->beta[0], call->beta[1]},
        .a = {.buffer = launch->buffers[0], .ld = launch->lds[0]},
        .b = {.buffer = launch->buffers[1], .ld = launch->lds[1]},
        .c = {.buffer = launch->buffers[2], .ld = launch->lds[2]},
    };
    return ((__typeof__(clblas_gemm_ex) *)launch->routine)(&desc, launch->queue, launch->num_wait,
                                                           launch->wait_list, launch->event);
}
