#include "bindings/cblas/settings.h"

#include <errno.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

static offload_settings settings;

/* One write keeps the lines of several threads apart, and leaves the program's streams alone. */
void offload_say(const char *format, ...)
{
    char text[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    dprintf(STDERR_FILENO, "tuneblas: %s\n", text);
}

const char *offload_variable(const char *name)
{
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

/* The index of the variable's word. The first word is the default. */
static int read_word(const char *name, const char *const words[3])
{
    const char *value = offload_variable(name);
    for (int i = 0; value && i < 3; i++)
        if (strcasecmp(value, words[i]) == 0)
            return i;
    if (value)
        offload_say("%s is \"%.40s\", but must be %s, %s or %s; using %s", name, value, words[0], words[1],
                    words[2], words[0]);
    return 0;
}

static size_t read_number(const char *name, const char *meaning, size_t otherwise)
{
    const char *value = offload_variable(name);
    if (!value)
        return otherwise;
    char *end;
    errno = 0;
    size_t number = strtoull(value, &end, 10);
    if (*value >= '0' && *value <= '9' && !*end && !errno)
        return number;
    offload_say("%s is \"%.40s\", but must be %s; ignoring it", name, value, meaning);
    return otherwise;
}

static void read_settings(void)
{
    settings.mode = read_word("TUNEBLAS_OFFLOAD", (const char *const[]){"auto", "all", "none"});
    settings.log = read_word("TUNEBLAS_OFFLOAD_LOG", (const char *const[]){"none", "summary", "calls"});
    settings.memory_limit = read_number("TUNEBLAS_OFFLOAD_MEMORY_LIMIT", "a whole number of bytes", 0);
    settings.platform = read_number("CLBLAST_PLATFORM", "an index", SIZE_MAX);
    settings.device = read_number("CLBLAST_DEVICE", "an index", SIZE_MAX);
}

const offload_settings *offload_settings_get(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &settings;
}
