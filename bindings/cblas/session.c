#include "bindings/cblas/session.h"

#include "bindings/cblas/device.h"
#include "bindings/cblas/execute.h"
#include "bindings/cblas/hash.h"
#include "bindings/cblas/host.h"
#include "bindings/cblas/log.h"
#include "bindings/cblas/process.h"
#include "bindings/cblas/profile.h"
#include "bindings/cblas/rates.h"
#include "bindings/cblas/settings.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

/* After so many failures in a row, calls of a type stay on the host. */
enum { MOST_FAILURES = 3 };

static pthread_mutex_t device_lock = PTHREAD_MUTEX_INITIALIZER;
static _Thread_local bool holds_device;
static atomic_bool has_loaded_driver, is_open, is_unusable, is_exiting;
static bool is_forked, has_parents_driver;
static atomic_int failures[OFFLOAD_TYPES];

static pthread_mutex_t costs_lock = PTHREAD_MUTEX_INITIALIZER;
static offload_costs costs;

/* A child has the driver's state but not its threads, and any lock may have been held. */
static void enter_child(void)
{
    is_forked = true;
    has_parents_driver = has_loaded_driver;
    pthread_mutex_init(&device_lock, NULL);
    offload_log_reset();
}

/* Must run before the driver's exit handlers, which crash or hang if another thread is in a call. */
static void leave_device(void)
{
    is_exiting = true;
    if (holds_device)
        return;
    pthread_mutex_lock(&device_lock);
    pthread_mutex_unlock(&device_lock);
}

static void end_main_thread(void *unused)
{
    (void)unused;
    leave_device();
}

/* glibc's way to register the destructor of a thread_local object. */
/* NOLINTNEXTLINE(bugprone-reserved-identifier, cert-dcl*) */
extern int __cxa_thread_atexit_impl(void (*destroy)(void *), void *object, void *in_library)
    __attribute__((weak));

/* A compiler registers exit handlers as it goes, and those run before any that we registered earlier. Only
 * the exiting thread's destructors come before them all. */
__attribute__((constructor)) static void begin_process(void)
{
    pthread_atfork(NULL, NULL, enter_child);
    if (__cxa_thread_atexit_impl && syscall(SYS_gettid) == getpid())
        __cxa_thread_atexit_impl(end_main_thread, NULL, &device_lock);
}

__attribute__((destructor)) static void end_process(void)
{
    offload_log_summary();
    if (is_forked || pthread_mutex_trylock(&costs_lock))
        return;
    if (costs.is_worth_saving)
        offload_profile_save(&costs.profile);
    pthread_mutex_unlock(&costs_lock);
}

static bool take_device(bool waits)
{
    holds_device = !(waits ? pthread_mutex_lock(&device_lock) : pthread_mutex_trylock(&device_lock));
    if (holds_device)
        offload_handlers_save();
    return holds_device;
}

static void release_device(void)
{
    offload_handlers_restore();
    holds_device = false;
    pthread_mutex_unlock(&device_lock);
}

/* Whoever asks for the device or for the log hears why the device is not used. The first hears it once. */
static void report(const char *what)
{
    static bool has_reported;
    const offload_settings *settings = offload_settings_get();
    if (settings->log != OFFLOAD_LOG_NONE || (settings->mode == OFFLOAD_ALL && !has_reported))
        offload_say("%s: %s", what, offload_device.error);
    has_reported = true;
}

static bool start_device(bool takes_cpu)
{
    static bool has_offered_cpu;
    if (is_open)
        return offload_device_choose(takes_cpu);
    if (is_unusable && (has_offered_cpu || !takes_cpu))
        return false;
    has_offered_cpu = takes_cpu;
    sigset_t mask;
    has_loaded_driver = true;
    offload_driver_loading(&mask);
    is_open = offload_device_choose(takes_cpu) && offload_device_open();
    offload_driver_loaded(&mask);
    is_unusable = !is_open;
    if (is_unusable)
        report("not offloading");
    else if (offload_settings_get()->log != OFFLOAD_LOG_NONE)
        offload_say("offloading to %s", offload_device.name);
    /* This serves when a thread other than the main one calls exit(). */
    if (is_open)
        atexit(leave_device);
    return is_open;
}

void offload_give_up(const offload_symbol *symbol)
{
    const char *cause = offload_settings_get()->mode == OFFLOAD_NONE ? "TUNEBLAS_OFFLOAD is none"
                        : has_parents_driver    ? "a forked child cannot use its parent's device"
                        : *offload_device.error ? offload_device.error
                                                : "the driver itself has called it";
    offload_say("cannot compute %s: there is no other BLAS (see TUNEBLAS_OFFLOAD_BLAS), and %s", symbol->name,
                cause);
    abort();
}

/* The host's threads may call us while they compute the remainder, so the device is released first. */
static void on_failure(void *context)
{
    (void)context;
    report("the device failed");
    release_device();
}

static void on_remainder(void *context, const offload_call *part)
{
    const offload_request *request = context;
    offload_pointer host = offload_host_find(part->symbol, request->caller).function;
    if (!host)
        offload_give_up(part->symbol);
    part->symbol->call_host(host, part);
}

/* It releases the device. */
static offload_outcome execute(offload_request *request, double start)
{
    offload_progress progress =
        offload_execute(request->call, &(offload_fallback){on_failure, on_remainder, request});
    if (progress == OFFLOAD_DONE)
        release_device();
    request->is_done = progress != OFFLOAD_UNTOUCHED;
    request->seconds = request->is_done ? offload_now() - start : 0;
    return progress == OFFLOAD_DONE ? OFFLOAD_ON_DEVICE : OFFLOAD_FAILED;
}

offload_outcome offload_session_run(offload_request *request, bool has_host)
{
    if (has_host ? is_forked : has_parents_driver)
        return OFFLOAD_FORKED;
    /* The thread that holds the device may be waiting for one of the driver's. */
    if (!take_device(!offload_is_driver_code(request->caller)))
        return OFFLOAD_NESTED;
    double start = offload_now();
    if (!(is_exiting && has_host) && start_device(true))
        return execute(request, start);
    release_device();
    return OFFLOAD_NO_DEVICE;
}

static offload_outcome choose(const offload_work *work)
{
    pthread_mutex_lock(&costs_lock);
    if (!costs.cores) {
        costs.cores = offload_core_count();
        offload_profile_load(&costs.profile);
    }
    offload_outcome outcome = offload_costs_choose(&costs, work);
    pthread_mutex_unlock(&costs_lock);
    return outcome;
}

static unsigned record(const offload_work *work, offload_outcome outcome, double seconds,
                       bool allows_unchecked)
{
    pthread_mutex_lock(&costs_lock);
    offload_costs_record(&costs, work, outcome, seconds);
    unsigned unchecked = allows_unchecked ? offload_costs_allow_unchecked(&costs, work, outcome) : 0;
    pthread_mutex_unlock(&costs_lock);
    return unchecked;
}

/* Starts the device, and measures it in this type unless an earlier run has. That may change the choice. */
static offload_outcome prepare(const offload_call *call, const offload_work *work, double start)
{
    if (is_exiting || !start_device(false))
        return OFFLOAD_NO_DEVICE;
    pthread_mutex_lock(&costs_lock);
    if (!costs.is_started)
        offload_costs_start(&costs, offload_hash_text(OFFLOAD_HASH_START, offload_device.name),
                            offload_now() - start);
    bool is_measured = costs.profile.flops_per_second[work->type] > 0;
    pthread_mutex_unlock(&costs_lock);
    if (is_measured)
        return OFFLOAD_ON_DEVICE;
    offload_rates rates;
    if (offload_rates_measure(call->symbol->gemm, &rates)) {
        report("the device failed");
        return OFFLOAD_FAILED;
    }
    pthread_mutex_lock(&costs_lock);
    costs.profile.latency = rates.latency;
    costs.profile.bytes_per_second = rates.bytes_per_second;
    costs.profile.flops_per_second[work->type] = rates.flops_per_second;
    pthread_mutex_unlock(&costs_lock);
    if (offload_settings_get()->log != OFFLOAD_LOG_NONE)
        offload_say("measured %.0f GFLOPS in %s, transfers of %.0f MB/s, and a latency of %.0f us",
                    rates.flops_per_second / 1e9, call->symbol->gemm->function->name,
                    rates.bytes_per_second / 1e6, rates.latency * 1e6);
    return choose(work);
}

offload_outcome offload_session_run_if_faster(offload_request *request, const offload_work *work)
{
    if (is_forked)
        return OFFLOAD_FORKED;
    if (is_unusable || failures[work->type] >= MOST_FAILURES)
        return OFFLOAD_NO_DEVICE;
    offload_outcome outcome = choose(work);
    if (outcome != OFFLOAD_ON_DEVICE)
        return outcome;
    if (!take_device(false))
        return OFFLOAD_BUSY;
    double start = offload_now();
    outcome = prepare(request->call, work, start);
    if (outcome == OFFLOAD_ON_DEVICE)
        outcome = execute(request, start);
    else
        release_device();
    if (outcome == OFFLOAD_ON_DEVICE) {
        failures[work->type] = 0;
        record(work, outcome, request->seconds, false);
    }
    failures[work->type] += outcome == OFFLOAD_FAILED;
    return outcome;
}

unsigned offload_session_host_took(const offload_work *work, offload_outcome outcome, double seconds,
                                   bool allows_unchecked)
{
    if (outcome != OFFLOAD_HOST_IS_FASTER && outcome != OFFLOAD_HOST_IS_TIMED &&
        outcome != OFFLOAD_SETUP_IS_SLOW)
        return 0;
    return record(work, outcome, seconds, allows_unchecked);
}
