#include "base/text.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void tb_append(char *text, size_t size, const char *format, ...)
{
    size_t length = strlen(text);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text + length, size - length, format, arguments);
    va_end(arguments);
}

char *tb_try_vformat(const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, arguments);
    char *text = length < 0 ? NULL : malloc((size_t)length + 1);
    if (text)
        vsnprintf(text, (size_t)length + 1, format, again);
    va_end(again);
    return text;
}

char *tb_try_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = tb_try_vformat(format, arguments);
    va_end(arguments);
    return text;
}

static int lower_case(char c)
{
    return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

bool tb_same_word(const char *a, const char *b)
{
    while (*a && lower_case(*a) == lower_case(*b))
        a++, b++;
    return !*a && !*b;
}

char *tb_next_field(char **rest, const char *separators)
{
    char *field = *rest;
    if (field) {
        char *end = field + strcspn(field, separators);
        *rest = *end ? end + 1 : NULL;
        *end = '\0';
    }
    return field;
}

char *tb_next_word(char **rest, const char *separators)
{
    char *word = tb_next_field(rest, separators);
    while (word && !*word)
        word = tb_next_field(rest, separators);
    return word;
}
