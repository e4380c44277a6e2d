#include "bindings/cblas/execute.h"

#include "bindings/cblas/block.h"
#include "bindings/cblas/pipeline.h"
#include "bindings/cblas/tiles.h"

typedef struct {
    const offload_fallback *fallback;
    bool has_failed;
} execution;

static size_t split_if_needed(const offload_call *call, offload_part parts[OFFLOAD_MAX_PARTS])
{
    bool fits_device = offload_fits_device(call);
    return fits_device && offload_fits_slot(call) ? 0 : offload_split(call, fits_device, parts);
}

static void check(execution *run, clblas_status status)
{
    if (!status)
        return;
    offload_call unfinished[OFFLOAD_MAX_UNFINISHED];
    size_t count = offload_pipeline_end_call(status, unfinished);
    run->has_failed = true;
    run->fallback->on_failure(run->fallback->context);
    for (size_t i = 0; i < count; i++)
        run->fallback->on_remainder(run->fallback->context, &unfinished[i]);
}

static void run_part(execution *run, const offload_part *part)
{
    if (offload_call_has_no_work(&part->call))
        return;
    if (part->is_dependent && !run->has_failed)
        check(run, offload_pipeline_finish_all());
    offload_part parts[OFFLOAD_MAX_PARTS];
    size_t count = run->has_failed ? 0 : split_if_needed(&part->call, parts);
    for (size_t i = 0; i < count; i++)
        run_part(run, &parts[i]);
    if (!count && !run->has_failed)
        check(run, offload_pipeline_start(&part->call, false));
    if (!count && run->has_failed)
        run->fallback->on_remainder(run->fallback->context, &part->call);
}

static clblas_status run_whole(const offload_call *call)
{
    clblas_status status = offload_pipeline_start(call, true);
    if (!status)
        status = offload_pipeline_finish_all();
    offload_call unfinished[OFFLOAD_MAX_UNFINISHED];
    offload_pipeline_end_call(status, unfinished);
    return status;
}

/* With an increment of 0, each step of a level-1 routine sees what the one before has written. This serves
 * only a process that has no host BLAS, so nothing could follow a failure. */
static clblas_status run_element_by_element(const offload_call *call)
{
    offload_block blocks[OFFLOAD_MAX_OPERANDS];
    offload_blocks_of(call, blocks);
    offload_call step = *call;
    step.n = 1;
    clblas_status status = CLBLAS_SUCCESS;
    for (int64_t i = 0; i < call->n && !status; i++) {
        for (size_t v = 0; v < 2; v++)
            step.operands[v].data = blocks[v].data + i * blocks[v].ld * (int64_t)blocks[v].element_bytes;
        status = run_whole(&step);
    }
    return status;
}

offload_progress offload_execute(const offload_call *call, const offload_fallback *fallback)
{
    offload_part parts[OFFLOAD_MAX_PARTS];
    if (!split_if_needed(call, parts)) {
        bool is_serial = offload_call_has_unusual_increment(call) && !offload_call_is(call, "nrm2");
        if (!(is_serial ? run_element_by_element(call) : run_whole(call)))
            return OFFLOAD_DONE;
        fallback->on_failure(fallback->context);
        return OFFLOAD_UNTOUCHED;
    }
    execution run = {.fallback = fallback};
    run_part(&run, &(offload_part){.call = *call});
    if (!run.has_failed)
        check(&run, offload_pipeline_finish_all());
    if (run.has_failed)
        return OFFLOAD_DONE_BY_FALLBACK;
    offload_pipeline_end_call(CLBLAS_SUCCESS, NULL);
    return OFFLOAD_DONE;
}
