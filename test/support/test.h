/* cmocka with the headers that it needs, and a skip that says why. */
#ifndef TB_TEST_H
#define TB_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define skip_because(why)                                                                                    \
    do {                                                                                                     \
        print_message("# not run: %s: %s\n", __func__, why);                                                 \
        skip();                                                                                              \
    } while (0)

#endif
