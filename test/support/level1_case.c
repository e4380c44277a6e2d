#include "test/support/level1_case.h"

#include "api/dispatch.h"
#include "ops/axpy/axpy.h"
#include "ops/dot/dot.h"
#include "test/support/c_complex.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { GUARD_BYTE = 0x4b };

static size_t place_of(const tb_host_vector *v, size_t i)
{
    ptrdiff_t inc = v->on_device.inc;
    return v->on_device.offset + (inc < 0 ? v->n - 1 - i : i) * (size_t)llabs(inc);
}

tb_host_vector tb_host_vector_open(const tb_test_device *device, const tb_type *type, size_t n,
                                   const double complex *values, tb_placement p)
{
    size_t total = p.offset + (n ? n - 1 : 0) * (size_t)llabs(p.inc) + 1 + p.tail;
    tb_host_vector v = {device, type, n, total, {NULL, p.offset, p.inc, 0}, tb_allocate(total, type->bytes)};
    memset(v.contents, p.is_written ? GUARD_BYTE : TB_NAN_BYTE, total * type->bytes);
    for (size_t i = 0; i < n; i++)
        tb_put_c(type, v.contents, place_of(&v, i), values ? values[i] : NAN * (1 + I));
    v.on_device.buffer = tb_test_buffer(device, total * type->bytes, v.contents);
    return v;
}

void tb_host_vector_close(tb_host_vector *v)
{
    if (v->on_device.buffer)
        clReleaseMemObject(v->on_device.buffer);
    free(v->contents);
    *v = (tb_host_vector){0};
}

static double complex *elements_of(const tb_host_vector *v, const void *contents)
{
    double complex *values = tb_allocate(v->n + 1, sizeof *values);
    for (size_t i = 0; i < v->n; i++)
        values[i] = tb_get_c(v->type, contents, place_of(v, i));
    return values;
}

double complex *tb_host_vector_before(const tb_host_vector *v)
{
    return elements_of(v, v->contents);
}

double complex *tb_host_vector_after(const tb_host_vector *v)
{
    size_t bytes = v->type->bytes;
    char *now = tb_allocate(v->total, bytes);
    assert_success(clEnqueueReadBuffer(v->device->queue, v->on_device.buffer, CL_TRUE, 0, v->total * bytes,
                                       now, 0, NULL, NULL));
    double complex *values = elements_of(v, now);
    for (size_t i = 0; i < v->n; i++)
        memcpy(now + place_of(v, i) * bytes, (char *)v->contents + place_of(v, i) * bytes, bytes);
    if (memcmp(now, v->contents, v->total * bytes) != 0)
        fail_msg("the buffer has changed outside its %zu elements", v->n);
    free(now);
    return values;
}

const char *const tb_level1_routines[TB_LEVEL1_ROUTINES] = {"axpy", "scal",  "copy",  "swap", "had",  "rot",
                                                            "rotm", "dot",   "dotu",  "dotc", "nrm2", "asum",
                                                            "sum",  "iamax", "iamin", "imax", "imin"};

tb_problem tb_level1_problem(const char *routine, clblas_type type)
{
    tb_problem problem;
    assert_true(tb_problem_init_named(&problem, routine));
    problem.field[TB_PRECISION] = type;
    return problem;
}

#define VECTOR(v) c->v.buffer, c->v.offset, c->v.inc
#define RESULT c->z.buffer, c->z.offset
#define ROUTE(name, ...)                                                                                     \
    if (strcmp(c->routine, #name) == 0)                                                                      \
    return clblas_##name(c->type, c->n, __VA_ARGS__, queue, e.wait_count, e.wait_list, e.event)

clblas_status tb_level1_enqueue(const tb_level1_call *c, cl_command_queue queue, const tb_events *events)
{
    const tb_events e = events ? *events : (tb_events){0};
    ROUTE(axpy, c->alpha, VECTOR(x), VECTOR(y));
    ROUTE(scal, c->alpha, VECTOR(x));
    ROUTE(copy, VECTOR(x), VECTOR(y));
    ROUTE(swap, VECTOR(x), VECTOR(y));
    ROUTE(had, c->alpha, VECTOR(x), VECTOR(y), c->beta, VECTOR(z));
    ROUTE(rot, VECTOR(x), VECTOR(y), c->alpha, c->beta);
    ROUTE(rotm, VECTOR(x), VECTOR(y), c->alpha.buffer, c->alpha.offset);
    ROUTE(dot, VECTOR(x), VECTOR(y), RESULT);
    ROUTE(dotu, VECTOR(x), VECTOR(y), RESULT);
    ROUTE(dotc, VECTOR(x), VECTOR(y), RESULT);
    ROUTE(nrm2, VECTOR(x), RESULT);
    ROUTE(asum, VECTOR(x), RESULT);
    ROUTE(sum, VECTOR(x), RESULT);
    ROUTE(iamax, VECTOR(x), RESULT);
    ROUTE(iamin, VECTOR(x), RESULT);
    ROUTE(imax, VECTOR(x), RESULT);
    ROUTE(imin, VECTOR(x), RESULT);
    return tb_fail(CLBLAS_UNSUPPORTED, "there is no routine %s", c->routine);
}

clblas_status tb_level1_enqueue_with(const tb_level1_call *c, cl_command_queue queue, const tb_config *config)
{
    const tb_problem problem = tb_level1_problem(c->routine, c->type);
    const uint64_t *field = problem.field;
    const tb_axpy_desc map = {c->type, c->n, c->alpha, c->x, c->y, c->z, c->beta, .map = field[TB_AXPY_MAP]};
    const tb_dot_desc reduction = {c->type,
                                   c->n,
                                   c->x,
                                   RESULT,
                                   field[TB_DOT_REDUCTION],
                                   c->y,
                                   field[TB_DOT_CONJUGATE],
                                   field[TB_DOT_ABSOLUTE],
                                   field[TB_DOT_MINIMUM]};
    tb_queue_state *queue_state;
    assert_success(tb_queue_state_open(queue, &queue_state));
    tb_context_state *state = queue_state->context_state;
    tb_call call;
    tb_prepared prepared;
    clblas_status status = tb_call_form(
        &call, problem.op, problem.op == &tb_axpy_op ? (const void *)&map : &reduction, state->context);
    if (!status && !call.is_empty &&
        !(status = tb_prepare_config(&state->programs, &state->device, config, &call.problem, &prepared)))
        status = tb_enqueue_prepared(queue_state, &prepared, &call);
    tb_call_close(&call);
    tb_queue_state_close(queue_state);
    return status;
}
