#include "bindings/cblas/log.h"

#include "bindings/cblas/settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static const char *const outcomes[OFFLOAD_OUTCOME_COUNT] = {
    [OFFLOAD_ON_DEVICE] = "device",
    [OFFLOAD_FAILED] = "host (the device failed)",
    [OFFLOAD_SMALL] = "host (too little work)",
    [OFFLOAD_HOST_IS_FASTER] = "host (faster)",
    [OFFLOAD_HOST_IS_TIMED] = "host (being timed)",
    [OFFLOAD_SETUP_IS_SLOW] = "host (not yet worth the set-up)",
    [OFFLOAD_BUSY] = "host (the device is busy)",
    [OFFLOAD_NO_DEVICE] = "host (no device)",
    [OFFLOAD_SWITCHED_OFF] = "host (offloading is off)",
    [OFFLOAD_FORKED] = "host (a forked child)",
    [OFFLOAD_NESTED] = "host (inside another call)",
    [OFFLOAD_ROUNDING] = "host (directed rounding)",
    [OFFLOAD_NO_WORK] = "host (nothing to compute)",
    [OFFLOAD_SPECIAL_CASE] = "host (a special case)",
    [OFFLOAD_BAD_ARGUMENT] = "host (a bad argument)",
};

typedef struct offload_counts {
    const char *name;
    _Atomic uint64_t calls[OFFLOAD_OUTCOME_COUNT];
    struct offload_counts *next;
} offload_counts;

static offload_counts *_Atomic used;

static void count(offload_symbol *symbol, offload_outcome outcome)
{
    offload_counts *counts = symbol->counts, *fresh = counts ? NULL : calloc(1, sizeof *fresh);
    if (fresh && atomic_compare_exchange_strong(&symbol->counts, &counts, fresh)) {
        counts = fresh;
        counts->name = symbol->name;
        while (!atomic_compare_exchange_weak(&used, &counts->next, counts))
            continue;
    } else {
        free(fresh);
    }
    if (counts)
        counts->calls[outcome]++;
}

void offload_log_call(const offload_call *call, offload_outcome outcome, double seconds)
{
    int log = offload_settings_get()->log;
    if (log != OFFLOAD_LOG_NONE)
        count(call->symbol, outcome);
    if (log != OFFLOAD_LOG_CALLS)
        return;
    const offload_function *function = call->symbol->function;
    char sizes[128] = "", time[32] = "";
    int length = 0;
    for (const offload_parameter *p = function->parameters;
         p < function->parameters + function->parameter_count; p++)
        if (p->kind == OFFLOAD_SIZE)
            length += snprintf(sizes + length, sizeof sizes - length, " %s=%" PRId64, p->name,
                               *(const int64_t *)((const char *)call + p->offset));
    if (seconds > 0)
        snprintf(time, sizeof time, ", %.0f us", seconds * 1e6);
    offload_say("%s%s: %s%s", call->symbol->name, sizes, outcomes[outcome], time);
}

void offload_log_summary(void)
{
    for (const offload_counts *counts = used; counts; counts = counts->next)
        for (size_t i = 0; i < OFFLOAD_OUTCOME_COUNT; i++)
            if (counts->calls[i])
                offload_say("%9" PRIu64 " x %s: %s", counts->calls[i], counts->name, outcomes[i]);
}

void offload_log_reset(void)
{
    for (offload_counts *counts = used; counts; counts = counts->next)
        for (size_t i = 0; i < OFFLOAD_OUTCOME_COUNT; i++)
            counts->calls[i] = 0;
}
