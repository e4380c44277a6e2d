/* For the tests of level 1 that write out their vectors and answers. */
#ifndef TB_SMALL_VECTORS_H
#define TB_SMALL_VECTORS_H

#include "test/support/level1_case.h"

#include <math.h>
#include <stdlib.h>

#define LIST(...) (const double complex[]){__VA_ARGS__}, TB_COUNT(((const double complex[]){__VA_ARGS__}))

static const tb_test_device *device;

static inline tb_host_vector vector_of(clblas_type type, const double complex *values, size_t n,
                                       ptrdiff_t inc)
{
    return tb_host_vector_open(device, tb_type_of(type), n, values, (tb_placement){.offset = 1, .inc = inc});
}

static inline bool is_same(double a, double b)
{
    return a == b || (isnan(a) && isnan(b));
}

/* Closes the vector too. */
static inline void assert_holds(tb_host_vector *vector, const double complex *expected, size_t n)
{
    double complex *found = tb_host_vector_after(vector);
    for (size_t i = 0; i < n; i++)
        if (!is_same(creal(found[i]), creal(expected[i])) || !is_same(cimag(found[i]), cimag(expected[i])))
            fail_msg("element %zu is %g%+gi, not %g%+gi", i, creal(found[i]), cimag(found[i]),
                     creal(expected[i]), cimag(expected[i]));
    free(found);
    tb_host_vector_close(vector);
}

/* The family's default config, or else the library's choice if `family` is NULL. */
static inline void run(const tb_level1_call *call, const char *family)
{
    tb_problem problem = tb_level1_problem(call->routine, call->type);
    tb_config config = {0};
    if (family)
        tb_family_default(tb_family_find(problem.op, family), &device->target.device, &problem, &config);
    assert_success(family ? tb_level1_enqueue_with(call, device->queue, &config)
                          : tb_level1_enqueue(call, device->queue, NULL));
}

/* An increment of 0 repeats one element. */
static inline cl_mem filled_buffer(clblas_type type, size_t n, double value)
{
    tb_host_vector element = vector_of(type, LIST(value), 0);
    const tb_vector filled = {tb_test_buffer(device, n * element.type->bytes, NULL), 0, 1, 0};
    run(&(tb_level1_call){"copy", type, n, .x = element.on_device, filled}, NULL);
    tb_host_vector_close(&element);
    return filled.buffer;
}

static inline int set_up(void **state)
{
    int status = tb_test_device_setup(state);
    device = *state;
    return status;
}

#endif
