/* How long a process's first fp32 GEMM takes, from the call to its finished result, with each cache cold or
 * warm. Every figure comes from a new process, forked from one that has not touched OpenCL. */
#include "base/array.h"
#include "bench/first_call/caches.h"
#include "bench/first_call/workload.h"
#include "bench/peers/peers.h"
#include "ops/gemm/gemm.h"
#include "platform/commands/temporary_folder.h"
#include "platform/commands/this_process.h"
#include "platform/folders.h"
#include "tuning/prepare/builder.h"
#include "tuning/prepare/sweep.h"
#include "tuning/timing/timing.h"
#include "tuning/util/memory.h"
#include "tuning/util/statistics.h"
#include "verify/compare.h"
#include "verify/device.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_ROUNDS = 99 };

static const char *const state_names[] = {"cold", "warm", "off"};

/* A cold run fills the caches for the warm ones after it. */
static const struct {
    const tb_contender *contender;
    tb_cache_state ours, drivers;
} scenarios[] = {
    {&tb_tuneblas, TB_COLD, TB_COLD}, {&tb_tuneblas, TB_WARM, TB_WARM}, {&tb_tuneblas, TB_OFF, TB_WARM},
    {&tb_tuneblas, TB_WARM, TB_COLD}, {&tb_tuneblas, TB_WARM, TB_OFF},  {&tb_clblast, TB_OFF, TB_COLD},
    {&tb_clblast, TB_OFF, TB_WARM},
};

typedef struct {
    double ms; /* 0 where the contender is absent */
    char device[TB_NAME_BYTES];
} outcome;

typedef struct {
    const tb_cli *cli;
    tb_target target;
    const tb_contender *contender;
    size_t size;
    tb_contender_call call;
} first_call;

static clblas_status enqueue(void *context)
{
    const first_call *f = context;
    return tb_contender_enqueue(f->contender, &f->call);
}

static clblas_status fill_from_host(const tb_test_operand *operand, cl_command_queue queue)
{
    size_t bytes = tb_test_operand_bytes(operand);
    void *contents = tb_allocate(bytes, 1);
    tb_test_expand(operand, contents);
    cl_int status =
        clEnqueueWriteBuffer(queue, operand->tensor.buffer, CL_TRUE, 0, bytes, contents, 0, NULL, NULL);
    free(contents);
    return tb_check_cl(status, "clEnqueueWriteBuffer");
}

static clblas_status check_on_host(const tb_test_operand *output, cl_command_queue queue)
{
    void *contents = tb_allocate(tb_test_operand_bytes(output), 1);
    clblas_status status = tb_test_read(output, queue, 0, output->pattern.total, contents);
    if (!status)
        status = tb_test_compare(output, contents, 0, output->pattern.total);
    free(contents);
    return status;
}

/* The host fills the operands: a kernel for that would start the driver's compiler before the timed call. */
static clblas_status time_first_call(first_call *f, cl_context context, cl_command_queue queue, double *ms)
{
    tb_problem problem;
    tb_problem_init(&problem, &tb_gemm_op);
    problem.field[TB_GEMM_M] = problem.field[TB_GEMM_N] = problem.field[TB_GEMM_K] = f->size;
    tb_test_case test = {0};
    clblas_status status = tb_problem_complete(&problem);
    if (!status && !(status = tb_test_open(&test, &problem, &TB_PLAIN_OPTIONS)) &&
        !(status = tb_test_compute(&test)))
        status = tb_test_allocate(&test, &(tb_context_state){.context = context, .device = f->target.device});
    for (size_t i = 0; i < test.operand_count && !status; i++)
        status = fill_from_host(&test.operands[i], queue);
    tb_timed timed = {enqueue, f, .queue = queue};
    if (!status && !(status = tb_contender_bind(f->contender, &test, queue, &f->call)) &&
        !(status = tb_time_calls(&timed, 1)))
        status = check_on_host(&test.operands[TB_GEMM_C], queue);
    *ms = timed.ms;
    tb_test_close(&test);
    return status ? tb_fail(status, "%s: %s", f->contender->name, clblas_last_error()) : CLBLAS_SUCCESS;
}

static int measure(void *context, void *result_address)
{
    first_call *f = context;
    outcome *result = result_address;
    *result = (outcome){0};
    cl_context cl = NULL;
    cl_command_queue queue = NULL;
    if (tb_target_find(&f->target) || tb_target_open(&f->target, &cl, &queue))
        return tb_cli_failure(f->cli);
    bool is_present = !f->contender->load || !f->contender->load(&f->target, cl);
    if (is_present && time_first_call(f, cl, queue, &result->ms))
        return tb_cli_failure(f->cli);
    memcpy(result->device, f->target.device.name, sizeof result->device);
    return TB_EXIT_OK;
}

static void print_table(const char *device, size_t size, double ms[][MOST_ROUNDS], size_t rounds)
{
    tb_print(stdout, "%s: the first fp32 GEMM of %zu cubed, over %zu processes\n", device, size, rounds);
    printf("%-10s %-10s %-15s %10s %10s\n", "library", "our cache", "driver's cache", "median ms", "most ms");
    for (size_t i = 0; i < TB_COUNT(scenarios); i++) {
        double median = tb_median(ms[i], rounds);
        if (median > 0)
            printf("%-10s %-10s %-15s %10.1f %10.1f\n", scenarios[i].contender->name,
                   scenarios[i].contender->is_tuneblas ? state_names[scenarios[i].ours] : "-",
                   state_names[scenarios[i].drivers], median, ms[i][rounds - 1]);
    }
}

int main(int argc, char **argv)
{
    tb_program_start(&argc, &argv);
    tb_builder_serve_if_asked(argc, argv, NULL);
    tb_cli cli = {.name = "bench_first_call",
                  .summary =
                      "Times a process's first call with the caches cold, warm and off. It uses folders\n"
                      "of its own, and controls the caches of PoCL and of NVIDIA's driver. With --shapes it\n"
                      "times how long a whole program waits, from cold and after `tuneblas prepare`.",
                  .example = "bench_first_call --size 1024 --rounds 5 --no-peer"};
    uint64_t size = 512, rounds = 3;
    bool no_peer = false;
    tb_target target;
    tb_cli_target(&cli, &target);
    tb_cli_integer(&cli, "size", "N", &size, "m, n and k (512)");
    tb_cli_integer(&cli, "rounds", "N", &rounds, "processes for each figure (3)");
    tb_cli_switch(&cli, "no-peer", &no_peer, "leave out CLBlast, even if it is installed");
    tb_workload workload = {&cli, .target = &target};
    tb_cli_input(&cli, "shapes", "FILE.csv", &workload.path, "a program's calls, in place of one GEMM");
    tb_cli_sweep(&cli, &workload.sweep);
    tb_cli_text(&cli, "start", "LIST", &workload.starts,
                "with --shapes: of cold, warm, shapes and all (each)");
    tb_cli_parse(&cli, argc, argv);
    if (!workload.path && (workload.sweep || workload.starts))
        tb_cli_usage_error(&cli, "--sweep and --start need --shapes");
    if (workload.path)
        return tb_workload_measure(&workload);
    if (size < 1 || size > 16384 || rounds < 1 || rounds > MOST_ROUNDS)
        tb_cli_usage_error(&cli, "--size must be from 1 to 16384, and --rounds from 1 to %d", MOST_ROUNDS);

    char root[TB_PATH_BYTES];
    if (tb_temporary_folder_make("tuneblas-first-call", root))
        return tb_cli_failure(&cli);
    bool is_well = true;
    static double ms[TB_COUNT(scenarios)][MOST_ROUNDS];
    outcome result = {0};
    for (size_t turn = 0; is_well && turn < rounds * TB_COUNT(scenarios); turn++) {
        size_t i = turn % TB_COUNT(scenarios);
        if (no_peer && !scenarios[i].contender->is_tuneblas)
            continue;
        tb_set_caches(root, scenarios[i].ours, scenarios[i].drivers);
        is_well = tb_run_in_copy(measure, &(first_call){&cli, target, scenarios[i].contender, .size = size},
                                 &result, sizeof result);
        ms[i][turn / TB_COUNT(scenarios)] = result.ms;
    }
    if (is_well)
        print_table(result.device, size, ms, rounds);
    tb_remove_tree(root);
    return is_well ? TB_EXIT_OK : TB_EXIT_FAILURE;
}
