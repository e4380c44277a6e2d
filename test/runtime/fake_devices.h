/* Devices that the spy can imitate: the names and limits that their drivers are reported to give. The real
 * device still compiles and computes, so these test the library's choices and launches, and not those
 * drivers. */
#ifndef TB_FAKE_DEVICES_H
#define TB_FAKE_DEVICES_H

#include <stdbool.h>
#include <tuneblas.h>

typedef struct {
    const char *name, *vendor, *platform;
    cl_device_type type;
    cl_uint vendor_id, compute_units;
    size_t group, item_sizes[3];
    cl_ulong local_bytes;
    const char *board;    /* AMD's */
    cl_uint capability;   /* NVIDIA's, times 10 */
    size_t sub_groups[3]; /* the sizes that go with Intel's shuffles */
    bool fp64, khronos_shuffles, reports_watchdog;
    bool is_embedded, is_narrow; /* the embedded profile; 32-bit addresses */
    const char *row;             /* of core/gpu_table.c, which it should get */
    const char *target;          /* for its vendor's compiler, in `make test-vendors` */
    bool is_run; /* test_fake_devices runs routines on it; the others only get configs and plans */
} tb_fake_device;

extern const tb_fake_device tb_fake_devices[];
extern const size_t tb_fake_device_count;

/* The first whose name contains this. */
const tb_fake_device *tb_fake_device_named(const char *name);

/* The value of a device or platform query. With no bytes, the real driver is to answer. */
typedef struct {
    size_t bytes;
    const char *text;
    union {
        cl_uint narrow;
        cl_ulong wide;
        size_t sizes[3];
    } number;
} tb_answer;

tb_answer tb_text_answer(const char *text);
tb_answer tb_fake_device_answer(const tb_fake_device *fake, cl_uint query);

/* Whether the fake device would accept the launch. If not, says why. */
bool tb_fake_device_allows(const tb_fake_device *fake, cl_kernel kernel, cl_uint dimensions,
                           const size_t *items, const size_t *group);

#endif
