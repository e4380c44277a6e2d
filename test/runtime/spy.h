/* Stands between the library and the driver: counts calls and live objects, makes calls fail, corrupts a
 * kernel's output, and imitates other devices. Its OpenCL functions take the place of the loader's. */
#ifndef TB_SPY_H
#define TB_SPY_H

#include "test/runtime/fake_devices.h"
#include "test/support/gemm_case.h"

typedef enum {
    TB_FAULT_NONE,
    TB_FAULT_IDLE,       /* the launch does nothing */
    TB_FAULT_LAST_GROUP, /* its last work-group does nothing */
    TB_FAULT_ONE_BIT,    /* a high bit of the last element that it writes is wrong */
    TB_FAULT_STRAY,      /* it also writes to the end of its output's buffer */
    TB_FAULT_COUNT,      /* of those above, which give wrong results */
    TB_FAULT_RESOURCES,  /* the launch fails with CL_OUT_OF_RESOURCES */
    TB_FAULT_CONTEXT,    /* it is accepted, and kills the context */
} tb_fault;

typedef struct {
    unsigned calls; /* of any OpenCL function */
    unsigned builds, loads, launches, flushes, markers, barriers, native_kernels, buffers, queues,
        device_queries;
    size_t buffer_bytes;

    unsigned failing_call;   /* the call that brings `calls` to this fails, ... */
    cl_int failure;          /* ... with this status, ... */
    const char *failed;      /* ... and leaves its name here */
    unsigned failing_builds; /* the next so many fail */
    unsigned failing_launch; /* the launch that brings `launches` to this fails */
    bool buffers_fail, loads_fail, native_kernels_fail;
    bool builds_lack_resources, launches_lack_resources; /* all fail with CL_OUT_OF_RESOURCES */
    bool context_is_dead; /* as after a kernel's fault on a GPU: launches, reads and waits fail */

    tb_fault fault;            /* of the kernels of ... */
    unsigned faulty_builds;    /* ... the next so many programs that are built, ... */
    const char *faulty_kernel; /* ... or only those of this name */
    unsigned faulty_launches;
    cl_mem watched; /* a launch with a fault must not get this buffer */

    const tb_fake_device *fake_device;
    const char *driver_version; /* in place of the real one */
    bool lacks_fp64;
    bool lacks_ptx; /* the real device does, but not the fake one */

    bool reuses_builds;  /* an earlier build of the same source and options stands in, which is quicker */
    bool skips_launches; /* they succeed, and do nothing */
    void (*during_build)(void);
    void (*during_launch)(void);
    bool is_exiting; /* any call ends the process with a failure */
} tb_spy_state;

extern tb_spy_state tb_spy;

/* The references to OpenCL objects that the test and the library hold. */
size_t tb_spy_references(void);

/* cmocka's set-up for one test: a zeroed spy, a fresh context and no disk cache. Its teardown fails if an
 * object is left, or was released too often. */
int tb_spy_setup(void **state);
int tb_spy_teardown(void **state);

#define tb_spy_test(test) cmocka_unit_test_setup_teardown(test, tb_spy_setup, tb_spy_teardown)

/* Switches the disk cache on, in a new folder that lasts until the teardown. */
const char *tb_spy_use_cache(void);

/* What the library logs between the two. The text lasts until the next start. */
void tb_log_capture_start(void);
const char *tb_log_capture_end(void);

#endif
