/* Putting text together and taking it apart, alike on every system and in every locale. */
#ifndef TB_TEXT_H
#define TB_TEXT_H

#include "base/status.h"

#include <stdarg.h>
#include <stddef.h>

/* `text` holds a string already. What does not fit is cut. */
void tb_append(char *text, size_t size, const char *format, ...) TB_PRINTF(3);

/* The text is malloc'd. NULL when out of memory. */
char *tb_try_format(const char *format, ...) TB_PRINTF(1);
char *tb_try_vformat(const char *format, va_list arguments);

/* Whether they are equal but for the case of ASCII letters. */
bool tb_same_word(const char *a, const char *b);

/* Cuts off what *rest has before its first separator, which may be nothing. After the last field, *rest is
 * NULL, and so is the next result. */
char *tb_next_field(char **rest, const char *separators);

/* The same, but it skips empty fields. */
char *tb_next_word(char **rest, const char *separators);

#endif
