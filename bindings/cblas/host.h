/* The host BLAS: the function that a caller would have reached without this library. */
#ifndef TUNEBLAS_CBLAS_HOST_H
#define TUNEBLAS_CBLAS_HOST_H

#include "bindings/cblas/call.h"

/* A process can hold several BLAS libraries, so a symbol has a list of these. They are never freed. */
typedef struct offload_host {
    uintptr_t callers, callers_bytes; /* the addresses of the code that it serves */
    offload_pointer function;         /* NULL if there is no host BLAS */
    uint64_t library;                 /* a hash of its path */
    const struct offload_host *next;
} offload_host;

static inline const offload_host *offload_host_known(offload_symbol *symbol, uintptr_t caller)
{
    const offload_host *host = atomic_load_explicit(&symbol->hosts, memory_order_acquire);
    while (host && caller - host->callers >= host->callers_bytes)
        host = host->next;
    return host;
}

/* It takes no lock of ours, so a forked child can use it. */
offload_host offload_host_find(offload_symbol *symbol, uintptr_t caller);

/* Calls the program's xerbla as BLAS does, for a process that has no host BLAS to do so. */
void offload_xerbla(const offload_symbol *symbol, int position);

#endif
