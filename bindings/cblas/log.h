/* What TUNEBLAS_OFFLOAD_LOG prints. It takes no lock, so a forked child can use it. */
#ifndef TUNEBLAS_CBLAS_LOG_H
#define TUNEBLAS_CBLAS_LOG_H

#include "bindings/cblas/call.h"

/* The seconds are 0 if the call was not timed. */
void offload_log_call(const offload_call *call, offload_outcome outcome, double seconds);

void offload_log_summary(void);
void offload_log_reset(void);

#endif
