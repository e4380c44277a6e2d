#include "base/text.h"
#include "tuning/cli/cli.h"

#include <stdlib.h>

void tb_vprint(FILE *stream, const char *format, va_list arguments)
{
    char *text = tb_try_vformat(format, arguments);
    if (!text)
        return;
    for (unsigned char *c = (unsigned char *)text; *c; c++) {
        /* U+0080 to U+009F are controls too. */
        if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0)
            c[0] = c[1] = '?';
        else if ((*c < ' ' && *c != '\n') || *c == 0x7f)
            *c = *c == '\t' ? ' ' : '?';
    }
    fputs(text, stream);
    free(text);
}

void tb_print(FILE *stream, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    tb_vprint(stream, format, arguments);
    va_end(arguments);
}
