/* cuDNN's convolutions at their best: its engines are timed on each problem, and the fastest is replayed from
 * a CUDA graph, so that cuDNN's time on the host does not count. BENCH_CUDNN_LOG=1 prints the search. */
#include "base/array.h"
#include "bench/peers/cuda.h"
#include "bench/peers/cudnn_backend.h"
#include "ops/conv/conv.h"
#include "tuning/timing/timing.h"

#include <math.h>
#include <stdlib.h>

/* Calls follow each other more closely within a graph than from one graph to the next. */
enum { CALLS_IN_GRAPH = 8 };

static const size_t WORKSPACE_BYTES = (size_t)4 << 30;

static struct {
    void *workspace;
    tb_cudnn_plan plans[TB_CUDNN_MOST_PLANS]; /* for the current problem, fastest first */
    size_t plan_count;
    const tb_cudnn_plan *plan;
    void *arguments;
    void *one_call, *many_calls; /* graphs */
    size_t pending;              /* calls that wait until there are enough for `many_calls` */
} state;

static clblas_status execute(void *context)
{
    (void)context;
    return tb_cudnn_execute(state.plan, state.arguments);
}

static clblas_status replay(void *context)
{
    (void)context;
    state.pending = (state.pending + 1) % CALLS_IN_GRAPH;
    return state.pending ? CLBLAS_SUCCESS : tb_cuda_launch(state.many_calls);
}

static clblas_status finish(void)
{
    clblas_status status = CLBLAS_SUCCESS;
    for (; state.pending; state.pending--)
        status = status ? status : tb_cuda_launch(state.one_call);
    return status ? status : tb_cuda_finish();
}

static clblas_status finish_timed(void *context)
{
    (void)context;
    return finish();
}

static clblas_status capture(size_t calls, void **graph)
{
    tb_cuda_release_graph(graph);
    return tb_cuda_capture(execute, NULL, calls, graph);
}

/* INFINITY if the plan fails. The first call loads its kernels, and the second shows whether it can win. */
static double time_plan(const tb_cudnn_plan *plan, double best_ms)
{
    const double host_ms = 0.05;
    tb_timed direct = {execute, .finish = finish_timed}, replayed = {replay, .finish = finish_timed};
    state.plan = plan;
    if ((size_t)plan->workspace_bytes > WORKSPACE_BYTES || tb_time_calls(&direct, 1) ||
        tb_time_calls(&direct, 1))
        return INFINITY;
    if (direct.ms > 1.5 * best_ms + host_ms)
        return direct.ms;
    size_t graphs = direct.ms < host_ms ? 4 : 1;
    if (capture(CALLS_IN_GRAPH, &state.many_calls) || tb_time_calls(&replayed, CALLS_IN_GRAPH) ||
        tb_time_calls(&replayed, graphs * CALLS_IN_GRAPH))
        return INFINITY;
    return replayed.ms;
}

static int by_time(const void *a, const void *b)
{
    double first = ((const tb_cudnn_plan *)a)->ms, second = ((const tb_cudnn_plan *)b)->ms;
    return (first > second) - (first < second);
}

static clblas_status bind(const tb_peer_conv *conv, void *result)
{
    void *tensors[TB_PEER_CONV_TENSORS];
    for (int i = 0; i < TB_PEER_CONV_TENSORS; i++)
        tensors[i] = i == conv->written ? result : conv->tensors[i].address;
    return tb_cudnn_bind(tensors, state.workspace, &state.arguments);
}

static void rank_plans(void)
{
    double best_ms = INFINITY;
    for (tb_cudnn_plan *plan = state.plans; plan < state.plans + state.plan_count; plan++) {
        plan->ms = time_plan(plan, best_ms);
        best_ms = fmin(best_ms, plan->ms);
        if (getenv("BENCH_CUDNN_LOG"))
            fprintf(stderr, "cuDNN's engine %d: %.4f ms\n", (int)plan->engine, plan->ms);
    }
    qsort(state.plans, state.plan_count, sizeof *state.plans, by_time);
}

/* The search writes to a buffer of its own, so that only the winner's result is verified. */
static clblas_status search(const tb_peer_conv *conv)
{
    void *result = NULL;
    tb_cudnn_release_all();
    clblas_status status = tb_cudnn_list_plans(conv, state.plans, &state.plan_count);
    if (status || (status = tb_cuda_allocate(conv->tensors[conv->written].bytes, &result)))
        return status;
    if (!(status = bind(conv, result)))
        rank_plans();
    tb_cuda_release(result);
    return status;
}

static clblas_status choose(const tb_contender_call *call, size_t rank, bool *has_next)
{
    tb_peer_conv conv = tb_peer_conv_of(call);
    clblas_status status = rank ? CLBLAS_SUCCESS : search(&conv);
    if (status)
        return status;
    state.plan = &state.plans[rank];
    if (isinf(state.plan->ms))
        return tb_fail(CLBLAS_UNSUPPORTED, "none of cuDNN's engines runs");
    *has_next = rank + 1 < state.plan_count && !isinf(state.plan[1].ms);
    if ((status = bind(&conv, conv.tensors[conv.written].address)) || (status = capture(1, &state.one_call)))
        return status;
    return capture(CALLS_IN_GRAPH, &state.many_calls);
}

static clblas_status load(const tb_target *target, cl_context context)
{
    (void)context;
    clblas_status status = tb_cuda_load(target);
    if (status || (status = tb_cudnn_load(&tb_cudnn.library)))
        return status;
    return tb_cuda_allocate(WORKSPACE_BYTES, &state.workspace);
}

static const char *function_name(const tb_problem *problem)
{
    return tb_peer_takes_conv(problem) && !tb_has_epilogue(problem) ? "cudnnBackendExecute" : NULL;
}

static clblas_status enqueue(const tb_contender_call *call)
{
    (void)call;
    return replay(NULL);
}

static const tb_peer_memory memory = {tb_cuda_allocate, tb_cuda_release, tb_cuda_copy, finish};

tb_contender tb_cudnn = {"cudnn", .memory = &memory, .load = load, .choose = choose,
                         .has_fixed_operands = true};

static const tb_adaptor adaptors[] = {{&tb_conv_op, function_name, .enqueue = enqueue}};
TB_REGISTER_ADAPTORS(tb_cudnn, adaptors)
