/* Calls of level 1, and their operands on the host and on a device. */
#ifndef TB_LEVEL1_CASE_H
#define TB_LEVEL1_CASE_H

#include "core/blas_arguments.h"
#include "core/elements.h"
#include "core/family.h"
#include "test/support/c_complex.h"
#include "test/support/device.h"

/* A vector in a buffer that holds nothing else of use. What lies before and between its elements is NaN if
 * the vector is only read, and otherwise a number, which a stray scaling would change. */
typedef struct {
    const tb_test_device *device;
    const tb_type *type;
    size_t n, total;
    tb_vector on_device;
    void *contents; /* as they were before the call */
} tb_host_vector;

typedef struct {
    size_t offset;
    ptrdiff_t inc;
    size_t tail; /* elements after the last */
    bool is_written;
} tb_placement;

/* `values` may be NULL, for NaN. They are rounded to the type. */
tb_host_vector tb_host_vector_open(const tb_test_device *device, const tb_type *type, size_t n,
                                   const double complex *values, tb_placement placement);
void tb_host_vector_close(tb_host_vector *vector);

/* The n elements before the call, and now. The second also asserts that nothing else in the buffer has
 * changed. Free the arrays. */
double complex *tb_host_vector_before(const tb_host_vector *vector);
double complex *tb_host_vector_after(const tb_host_vector *vector);

/* The arguments of any routine that takes vectors. A reduction's result is in z, and rotm's param in alpha.
 */
typedef struct {
    const char *routine;
    clblas_type type;
    size_t n;
    clblas_scalar alpha, beta;
    tb_vector x, y, z;
} tb_level1_call;

/* Those routines, but for axpy_batched. The maps come first. */
enum { TB_LEVEL1_MAPS = 7, TB_LEVEL1_ROUTINES = 17 };
extern const char *const tb_level1_routines[TB_LEVEL1_ROUTINES];

/* The routine's default problem, in a type. */
tb_problem tb_level1_problem(const char *routine, clblas_type type);

/* Makes the public call. `events` may be NULL. */
clblas_status tb_level1_enqueue(const tb_level1_call *call, cl_command_queue queue, const tb_events *events);

/* Makes the same call with this config. */
clblas_status tb_level1_enqueue_with(const tb_level1_call *call, cl_command_queue queue,
                                     const tb_config *config);

#endif
