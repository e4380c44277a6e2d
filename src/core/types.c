#include "core/types.h"

#include "base/status.h"
#include "base/text.h"
#include "core/elements.h"

#define AT(name) (&tb_types[TB_TYPE_INDEX_##name])
#define ROW(name, code, bytes, block_length, digits, is_complex, is_double, accumulator, real, get, put)     \
    {#name, code, bytes, block_length, digits, is_complex, is_double, AT(accumulator), AT(real), get, put},

const tb_type tb_types[TB_OPERAND_TYPE_COUNT] = {TB_FOR_EACH_TYPE(ROW) TB_FOR_EACH_QUANTISED_TYPE(ROW)};

const tb_type tb_word_type = {"word", .bytes = 2, .block_length = 1, .accumulator = &tb_word_type,
                              .real = &tb_word_type};

const tb_type tb_index_type = {"index",
                               .bytes = sizeof(cl_uint),
                               .block_length = 1,
                               .digits = 32,
                               .accumulator = &tb_index_type,
                               .real = &tb_index_type,
                               .get = tb_get_index,
                               .put = tb_put_index};

static const tb_type *find(uint64_t code, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (tb_types[i].code == code)
            return &tb_types[i];
    return NULL;
}

const tb_type *tb_type_of(uint64_t code)
{
    return find(code, TB_TYPE_COUNT);
}

const tb_type *tb_operand_type_of(uint64_t code)
{
    return find(code, TB_OPERAND_TYPE_COUNT);
}

clblas_status tb_type_check(clblas_type code, const tb_type **type)
{
    *type = tb_type_of(code);
    if (*type)
        return CLBLAS_SUCCESS;
    const tb_type *quantised = tb_operand_type_of(code);
    if (quantised)
        tb_fail(CLBLAS_INVALID_ARGUMENT, "type is %s, which only clblas_gemm_ex() takes", quantised->name);
    else
        tb_fail(CLBLAS_INVALID_ARGUMENT, "type is %d, which is not a clblas_type", (int)code);
    return CLBLAS_INVALID_ARGUMENT;
}

const char *tb_types_text(size_t count, char text[TB_TYPES_TEXT_BYTES])
{
    *text = '\0';
    for (size_t i = 0; i < count; i++)
        tb_append(text, TB_TYPES_TEXT_BYTES, "%s%s (%d)", i ? ", " : "", tb_types[i].name,
                  (int)tb_types[i].code);
    return text;
}
