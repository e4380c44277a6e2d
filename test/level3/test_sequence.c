/* The sequence mechanism by itself, with an operation that exists only here. A call of depth d reserves
 * scratch, writes d x there, makes the call of depth d - 1, and only then copies its scratch to row d - 1 of
 * y. */
#include "api/entry.h"
#include "base/array.h"
#include "core/sequence.h"
#include "core/single_launch.h"
#include "test/support/device.h"

enum { LENGTH = 1000, DEPTH = 3, RESERVED_BYTES = 4096, MOST_VISITS = 64 };

typedef struct {
    size_t depth;
    bool innermost_is_refused;
    size_t scratch_limit;
    cl_mem x, y;
} nest_desc;

static const tb_op nest_op;

/* The scratch limit of each call of depth 1, whenever its sequence is walked. */
static size_t innermost_limits[MOST_VISITS], visit_count;

static clblas_status copy(tb_sequence *calls, double alpha, cl_mem x, size_t x_offset, cl_mem y,
                          size_t y_offset, size_t rank)
{
    const clblas_permute_desc desc = {sizeof desc, CLBLAS_F32, .rank = rank, {LENGTH}, {1}, {1}, {alpha},
                                      x,           y,          x_offset,     y_offset};
    return tb_sequence_call(calls, &tb_permute_op, &desc);
}

static clblas_status sequence(tb_sequence *calls, const tb_plan *plan)
{
    (void)plan;
    nest_desc desc;
    memcpy(&desc, calls->call->arguments.operands, sizeof desc);
    if (desc.depth == 0)
        return CLBLAS_SUCCESS;
    if (desc.depth == 1)
        innermost_limits[visit_count++ % MOST_VISITS] = calls->call->scratch_limit;
    cl_mem scratch;
    size_t offset, depth = desc.depth--, rank = desc.innermost_is_refused && depth == 1 ? 9 : 1;
    clblas_status status = tb_sequence_reserve(calls, tb_type_of(CLBLAS_F32), LENGTH, &scratch, &offset);
    if (status || (status = copy(calls, (double)depth, desc.x, 0, scratch, offset, rank)) ||
        (status = tb_sequence_call(calls, &nest_op, &desc)))
        return status;
    return copy(calls, 1, scratch, offset, desc.y, (depth - 1) * LENGTH, 1);
}

static clblas_status form(const void *given, tb_call *call)
{
    const nest_desc *desc = given;
    call->problem = (tb_problem){&nest_op, {CLBLAS_F32, desc->depth}};
    call->scratch_limit = desc->scratch_limit;
    memcpy(call->arguments.operands, desc, sizeof *desc);
    return CLBLAS_SUCCESS;
}

static bool suggest(const tb_device *device, const tb_problem *problem, int *values)
{
    (void)device, (void)problem;
    values[0] = 0;
    return true;
}

static void plan(const tb_device *device, const tb_problem *problem, const int *values, tb_plan *plan)
{
    (void)device, (void)problem, (void)values, (void)plan;
}

static double bytes(const tb_problem *problem)
{
    (void)problem;
    return 2 * LENGTH * sizeof(float);
}

static const tb_field fields[] = {TB_PRECISION_FIELD,
                                  {"depth", TB_FIELD_SIZE, 1, DEPTH, 1, "sequences within each other"}};
static const tb_family family = {"nested",           .source = "", .why_invalid = tb_always_valid,
                                 .suggest = suggest, .plan = plan, .sequence = sequence};
static const tb_family *const families[] = {&family};
static const tb_op nest_op = {"nest",
                              "nest",
                              .fields = fields,
                              .field_count = TB_COUNT(fields),
                              .families = families,
                              .family_count = 1,
                              .form = form,
                              .flops = tb_no_flops,
                              .bytes = bytes};

static nest_desc open_nest(const tb_test_device *device, size_t depth)
{
    static const float zeros[DEPTH * LENGTH];
    float x[LENGTH];
    for (size_t i = 0; i < LENGTH; i++)
        x[i] = (float)(i + 1);
    visit_count = 0;
    return (nest_desc){depth, false, 1 << 20, tb_test_buffer(device, sizeof x, x),
                       tb_test_buffer(device, sizeof zeros, zeros)};
}

/* The first `rows` rows of y are set, and the others are still 0. */
static void check_and_close(const tb_test_device *device, const nest_desc *desc, size_t rows)
{
    float y[DEPTH][LENGTH];
    assert_success(clEnqueueReadBuffer(device->queue, desc->y, CL_TRUE, 0, sizeof y, y, 0, NULL, NULL));
    for (size_t row = 0; row < DEPTH; row++)
        for (size_t i = 0; i < LENGTH; i++)
            assert_true(y[row][i] == (float)(row < rows ? (row + 1) * (i + 1) : 0));
    clReleaseMemObject(desc->x);
    clReleaseMemObject(desc->y);
}

static void test_nested_sequences_keep_their_own_scratch(void **state)
{
    const tb_test_device *device = *state;
    nest_desc desc = open_nest(device, DEPTH);
    clblas_choice choice = {.struct_size = sizeof choice};
    assert_success(tb_explain(&nest_op, &desc, device->queue, &choice));
    assert_int_equal(choice.workspace_bytes, (size_t)(DEPTH - 1) * RESERVED_BYTES + sizeof(float[LENGTH]));
    desc.scratch_limit = choice.workspace_bytes;
    assert_success(tb_enqueue(&nest_op, &desc, device->queue, &(tb_events){0}));
    check_and_close(device, &desc, DEPTH);
}

/* A config is chosen by its call's limit. With another limit, a program would be built after work was
 * enqueued. */
static void test_calls_are_enqueued_with_the_limits_that_they_were_prepared_for(void **state)
{
    const tb_test_device *device = *state;
    nest_desc desc = open_nest(device, DEPTH);
    assert_success(tb_enqueue(&nest_op, &desc, device->queue, &(tb_events){0}));
    assert_in_range(visit_count, 2, 3);
    assert_int_equal(innermost_limits[visit_count - 1], innermost_limits[visit_count - 2]);
    check_and_close(device, &desc, DEPTH);
}

static void test_a_sequence_without_nested_scratch_is_walked_twice(void **state)
{
    const tb_test_device *device = *state;
    nest_desc desc = open_nest(device, 1);
    assert_success(tb_enqueue(&nest_op, &desc, device->queue, &(tb_events){0}));
    assert_int_equal(visit_count, 2);
    check_and_close(device, &desc, 1);
}

static void test_a_late_refusal_enqueues_nothing(void **state)
{
    const tb_test_device *device = *state;
    nest_desc desc = open_nest(device, DEPTH);
    cl_event event = NULL;
    desc.scratch_limit = (size_t)(DEPTH - 1) * RESERVED_BYTES;
    assert_refused(tb_enqueue(&nest_op, &desc, device->queue, &(tb_events){.event = &event}),
                   CLBLAS_BUFFER_TOO_SMALL, "scratch");
    desc.scratch_limit = 1 << 20;
    desc.innermost_is_refused = true;
    assert_refused(tb_enqueue(&nest_op, &desc, device->queue, &(tb_events){.event = &event}),
                   CLBLAS_INVALID_ARGUMENT, "rank");
    assert_null(event);
    check_and_close(device, &desc, 0);
}

/* Depth 0 makes no call at all. */
static void test_the_wait_list_and_the_event_cover_all_calls(void **state)
{
    const tb_test_device *device = *state;
    for (size_t i = 0; i < 4; i++) {
        cl_command_queue queue = tb_test_queue(device, i % 2 ? CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE : 0);
        if (!queue)
            continue;
        nest_desc desc = open_nest(device, i < 2 ? DEPTH : 0);
        cl_event gate = clCreateUserEvent(device->context, NULL), done;
        cl_int state_of_done;
        assert_success(tb_enqueue(&nest_op, &desc, queue, &(tb_events){1, &gate, &done}));
        assert_success(clFlush(queue));
        assert_success(clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state_of_done,
                                      &state_of_done, NULL));
        assert_true(state_of_done > CL_RUNNING);
        assert_success(clSetUserEventStatus(gate, CL_COMPLETE));
        assert_success(clWaitForEvents(1, &done));
        check_and_close(device, &desc, desc.depth);
        clReleaseEvent(gate);
        clReleaseEvent(done);
        clReleaseCommandQueue(queue);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_nested_sequences_keep_their_own_scratch),
        cmocka_unit_test(test_calls_are_enqueued_with_the_limits_that_they_were_prepared_for),
        cmocka_unit_test(test_a_sequence_without_nested_scratch_is_walked_twice),
        cmocka_unit_test(test_a_late_refusal_enqueues_nothing),
        cmocka_unit_test(test_the_wait_list_and_the_event_cover_all_calls),
    };
    return cmocka_run_group_tests(tests, tb_test_device_setup, tb_test_device_teardown);
}
