/* The TUNEBLAS_* settings: read from the environment at first use, changed by clblas_set_option(). */
#ifndef TB_OPTIONS_H
#define TB_OPTIONS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <tuneblas.h>

typedef enum {
    TB_OPTION_STORE,
    TB_OPTION_RESULTS,
    TB_OPTION_RECORD,
    TB_OPTION_DISABLE,
    TB_OPTION_SCRATCH_LIMIT,
    TB_OPTION_LOG,
    TB_OPTION_CACHE_DIR,
    TB_OPTION_CACHE_LIMIT,
    TB_OPTION_LAUNCH_LIMIT,
    TB_OPTION_MATH, /* it counts as set only if it is "split" */
    TB_OPTION_COUNT
} tb_option;

enum { TB_OPTION_BYTES = 4096 };

/* Copies the option's text. False, with an empty text, if it is unset or empty. */
bool tb_option_text(tb_option option, char text[TB_OPTION_BYTES]);

/* Whether the option has a value; cheap enough for every call. */
bool tb_option_is_set(tb_option option);

/* Changes whenever the option is set, even to the same value, so that its files can be opened anew. */
unsigned tb_option_revision(tb_option option);

/* Whether TUNEBLAS_DISABLE lists `name`. */
bool tb_option_disables(const char *name);

/* Whether any operation has such a family, in any letter case. Selection defines it, from their list. */
bool tb_is_family_name(const char *name);

/* The value, or the default, of an option that is a number of bytes. */
size_t tb_option_bytes(tb_option option);

static inline size_t tb_option_scratch_limit(void)
{
    return tb_option_bytes(TB_OPTION_SCRATCH_LIMIT);
}

/* In milliseconds. It has no default of its own. */
uint64_t tb_option_launch_limit(void);

/* Fails if an environment variable has an invalid value, unless clblas_set_option() has replaced it. */
clblas_status tb_options_check(void);

/* Changes whenever an earlier choice of config may no longer hold: an option was set or results loaded. */
uint64_t tb_settings_epoch(void);
void tb_settings_changed(void);

#endif
