#include "base/options.h"

#include "base/sizes.h"
#include "base/status.h"
#include "base/text.h"
#include "platform/environment.h"
#include "platform/mutex.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_LIMIT ((size_t)256 << 20)

static const char *const names[TB_OPTION_COUNT] = {
    [TB_OPTION_STORE] = "TUNEBLAS_STORE",
    [TB_OPTION_RESULTS] = "TUNEBLAS_RESULTS",
    [TB_OPTION_RECORD] = "TUNEBLAS_RECORD",
    [TB_OPTION_DISABLE] = "TUNEBLAS_DISABLE",
    [TB_OPTION_SCRATCH_LIMIT] = "TUNEBLAS_SCRATCH_LIMIT",
    [TB_OPTION_LOG] = "TUNEBLAS_LOG",
    [TB_OPTION_CACHE_DIR] = "TUNEBLAS_CACHE_DIR",
    [TB_OPTION_CACHE_LIMIT] = "TUNEBLAS_CACHE_LIMIT",
    [TB_OPTION_LAUNCH_LIMIT] = "TUNEBLAS_LAUNCH_LIMIT",
    [TB_OPTION_MATH] = "TUNEBLAS_MATH",
};

/* What TUNEBLAS_DISABLE takes besides the names of families. */
static const char *const switches[] = {"store", "builtin", "exact", "cache"};
static const char SEPARATORS[] = ", ";

static tb_once once = TB_ONCE_INITIALIZER;
static tb_mutex lock = TB_MUTEX_INITIALIZER;
static char texts[TB_OPTION_COUNT][TB_OPTION_BYTES];
static atomic_bool is_set[TB_OPTION_COUNT];
static atomic_uint revisions[TB_OPTION_COUNT];
static atomic_uint refused_variables; /* a bit for each option whose variable has a bad value */
static atomic_size_t limits[TB_OPTION_COUNT] = {
    [TB_OPTION_SCRATCH_LIMIT] = DEFAULT_LIMIT,
    [TB_OPTION_CACHE_LIMIT] = DEFAULT_LIMIT,
};
static _Atomic uint64_t epoch = 1;

static bool is_limit(tb_option option)
{
    return option == TB_OPTION_SCRATCH_LIMIT || option == TB_OPTION_CACHE_LIMIT ||
           option == TB_OPTION_LAUNCH_LIMIT;
}

static bool parse_bytes(const char *text, size_t *bytes)
{
    char *end;
    errno = 0;
    unsigned long long number = strtoull(text, &end, 10);
    *bytes = (size_t)tb_min(number, SIZE_MAX);
    return *text >= '0' && *text <= '9' && *end == '\0' && errno == 0;
}

/* `value` is shorter than TB_OPTION_BYTES. */
static clblas_status check_switches(const char *value)
{
    char list[TB_OPTION_BYTES];
    memcpy(list, value, strlen(value) + 1);
    for (char *word, *rest = list; (word = tb_next_word(&rest, SEPARATORS));) {
        size_t i = 0;
        while (i < TB_COUNT(switches) && !tb_same_word(word, switches[i]))
            i++;
        if (i == TB_COUNT(switches) && !tb_is_family_name(word))
            return tb_fail(
                CLBLAS_INVALID_ARGUMENT,
                "TUNEBLAS_DISABLE has \"%s\", which is not store, builtin, exact, cache or a family", word);
    }
    return CLBLAS_SUCCESS;
}

static clblas_status check_value(tb_option option, const char *value)
{
    size_t bytes;
    if (strlen(value) >= TB_OPTION_BYTES)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is longer than %d bytes", names[option],
                       TB_OPTION_BYTES - 1);
    if (is_limit(option) && *value && !parse_bytes(value, &bytes))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is \"%s\", but must be a whole number of %s",
                       names[option], value, option == TB_OPTION_LAUNCH_LIMIT ? "milliseconds" : "bytes");
    if (option == TB_OPTION_MATH && *value && !tb_same_word(value, "default") &&
        !tb_same_word(value, "split"))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "TUNEBLAS_MATH is \"%s\", but must be default or split",
                       value);
    return option == TB_OPTION_DISABLE ? check_switches(value) : CLBLAS_SUCCESS;
}

static void store(tb_option option, const char *value)
{
    tb_mutex_lock(&lock);
    memcpy(texts[option], value, strlen(value) + 1);
    is_set[option] = *value && !(option == TB_OPTION_LOG && strcmp(value, "0") == 0) &&
                     !(option == TB_OPTION_MATH && tb_same_word(value, "default"));
    if (is_limit(option)) {
        size_t bytes;
        limits[option] = parse_bytes(value, &bytes) ? bytes : DEFAULT_LIMIT;
    }
    refused_variables &= ~(1U << option);
    tb_mutex_unlock(&lock);
}

static void read_environment(void)
{
    for (tb_option option = 0; option < TB_OPTION_COUNT; option++) {
        const char *value = tb_environment_get(names[option]);
        if (value && check_value(option, value) == CLBLAS_SUCCESS)
            store(option, value);
        else if (value)
            refused_variables |= 1U << option;
    }
}

clblas_status tb_options_check(void)
{
    tb_call_once(&once, read_environment);
    unsigned refused = refused_variables;
    if (!refused)
        return CLBLAS_SUCCESS;
    tb_option option = 0;
    while (!(refused & 1U << option))
        option++;
    const char *value = tb_environment_get(names[option]);
    return check_value(option, value ? value : "");
}

clblas_status clblas_set_option(const char *name, const char *value)
{
    tb_call_once(&once, read_environment);
    if (!value)
        value = "";
    for (tb_option option = 0; name && option < TB_OPTION_COUNT; option++) {
        if (strcmp(name, names[option]) != 0)
            continue;
        clblas_status status = check_value(option, value);
        if (status == CLBLAS_SUCCESS) {
            store(option, value);
            revisions[option]++;
            tb_settings_changed();
        }
        return status;
    }
    return tb_fail(CLBLAS_INVALID_ARGUMENT, "name is \"%s\", which is not an option such as TUNEBLAS_LOG",
                   name ? name : "(NULL)");
}

unsigned tb_option_revision(tb_option option)
{
    return revisions[option];
}

bool tb_option_text(tb_option option, char text[TB_OPTION_BYTES])
{
    tb_call_once(&once, read_environment);
    tb_mutex_lock(&lock);
    memcpy(text, texts[option], strlen(texts[option]) + 1);
    tb_mutex_unlock(&lock);
    return *text != '\0';
}

bool tb_option_is_set(tb_option option)
{
    tb_call_once(&once, read_environment);
    return is_set[option];
}

bool tb_option_disables(const char *name)
{
    char list[TB_OPTION_BYTES];
    if (!tb_option_is_set(TB_OPTION_DISABLE) || !tb_option_text(TB_OPTION_DISABLE, list))
        return false;
    for (char *word, *rest = list; (word = tb_next_word(&rest, SEPARATORS));)
        if (tb_same_word(word, name))
            return true;
    return false;
}

size_t tb_option_bytes(tb_option option)
{
    tb_call_once(&once, read_environment);
    return limits[option];
}

uint64_t tb_option_launch_limit(void)
{
    return tb_option_bytes(TB_OPTION_LAUNCH_LIMIT);
}

uint64_t tb_settings_epoch(void)
{
    return epoch;
}

void tb_settings_changed(void)
{
    epoch++;
}
