/* Stands between the library and the driver: counts calls, makes some fail, and makes up device limits. */
#ifndef TB_SPY_H
#define TB_SPY_H

#include "test/support/gemm_case.h"

typedef struct {
    unsigned builds, launches, markers, buffers, device_queries, releases;
    size_t buffer_bytes;

    unsigned failing_builds; /* the next so many fail */
    unsigned failing_launch; /* the launch that brings `launches` to this fails */
    bool buffers_fail;
    size_t group_limit;   /* unless 0, the device is a GPU with groups of at most this ... */
    size_t y_and_z_limit; /* ... and at most this along y and z */
    cl_ulong local_bytes; /* ... and this much local memory */
    bool lacks_fp64;
} tb_spy_state;

extern tb_spy_state tb_spy;

/* cmocka's set-up for one test: a zeroed spy and a fresh context. */
int tb_spy_setup(void **state);

#define tb_spy_test(test) cmocka_unit_test_setup_teardown(test, tb_spy_setup, tb_test_device_teardown)

#endif
