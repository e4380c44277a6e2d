#include "tuning/cli/fields.h"

#include "base/status.h"
#include "base/text.h"
#include "ops/conv/conv.h"
#include "ops/gemm/gemm.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NAMES = 8 };

static const struct {
    const char *name, *aliases[MOST_NAMES];
    const char *only_with; /* a field that marks the operations in which the name has this meaning */
} aliases[] = {
    {"precision", .aliases = {"dtype", "data_type"}},
    {"batch", .aliases = {"batch_num", "batch_count", "batch_size", "batches"}},
    {"trans_a", .aliases = {"transpose_a", "a_transpose", "op_a"}},
    {"trans_b", .aliases = {"transpose_b", "b_transpose", "op_b"}},
    {"trans", .aliases = {"trans_a", "transpose", "transpose_a", "a_transpose"}},
    {"count", .aliases = {"calls", "call_count", "num_calls", "occurrences"}},
    {"operation", .aliases = {"routine"}},
    {"n", {"batch", "batch_num", "batch_count", "batch_size"}, "channels_last"},
    {"c", {"channels"}, "channels_last"},
    {"d", {"depth"}, "channels_last"},
    {"h", {"height"}, "channels_last"},
    {"w", {"width"}, "channels_last"},
    {"t", {"kernel_d", "filter_d"}, "channels_last"},
    {"r", {"kernel_h", "filter_h"}, "channels_last"},
    {"s", {"kernel_w", "filter_w"}, "channels_last"},
    {"k", {"filters"}, "channels_last"},
    {"channels_last", .aliases = {"layout"}},
};

/* Words for values, in the fields whose names start with `prefix`. The numbers are CBLAS's and CLBlast's. */
static const struct {
    const char *prefix;
    uint64_t value;
    const char *words[MOST_NAMES];
} values[] = {
    {"precision", CLBLAS_F16, {"half", "float16", "f16", "h"}},
    {"precision", CLBLAS_BF16, {"bfloat16"}},
    {"precision", CLBLAS_F32, {"single", "float", "float32", "f32", "s"}},
    {"precision", CLBLAS_F64, {"double", "float64", "f64", "d"}},
    {"precision", CLBLAS_C32, {"complex64", "c"}},
    {"precision", CLBLAS_C64, {"complex128", "z"}},
    {"precision", CLBLAS_I8, {"i8", "s8"}},
    {"precision", CLBLAS_E4M3, {"fp8_e4m3", "float8_e4m3fn"}},
    {"precision", CLBLAS_E5M2, {"fp8_e5m2", "float8_e5m2"}},
    {"trans", 0, {"n", "111"}},
    {"trans", 1, {"t", "112"}},
    {"trans", 2, {"c", "113"}},
    {"uplo", 0, {"u", "upper", "121"}},
    {"uplo", 1, {"l", "lower", "122"}},
    {"diag", 0, {"n", "non_unit", "131"}},
    {"diag", 1, {"u", "unit", "132"}},
    {"side", 0, {"l", "left", "141"}},
    {"side", 1, {"r", "right", "142"}},
    {"layout", 0, {"column", "col", "column_major", "col_major", "102"}},
    {"layout", 1, {"row", "row_major", "101"}},
    {"channels_last", 0, {"nchw", "ncdhw", "channels_first"}},
    {"channels_last", 1, {"nhwc", "ndhwc", "channels_last"}},
    {"activation", CLBLAS_ACTIVATION_NONE, {"none"}},
    {"activation", CLBLAS_ACTIVATION_RELU, {"relu"}},
    {"activation", CLBLAS_ACTIVATION_GELU, {"gelu"}},
    {"activation", CLBLAS_ACTIVATION_GELU_TANH, {"gelu_tanh", "gelu_new"}},
    {"activation", CLBLAS_ACTIVATION_SILU, {"silu", "swish"}},
    {"a_scales", CLBLAS_SCALES_TENSOR, {"tensor"}},
    {"a_scales", CLBLAS_SCALES_VECTOR, {"vector", "row"}},
    {"b_scales", CLBLAS_SCALES_TENSOR, {"tensor"}},
    {"b_scales", CLBLAS_SCALES_VECTOR, {"vector", "column"}},
    {"pass", TB_PASS_FORWARD, {"forward"}},
    {"pass", TB_PASS_DATA, {"data", "backward_data"}},
    {"pass", TB_PASS_WEIGHTS, {"weights", "backward_weights"}},
    {"yes_or_no", 0, {"false", "no"}},
    {"yes_or_no", 1, {"true", "yes"}},
};

bool tb_same_name(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, " \t-_");
        b += strspn(b, " \t-_");
        if (tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return false;
        if (!*a)
            return true;
    }
}

bool tb_is_among(const char *const *names, const char *text)
{
    while (names && *names && !tb_same_name(*names, text))
        names++;
    return names && *names;
}

const char *const *tb_aliases(const tb_op *op, const char *name)
{
    static const char *const none[] = {NULL};
    for (size_t i = 0; i < TB_COUNT(aliases); i++)
        if (!strcmp(aliases[i].name, name) &&
            (!aliases[i].only_with || (op && tb_op_field(op, aliases[i].only_with) >= 0)))
            return aliases[i].aliases;
    return none;
}

/* A recording has the columns of all operations, and `strided` must not pass for `stride_d` there. */
static bool is_another_field(const char *name, const char *text)
{
    for (size_t i = 0; i < tb_op_count; i++)
        if (tb_op_field(tb_ops[i], text) >= 0)
            return strcmp(name, text) != 0;
    return false;
}

bool tb_is_name_for(const tb_op *op, const char *name, const char *text)
{
    if (tb_same_name(name, text))
        return !is_another_field(name, text);
    for (size_t i = 0; op && i < op->field_count; i++)
        if (tb_same_name(op->fields[i].name, text))
            return false;
    return tb_is_among(tb_aliases(op, name), text);
}

bool tb_parse_integer(const char *text, uint64_t *value)
{
    if (!*text || text[strspn(text, "0123456789")])
        return false;
    errno = 0;
    *value = strtoull(text, NULL, 10);
    return errno == 0;
}

static bool parse_word(const char *name, const char *text, uint64_t *value)
{
    for (size_t i = 0; i < TB_COUNT(values); i++)
        if (!strncmp(name, values[i].prefix, strlen(values[i].prefix)) &&
            tb_is_among(values[i].words, text)) {
            *value = values[i].value;
            return true;
        }
    return false;
}

/* `count` is the number of types, from the first, that the field takes. */
static clblas_status parse_type(const tb_field *field, size_t count, const char *text, uint64_t *value)
{
    const char *word = strncmp(text, "torch.", strlen("torch.")) ? text : text + strlen("torch.");
    bool is_code = tb_parse_integer(text, value) || parse_word("precision", word, value);
    if (is_code && *value == field->absent)
        return CLBLAS_SUCCESS;
    for (size_t i = 0; i < TB_OPERAND_TYPE_COUNT; i++) {
        if (is_code ? *value != tb_types[i].code : !tb_same_name(word, tb_types[i].name))
            continue;
        *value = tb_types[i].code;
        return i < count
                   ? CLBLAS_SUCCESS
                   : tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is %s, which only GEMM's a_type and b_type take",
                             field->name, tb_types[i].name);
    }
    char types[TB_TYPES_TEXT_BYTES];
    return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is \"%.40s\", not one of %s", field->name, text,
                   tb_types_text(count, types));
}

clblas_status tb_parse_field(const tb_field *field, const char *text, uint64_t *value)
{
    if (tb_field_is_operand_type(field) || !strcmp(field->name, "precision"))
        return parse_type(field, tb_field_is_operand_type(field) ? TB_OPERAND_TYPE_COUNT : TB_TYPE_COUNT,
                          text, value);
    bool is_word = field->role != TB_FIELD_SIZE && *text != '-' &&
                   (parse_word(field->name, text, value) || parse_word("yes_or_no", text, value));
    if (!is_word && !tb_parse_integer(text, value))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is \"%.40s\", not a whole number in plain digits",
                       field->name, text);
    if (*value > field->max)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is %" PRIu64 ", above its limit of %" PRIu64, field->name,
                       *value, field->max);
    return CLBLAS_SUCCESS;
}

clblas_status tb_parse_list(const tb_list_field *list, const char *text, tb_problem *problem)
{
    static const char separators[] = " \t,;xX()[]";
    uint64_t numbers[TB_MAX_LIST];
    size_t count = 0;
    const char *at = text + strspn(text, separators);
    for (char *end; count < TB_MAX_LIST && *at >= '0' && *at <= '9'; at = end + strspn(end, separators))
        numbers[count++] = strtoull(at, &end, 10);
    if (*at || !count)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is \"%.60s\", not a list of 1 to %d whole numbers",
                       list->name, text, TB_MAX_LIST);
    return list->set(problem, numbers, count);
}

clblas_status tb_parse_layout(const char *text, bool *is_row_major)
{
    uint64_t value = 0;
    if (!parse_word("layout", text, &value))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "layout is \"%.40s\", not column or row", text);
    *is_row_major = value;
    return CLBLAS_SUCCESS;
}

const char *tb_kind_text(const tb_problem *problem, char text[TB_PROBLEM_TEXT_BYTES])
{
    const tb_op *op = problem->op;
    snprintf(text, TB_PROBLEM_TEXT_BYTES, "%s %s", op->name, tb_problem_type(problem)->name);
    for (size_t i = TB_PRECISION + 1; i < op->field_count; i++)
        if (tb_field_is_kind(&op->fields[i]) && problem->field[i] != op->fields[i].absent)
            tb_append_field(text, problem, i);
    return text;
}
