/* Keeps the driver and our threads from changing the process that they live in. */
#ifndef TUNEBLAS_CBLAS_PROCESS_H
#define TUNEBLAS_CBLAS_PROCESS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>

/* The libraries that are loaded between these two calls count as the driver. Threads that start between them
 * block every signal that a program could be waiting for. */
void offload_driver_loading(sigset_t *saved_mask);
void offload_driver_loaded(const sigset_t *saved_mask);

bool offload_is_driver_code(uintptr_t address);

/* PoCL and LLVM install signal handlers when they start or compile. The second call removes those that the
 * driver has installed since the first. The caller holds the device. */
void offload_handlers_save(void);
void offload_handlers_restore(void);

/* Seconds on a monotonic clock. */
double offload_now(void);

/* The cores on which this process may run. */
int offload_core_count(void);

#endif
