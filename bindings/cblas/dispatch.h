/* What the generated entry points call. */
#ifndef TUNEBLAS_CBLAS_DISPATCH_H
#define TUNEBLAS_CBLAS_DISPATCH_H

#include "bindings/cblas/costs.h"
#include "bindings/cblas/host.h"

#define OFFLOAD_EXPORT __attribute__((visibility("default")))
#define OFFLOAD_CALLER ((uintptr_t)__builtin_return_address(0))

/* Times a level-3 call on the host. */
typedef struct {
    bool is_running;
    uint64_t products;
    double start;
    offload_outcome outcome;
    offload_work work;
    offload_call call;
} offload_timer;

/* The host's function, if the call can go there without a comparison of costs; or NULL. This is all that a
 * small call pays. Levels 1 and 2 count as having no products. */
offload_pointer offload_shortcut(offload_symbol *symbol, uintptr_t caller, uint64_t products);

/* Computes the call and returns NULL, or returns the host's function for the entry point to call. If the
 * timer is then running, offload_host_returned() must follow. */
offload_pointer offload_dispatch(offload_symbol *symbol, uintptr_t caller, const void *const *arguments,
                                 offload_timer *timer);
void offload_host_returned(offload_timer *timer);

#endif
