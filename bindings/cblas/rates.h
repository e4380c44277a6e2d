/* Measures the open device. */
#ifndef TUNEBLAS_CBLAS_RATES_H
#define TUNEBLAS_CBLAS_RATES_H

#include "bindings/cblas/call.h"

typedef struct {
    double latency, bytes_per_second, flops_per_second;
} offload_rates;

/* Times transfers, and a product in the type of this GEMM. */
clblas_status offload_rates_measure(offload_symbol *gemm, offload_rates *rates);

#endif
