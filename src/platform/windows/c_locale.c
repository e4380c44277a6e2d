#include "platform/c_locale.h"

#include "base/text.h"

#include <locale.h>
#include <stdlib.h>

typedef struct {
    int thread_mode;
    char *numbers; /* NULL if the locale was left as it is */
} saved_locale;

/* The old msvcrt.dll has no locale for each thread, and the whole program's must not be changed. jansson
 * then goes by the locale's decimal point, which on Windows is one byte. */
void *tb_c_locale_enter(void)
{
    saved_locale *saved = calloc(1, sizeof *saved);
    if (!saved || (saved->thread_mode = _configthreadlocale(_ENABLE_PER_THREAD_LOCALE)) == -1)
        return saved;
    if (_configthreadlocale(0) == _ENABLE_PER_THREAD_LOCALE &&
        (saved->numbers = tb_try_format("%s", setlocale(LC_NUMERIC, NULL))))
        setlocale(LC_NUMERIC, "C");
    return saved;
}

void tb_c_locale_leave(void *previous)
{
    saved_locale *saved = previous;
    if (saved->numbers)
        setlocale(LC_NUMERIC, saved->numbers);
    if (saved->thread_mode != -1)
        _configthreadlocale(saved->thread_mode);
    free(saved->numbers);
    free(saved);
}
