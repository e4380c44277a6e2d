/* Decides who computes a call, and leaves the calling thread as it was. */
#include "bindings/cblas/dispatch.h"

#include "bindings/cblas/log.h"
#include "bindings/cblas/process.h"
#include "bindings/cblas/session.h"
#include "bindings/cblas/settings.h"

#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <pthread.h>
#include <stdlib.h>

/* 128 cubed takes a core about as long as the shortest round trip to a device. */
enum { FEWEST_PRODUCTS = 128 * 128 * 128 };

/* A call with fewer products goes straight to the host. It is 0 until the settings have been read. */
static _Atomic uint64_t shortcut_limit;

/* Set while this thread is in the driver or in a timed call of the host BLAS, either of which may call us. */
static _Thread_local bool is_nested;

typedef struct {
    int error_number, cancel_state, rounding;
    fenv_t environment;
} thread_state;

/* Compilers and our own estimates raise floating-point exceptions, which the program may trap or test. */
static void save_thread(thread_state *saved)
{
    saved->error_number = errno;
    saved->rounding = fegetround();
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &saved->cancel_state);
    fegetenv(&saved->environment);
    fesetenv(FE_DFL_ENV);
}

static void restore_thread(const thread_state *saved)
{
    fesetenv(&saved->environment);
    pthread_setcancelstate(saved->cancel_state, NULL);
    errno = saved->error_number;
}

static uint64_t fewest_products(const offload_settings *settings)
{
    if (settings->log != OFFLOAD_LOG_NONE || settings->mode == OFFLOAD_ALL)
        return 0;
    return settings->mode == OFFLOAD_NONE ? UINT64_MAX : FEWEST_PRODUCTS;
}

/* Levels 1 and 2 never pay: the host computes them in the time that it takes to read the operands. */
static bool is_small(const offload_call *call)
{
    int flops_of_product = offload_is_complex(call->symbol->function->type) ? 8 : 2;
    return call->symbol->function->routine->level < 3 || offload_equals(call->alpha, 0) ||
           offload_call_flops(call) < (double)FEWEST_PRODUCTS * flops_of_product;
}

/* The reasons that hold only where there is a host BLAS. */
static offload_outcome prefer_host(const offload_call *call, int rounding)
{
    int mode = offload_settings_get()->mode;
    if (mode == OFFLOAD_AUTO && is_small(call))
        return OFFLOAD_SMALL;
    if (offload_call_has_unusual_increment(call))
        return OFFLOAD_SPECIAL_CASE;
    return rounding == FE_TONEAREST ? OFFLOAD_ON_DEVICE : OFFLOAD_ROUNDING;
}

/* OFFLOAD_ON_DEVICE if nothing rules the device out. */
static offload_outcome rule_out_device(const offload_call *call, bool has_host, int rounding)
{
    if (offload_call_bad_argument(call))
        return OFFLOAD_BAD_ARGUMENT;
    if (offload_call_has_no_work(call))
        return OFFLOAD_NO_WORK;
    if (offload_settings_get()->mode == OFFLOAD_NONE)
        return OFFLOAD_SWITCHED_OFF;
    if (is_nested)
        return OFFLOAD_NESTED;
    return has_host ? prefer_host(call, rounding) : OFFLOAD_ON_DEVICE;
}

/* Our search prefers a NaN, where BLAS libraries go their own ways. Fortran counts from 1. */
static offload_outcome finish_search(const offload_call *call, bool has_host)
{
    clblas_type type = call->symbol->function->type;
    cl_uint *index = (cl_uint *)call->operands[1].data;
    const void *x = call->operands[0].data + *index * call->operands[0].step * offload_element_bytes(type);
    for (int i = 0; has_host && i <= offload_is_complex(type); i++)
        if (offload_real_bytes(type) == sizeof(float) ? isnan(((const float *)x)[i])
                                                      : isnan(((const double *)x)[i]))
            return OFFLOAD_SPECIAL_CASE;
    *index += call->symbol->is_fortran;
    return OFFLOAD_ON_DEVICE;
}

static offload_outcome try_device(offload_request *request, const offload_host *host, offload_timer *timer)
{
    is_nested = true;
    offload_outcome outcome;
    if (host->function && offload_settings_get()->mode == OFFLOAD_AUTO) {
        timer->work = offload_work_of(request->call, host->library);
        outcome = offload_session_run_if_faster(request, &timer->work);
        timer->is_running = !request->is_done;
    } else {
        outcome = offload_session_run(request, host->function != NULL);
    }
    is_nested = timer->is_running;
    if (outcome == OFFLOAD_ON_DEVICE && offload_call_is(request->call, "iamax"))
        outcome = finish_search(request->call, host->function != NULL);
    request->is_done &= outcome != OFFLOAD_SPECIAL_CASE;
    return outcome;
}

/* NULL if a call of this size always has its costs compared. */
static atomic_uchar *unchecked_calls_of(offload_symbol *symbol, uint64_t products)
{
    uint64_t multiple = products / FEWEST_PRODUCTS;
    if (!multiple || multiple >> OFFLOAD_SHORT_SIZE_CLASSES)
        return NULL;
    return &symbol->unchecked_calls[63 - __builtin_clzll(multiple)];
}

/* Threads that race may let an extra call through, which does no harm. */
static bool take_unchecked_call(offload_symbol *symbol, uint64_t products)
{
    atomic_uchar *unchecked = unchecked_calls_of(symbol, products);
    unsigned char left = unchecked ? atomic_load_explicit(unchecked, memory_order_relaxed) : 0;
    if (left)
        atomic_store_explicit(unchecked, left - 1, memory_order_relaxed);
    return left;
}

offload_pointer offload_shortcut(offload_symbol *symbol, uintptr_t caller, uint64_t products)
{
    if (products >= atomic_load_explicit(&shortcut_limit, memory_order_relaxed) &&
        !take_unchecked_call(symbol, products))
        return NULL;
    const offload_host *host = offload_host_known(symbol, caller);
    return host ? host->function : NULL;
}

offload_pointer offload_dispatch(offload_symbol *symbol, uintptr_t caller, const void *const *arguments,
                                 offload_timer *timer)
{
    thread_state saved;
    save_thread(&saved);
    uint64_t fewest = fewest_products(offload_settings_get());
    if (shortcut_limit != fewest)
        shortcut_limit = fewest;
    offload_timer unused;
    timer = timer ? timer : &unused;
    timer->is_running = false;
    offload_call *call = &timer->call;
    offload_call_read(call, symbol, arguments);
    offload_host host = offload_host_find(symbol, caller);
    offload_request request = {.call = call, .caller = caller};
    offload_outcome outcome = rule_out_device(call, host.function != NULL, saved.rounding);
    if (outcome == OFFLOAD_ON_DEVICE)
        outcome = try_device(&request, &host, timer);
    timer->outcome = outcome;
    if (timer->is_running)
        timer->start = offload_now();
    else
        offload_log_call(call, outcome, request.seconds);
    if (!host.function && !request.is_done && outcome != OFFLOAD_NO_WORK && outcome != OFFLOAD_BAD_ARGUMENT)
        offload_give_up(symbol);
    restore_thread(&saved);
    /* xerbla need not return, so it comes last. */
    if (!host.function && outcome == OFFLOAD_BAD_ARGUMENT)
        offload_xerbla(symbol, offload_call_bad_argument(call));
    return request.is_done ? NULL : host.function;
}

void offload_host_returned(offload_timer *timer)
{
    thread_state saved;
    save_thread(&saved);
    double seconds = offload_now() - timer->start;
    /* The log must see every call. */
    atomic_uchar *unchecked = shortcut_limit ? unchecked_calls_of(timer->call.symbol, timer->products) : NULL;
    unsigned allowed = offload_session_host_took(&timer->work, timer->outcome, seconds, unchecked != NULL);
    if (unchecked)
        *unchecked = allowed;
    is_nested = false;
    offload_log_call(&timer->call, timer->outcome, seconds);
    restore_thread(&saved);
}
