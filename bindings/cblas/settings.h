/* The environment variables. */
#ifndef TUNEBLAS_CBLAS_SETTINGS_H
#define TUNEBLAS_CBLAS_SETTINGS_H

#include <stddef.h>

typedef struct {
    enum { OFFLOAD_AUTO, OFFLOAD_ALL, OFFLOAD_NONE } mode;
    enum { OFFLOAD_LOG_NONE, OFFLOAD_LOG_SUMMARY, OFFLOAD_LOG_CALLS } log;
    size_t memory_limit;     /* 0 if unset */
    size_t platform, device; /* SIZE_MAX if unset */
} offload_settings;

/* The first call reads the variables, and reports a bad value. */
const offload_settings *offload_settings_get(void);

/* NULL if the variable is unset or empty, or if the program has raised privileges. */
const char *offload_variable(const char *name);

/* Prints a line to stderr. */
__attribute__((format(printf, 1, 2))) void offload_say(const char *format, ...);

#endif
