/* Threads for copying. One core copies more slowly than PCIe does, and more slowly still while it takes the
 * page faults of a fresh output. Only the thread that holds the device calls these. */
#ifndef TUNEBLAS_CBLAS_WORKERS_H
#define TUNEBLAS_CBLAS_WORKERS_H

#include <stddef.h>

void offload_workers_start(void);

/* Calls work(job, i) for each i below `count`, on this thread and the workers, and waits for them all. */
void offload_workers_run(void (*work)(const void *job, size_t chunk), const void *job, size_t count);

#endif
