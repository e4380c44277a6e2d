#include "platform/c_locale.h"

#include <locale.h>

#ifdef __APPLE__
#include <xlocale.h>
#endif

void *tb_c_locale_enter(void)
{
    locale_t c_locale = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    return c_locale ? uselocale(c_locale) : c_locale;
}

void tb_c_locale_leave(void *previous)
{
    freelocale(uselocale(previous));
}
