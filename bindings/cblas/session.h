/* The process's use of the device: starting it, sharing it between threads, forks and the exit. */
#ifndef TUNEBLAS_CBLAS_SESSION_H
#define TUNEBLAS_CBLAS_SESSION_H

#include "bindings/cblas/costs.h"

typedef struct {
    const offload_call *call;
    uintptr_t caller;
    bool is_done;   /* out; if not, the operands are untouched */
    double seconds; /* out, if it is done */
} offload_request;

/* Waits for the device, whatever its kind, and runs the call there. */
offload_outcome offload_session_run(offload_request *request, bool has_host);

/* Runs a level-3 call on the device if that is free, and should be faster than the host. */
offload_outcome offload_session_run_if_faster(offload_request *request, const offload_work *work);

/* Returns how many such calls may go to the host unchecked: none unless `allows_unchecked` is set. */
unsigned offload_session_host_took(const offload_work *work, offload_outcome outcome, double seconds,
                                   bool allows_unchecked);

/* Ends a process in which neither side can compute a call. BLAS has no way to return an error. */
_Noreturn void offload_give_up(const offload_symbol *symbol);

#endif
