/* Set-up is paid for as in the ski-rental problem: calls stay on the host until the time that the device
 * would have saved equals the price of starting it and compiling. A short program thus never pays, and a long
 * one loses about that price twice. */
#include "bindings/cblas/costs.h"

#include "bindings/cblas/block.h"
#include "bindings/cblas/hash.h"

#include <math.h>

/* Until they are measured: a fast core, and a good discrete GPU. */
static const double CORE_FP32_FLOPS = 100e9, DEVICE_FLOPS = 20e12, BYTES_PER_SECOND = 20e9, LATENCY = 60e-6;
static const double START_SECONDS = 1, BUILD_SECONDS = 0.5, CACHED_BUILD_SECONDS = 0.02;

/* The device must win by this factor, and by the second until the host has been timed twice. */
static const double MARGIN = 1.1, UNTIMED_MARGIN = 2;

/* A shorter call may not reach the host's full rate. */
static const double LONG_CALL_SECONDS = 5e-3;

/* The slower side is tried again now and then, at this share of the time. */
static const double RETRY_SHARE = 0.01, LONGEST_STALL_SECONDS = 0.05;
enum { FEWEST_CALLS_BETWEEN_RETRIES = 8, CALLS_BEFORE_EARLY_TRY = 16, SEARCHED_ENTRIES = 16 };

/* With cold caches, choosing takes a few microseconds. So after the host has won a short call, similar calls
 * go there unchecked for this long. */
static const double UNCHECKED_SECONDS = 4e-3, MOST_UNCHECKED_CALLS = 31;

/* The size's three leading bits. */
static int64_t rounded(int64_t size)
{
    int shift = 0;
    while (size >> shift >= 8)
        shift++;
    return size >> shift << shift;
}

offload_work offload_work_of(const offload_call *call, uint64_t host_library)
{
    const offload_function *function = call->symbol->function;
    const int64_t shape[] = {call->layout,     call->side,       call->trans,
                             call->trans_a,    call->trans_b,    rounded(call->m),
                             rounded(call->n), rounded(call->k), offload_equals(call->beta, 0)};
    offload_work work = {
        .function_key = offload_hash_text(host_library, function->name),
        .type =
            2 * offload_is_complex(function->type) + (offload_real_bytes(function->type) == sizeof(double)),
        .flops = offload_call_flops(call),
    };
    work.shape_key = offload_hash(work.function_key, shape, sizeof shape);
    offload_block blocks[OFFLOAD_MAX_OPERANDS];
    for (size_t i = offload_blocks_of(call, blocks); i-- > 0;)
        work.bytes += (double)offload_block_bytes(&blocks[i]) * (blocks[i].is_read + blocks[i].is_written);
    return work;
}

/* In a crowded table a new key takes an old one's place. */
static size_t entry_of(offload_costs *costs, uint64_t key)
{
    size_t index = 0;
    for (size_t i = SEARCHED_ENTRIES; i-- > 0;) {
        index = ((key >> 32) + i) % OFFLOAD_COST_ENTRIES;
        if (costs->profile.times[index].key == key)
            return index;
        if (!costs->profile.times[index].key)
            break;
    }
    costs->profile.times[index] = (offload_times){.key = key};
    costs->histories[index] = (struct offload_history){0};
    return index;
}

static double or_else(double measured, double guess)
{
    return measured > 0 ? measured : guess;
}

/* Disturbances only ever add time, so the lesser of two is believed. */
static double best_of(const float samples[2])
{
    return samples[1] > 0 ? fminf(samples[0], samples[1]) : samples[0];
}

static void add_sample(float samples[2], double sample)
{
    samples[1] = samples[0];
    samples[0] = (float)sample;
}

typedef struct {
    offload_times *shape, *function;
    struct offload_history *shape_history, *function_history;
    double host, device, device_by_rates; /* seconds */
} estimate;

static estimate estimate_of(offload_costs *costs, const offload_work *work)
{
    offload_profile *profile = &costs->profile;
    size_t function = entry_of(costs, work->function_key), shape = entry_of(costs, work->shape_key);
    estimate e = {&profile->times[shape],
                  &profile->times[function],
                  &costs->histories[shape],
                  &costs->histories[function],
                  0,
                  0,
                  0};
    double guess = (work->type % 2 ? 2 : 1) / (CORE_FP32_FLOPS * costs->cores);
    e.host = work->flops * or_else(best_of(e.shape->host), or_else(e.function->host[0], guess));
    e.device_by_rates = or_else(profile->latency, LATENCY) +
                        work->bytes / or_else(profile->bytes_per_second, BYTES_PER_SECOND) +
                        work->flops / or_else(profile->flops_per_second[work->type], DEVICE_FLOPS);
    e.device = e.device_by_rates * or_else(best_of(e.shape->device), 1);
    return e;
}

static double setup_seconds(const offload_costs *costs, const offload_work *work, const estimate *e)
{
    if (e->shape_history->has_kernels)
        return 0;
    return (costs->is_started ? 0 : or_else(costs->profile.start_seconds, START_SECONDS)) +
           (costs->profile.flops_per_second[work->type] > 0 ? 0 : BUILD_SECONDS) +
           (e->shape->device[0] > 0 ? CACHED_BUILD_SECONDS : BUILD_SECONDS);
}

/* A threaded BLAS can stall for many calls on end, and then seems far slower than it is. So the host also
 * gets a few early tries, at doubling intervals. */
static bool is_retry_due(const estimate *e, bool device_wins, double setup)
{
    struct offload_history *history = e->shape_history;
    history->seconds_since_switch += fmin(e->host, e->device);
    if (++history->calls_since_switch <= FEWEST_CALLS_BETWEEN_RETRIES)
        return false;
    bool is_early_try = device_wins && e->host < LONGEST_STALL_SECONDS &&
                        history->calls_since_switch >> history->early_tries > CALLS_BEFORE_EARLY_TRY;
    if (!is_early_try && RETRY_SHARE * history->seconds_since_switch <= fabs(e->host - e->device) + setup)
        return false;
    history->early_tries += is_early_try;
    history->seconds_since_switch = history->calls_since_switch = 0;
    return true;
}

offload_outcome offload_costs_choose(offload_costs *costs, const offload_work *work)
{
    estimate e = estimate_of(costs, work);
    if (e.shape->host[1] == 0 && e.host < UNTIMED_MARGIN * e.device)
        return OFFLOAD_HOST_IS_TIMED;
    bool device_wins = MARGIN * e.device < e.host;
    double setup = setup_seconds(costs, work, &e);
    if (device_wins && setup > 0)
        return e.host - e.device + fmax(e.function_history->missed_seconds, -setup) >= setup
                   ? OFFLOAD_ON_DEVICE
                   : OFFLOAD_SETUP_IS_SLOW;
    if ((costs->is_started || e.shape->device[0] > 0) && is_retry_due(&e, device_wins, setup))
        return device_wins ? OFFLOAD_HOST_IS_TIMED : OFFLOAD_ON_DEVICE;
    return device_wins ? OFFLOAD_ON_DEVICE : OFFLOAD_HOST_IS_FASTER;
}

void offload_costs_record(offload_costs *costs, const offload_work *work, offload_outcome outcome,
                          double seconds)
{
    estimate e = estimate_of(costs, work);
    if (outcome == OFFLOAD_ON_DEVICE) {
        /* A first call that was slow has probably compiled, which says nothing about the next. */
        if (e.shape_history->has_kernels || seconds < 2 * e.device)
            add_sample(e.shape->device, seconds / e.device_by_rates);
        else if (e.shape->device[0] == 0)
            add_sample(e.shape->device, 1);
        e.function_history->missed_seconds -= fmax(0, seconds - e.host) * !e.shape_history->has_kernels;
        e.shape_history->has_kernels = true;
        return;
    }
    add_sample(e.shape->host, seconds / work->flops);
    if (seconds > LONG_CALL_SECONDS)
        e.function->host[0] = (float)fmin(or_else(e.function->host[0], INFINITY), seconds / work->flops);
    if (!e.shape_history->has_kernels)
        e.function_history->missed_seconds += fmax(0, seconds - MARGIN * e.device);
    costs->is_worth_saving |= seconds > BUILD_SECONDS;
}

unsigned offload_costs_allow_unchecked(offload_costs *costs, const offload_work *work,
                                       offload_outcome outcome)
{
    if (outcome != OFFLOAD_HOST_IS_FASTER && outcome != OFFLOAD_SETUP_IS_SLOW)
        return 0;
    estimate e = estimate_of(costs, work);
    unsigned unchecked = (unsigned)fmin(UNCHECKED_SECONDS / e.host, MOST_UNCHECKED_CALLS);
    if (outcome == OFFLOAD_HOST_IS_FASTER)
        e.shape_history->seconds_since_switch += unchecked * e.host;
    else
        e.function_history->missed_seconds += unchecked * fmax(0, e.host - MARGIN * e.device);
    return unchecked;
}

void offload_costs_start(offload_costs *costs, uint64_t device_key, double seconds)
{
    offload_profile *profile = &costs->profile;
    if (profile->device_key != device_key) {
        profile->latency = profile->bytes_per_second = 0;
        memset(profile->flops_per_second, 0, sizeof profile->flops_per_second);
        for (size_t i = 0; i < OFFLOAD_COST_ENTRIES; i++)
            memset(profile->times[i].device, 0, sizeof profile->times[i].device);
    }
    profile->device_key = device_key;
    profile->start_seconds = seconds;
    costs->is_started = costs->is_worth_saving = true;
}
