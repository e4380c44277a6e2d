/* A new process makes all of the calls twice. The wait is the first pass's time less the second's. */
#include "bench/first_call/workload.h"

#include "api/entry.h"
#include "base/array.h"
#include "base/sizes.h"
#include "bench/first_call/caches.h"
#include "bench/race/cases.h"
#include "platform/clock.h"
#include "platform/commands/temporary_folder.h"
#include "platform/commands/this_process.h"
#include "tuning/commands/commands.h"
#include "tuning/prepare/sweep.h"
#include "tuning/util/memory.h"
#include "verify/device.h"

#include <inttypes.h>

/* `warm` follows a cold run. The last two follow a form of `tuneblas prepare`, which starts from cold. */
typedef enum { COLD, WARM, SHAPES, ALL, START_COUNT } start;

static const char *const start_names[] = {"cold", "warm", "shapes", "all"};

typedef struct {
    const tb_workload *workload;
    tb_shapes shapes;
    start from;
    bool verifies;
} run;

typedef struct {
    double first_seconds, second_seconds;
    size_t program_count;
} outcome;

/* The calls share one buffer of zeros for each operand, as large as any of them needs. */
static clblas_status share_buffers(tb_test_case *tests, size_t count, cl_context context, cl_mem *buffers)
{
    cl_int status = CL_SUCCESS;
    for (size_t operand = 0; operand < TB_MAX_BUFFERS && !status; operand++) {
        size_t bytes = 1;
        for (size_t i = 0; i < count; i++)
            if (operand < tests[i].operand_count)
                bytes = tb_max(bytes, tb_test_operand_bytes(&tests[i].operands[operand]));
        void *zeros = tb_allocate(bytes, 1);
        buffers[operand] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, zeros, &status);
        free(zeros);
        for (size_t i = 0; i < count; i++)
            if (operand < tests[i].operand_count)
                *tests[i].operands[operand].in_desc = buffers[operand];
    }
    return tb_check_cl(status, "clCreateBuffer");
}

static clblas_status time_pass(const tb_test_case *tests, size_t count, cl_command_queue queue,
                               double *seconds)
{
    double begin = tb_now();
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < count && !status; i++)
        status = tb_enqueue(tests[i].problem.op, tests[i].desc, queue, &(tb_events){0});
    if (!status)
        status = tb_check_cl(clFinish(queue), "clFinish");
    *seconds = tb_now() - begin;
    return status;
}

static clblas_status time_passes(const tb_shapes *shapes, cl_context context, cl_command_queue queue,
                                 outcome *result)
{
    tb_test_case *tests = tb_allocate(shapes->count, sizeof *tests);
    cl_mem buffers[TB_MAX_BUFFERS] = {0};
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < shapes->count && !status; i++)
        status = tb_test_open(&tests[i], &shapes->items[i].problem, &TB_PLAIN_OPTIONS);
    if (!status && !(status = share_buffers(tests, shapes->count, context, buffers)) &&
        !(status = time_pass(tests, shapes->count, queue, &result->first_seconds)))
        status = time_pass(tests, shapes->count, queue, &result->second_seconds);
    for (size_t i = 0; i < shapes->count; i++)
        tb_test_close(&tests[i]);
    for (size_t i = 0; i < TB_MAX_BUFFERS && buffers[i]; i++)
        clReleaseMemObject(buffers[i]);
    free(tests);
    return status;
}

static clblas_status verify_call(const tb_problem *problem, tb_queue_state *queue_state)
{
    tb_test_case test;
    clblas_status status = tb_test_load(&test, problem, &TB_PLAIN_OPTIONS, queue_state);
    if (!status && !(status = tb_enqueue(problem->op, test.desc, queue_state->queue, &(tb_events){0})))
        status = tb_test_check(&test, queue_state);
    tb_test_close(&test);
    return status;
}

/* Counts the programs, and verifies one call of each on random operands. That needs a kernel of its own, so
 * it comes after the timing. */
static clblas_status verify_programs(const run *r, cl_command_queue queue, outcome *result)
{
    tb_queue_state *queue_state;
    clblas_status status = tb_queue_state_open(queue, &queue_state);
    if (status)
        return status;
    tb_program_list list;
    tb_program_list_init(&list, &queue_state->context_state->device);
    for (size_t i = 0; i < r->shapes.count && !status; i++)
        status = tb_program_list_add(&list, &(tb_configured_problem){.problem = r->shapes.items[i].problem});
    for (size_t i = 0; i < list.count && !status; i++)
        status = verify_call(&list.programs[i].call.problem, queue_state);
    result->program_count = list.count;
    tb_program_list_close(&list);
    tb_queue_state_close(queue_state);
    return status;
}

static int make_calls(void *context, void *result)
{
    const run *r = context;
    tb_target target = *r->workload->target;
    cl_context cl = NULL;
    cl_command_queue queue = NULL;
    if (tb_target_find(&target) || tb_target_open(&target, &cl, &queue) ||
        time_passes(&r->shapes, cl, queue, result) || (r->verifies && verify_programs(r, queue, result)))
        return tb_cli_failure(r->workload->cli);
    return TB_EXIT_OK;
}

/* The form without shapes is for the operation and type of the list's first. */
static int run_prepare(void *context, void *unused)
{
    (void)unused;
    const run *r = context;
    const tb_workload *w = r->workload;
    const tb_problem *first = &r->shapes.items[0].problem;
    const char *const flags[][2] = {
        {"--shapes", r->from == SHAPES ? w->path : NULL},
        {"--sweep", r->from == SHAPES ? w->sweep : NULL},
        {"--precision", r->from == ALL ? tb_problem_type(first)->name : NULL},
        {"--platform",
         tb_cli_given(w->cli, "platform") ? tb_format("%" PRIu64, w->target->platform_index) : NULL},
        {"--device", tb_cli_given(w->cli, "device") ? tb_format("%" PRIu64, w->target->device_index) : NULL}};
    const char *words[2 * TB_COUNT(flags) + 3] = {"prepare", first->op->name};
    int count = r->from == ALL ? 2 : 1;
    for (size_t i = 0; i < TB_COUNT(flags); i++)
        for (size_t word = 0; word < 2 && flags[i][1]; word++)
            words[count++] = flags[i][word];
    return tb_command_prepare(count, (char **)words);
}

static bool measure_from(run *r, const char *root)
{
    tb_cache_state state = r->from == WARM ? TB_WARM : TB_COLD;
    tb_set_caches(root, state, state);
    outcome result = {0};
    double begin = tb_now();
    fflush(stdout);
    if (r->from >= SHAPES && !tb_run_in_copy(run_prepare, r, &(char){0}, 1))
        return false;
    double prepare_seconds = tb_now() - begin;
    if (!tb_run_in_copy(make_calls, r, &result, sizeof result))
        return false;
    if (r->verifies)
        printf("%zu calls need %zu programs\n", r->shapes.count, result.program_count);
    printf("%-6s waits %.2f s and computes for %.2f s", start_names[r->from],
           result.first_seconds - result.second_seconds, result.second_seconds);
    if (r->from >= SHAPES)
        printf(", after preparing for %.1f s", prepare_seconds);
    putchar('\n');
    r->verifies = false;
    return true;
}

int tb_workload_measure(const tb_workload *w)
{
    size_t known = 0;
    for (start from = COLD; from < START_COUNT; from++)
        known += tb_list_has(w->starts, start_names[from]);
    if (!known || (tb_list_has(w->starts, "warm") && !tb_list_has(w->starts, "cold")))
        tb_cli_usage_error(w->cli, "--start takes cold, shapes and all, and warm together with cold");
    run r = {w, .verifies = true};
    char root[TB_PATH_BYTES];
    int exit_status = TB_EXIT_OK;
    if (tb_shapes_read_mixed(w->cli, w->path, CLBLAS_F32, &r.shapes) ||
        (w->sweep && tb_shapes_sweep(&r.shapes, w->sweep)) ||
        tb_temporary_folder_make("tuneblas-first-call", root)) {
        exit_status = tb_cli_failure(w->cli);
    } else {
        for (r.from = COLD; r.from < START_COUNT && !exit_status; r.from++)
            if (tb_list_has(w->starts, start_names[r.from]) && !measure_from(&r, root))
                exit_status = TB_EXIT_FAILURE;
        tb_remove_tree(root);
    }
    tb_shapes_close(&r.shapes);
    return exit_status;
}
