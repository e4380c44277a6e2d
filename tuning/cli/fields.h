/* A problem's fields as people write them, in flags and in the columns of a list alike. */
#ifndef TB_FIELDS_H
#define TB_FIELDS_H

#include "core/problem.h"

/* Names match whatever their case, spaces, dashes and underscores. */
bool tb_same_name(const char *a, const char *b);

/* `names` ends with NULL, or is NULL. */
bool tb_is_among(const char *const *names, const char *text);

/* The other names of a field, flag or column, ending with NULL. `op` may be NULL. */
const char *const *tb_aliases(const tb_op *op, const char *name);

/* Whether `text` is that name or one of its aliases. A field of the operation is never another's alias. */
bool tb_is_name_for(const tb_op *op, const char *name, const char *text);

/* Reads decimal digits and nothing else. */
bool tb_parse_integer(const char *text, uint64_t *value);

/* Reads a field's value: a number, or a word such as fp16, T or true. */
clblas_status tb_parse_field(const tb_field *field, const char *text, uint64_t *value);

/* Reads whole numbers between spaces, commas or the letter x, perhaps in brackets, into the problem. */
clblas_status tb_parse_list(const tb_list_field *list, const char *text, tb_problem *problem);

/* For the operations that have a swap_layout hook. */
clblas_status tb_parse_layout(const char *text, bool *is_row_major);

/* "gemm fp32", with any other field that sets the kind apart. Returns `text`. */
const char *tb_kind_text(const tb_problem *problem, char text[TB_PROBLEM_TEXT_BYTES]);

#endif
