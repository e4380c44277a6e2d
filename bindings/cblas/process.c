#include "bindings/cblas/process.h"

#include "bindings/cblas/objects.h"

#include <sched.h>
#include <stdatomic.h>
#include <time.h>
#include <unistd.h>

enum { STANDARD_SIGNALS = 32 };

static offload_objects before_driver, with_driver;
static _Atomic enum { NOT_LOADED, LOADING, LOADED } driver_state;
static struct sigaction handlers[STANDARD_SIGNALS];

void offload_driver_loading(sigset_t *saved_mask)
{
    /* A fault whose signal is blocked kills the process, even if the program handles it. */
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
    sigset_t mask;
    sigfillset(&mask);
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        sigdelset(&mask, faults[i]);
    pthread_sigmask(SIG_BLOCK, &mask, saved_mask);
    if (driver_state != NOT_LOADED)
        return;
    offload_objects_init(&before_driver);
    driver_state = LOADING;
}

void offload_driver_loaded(const sigset_t *saved_mask)
{
    if (driver_state == LOADING)
        offload_objects_init(&with_driver);
    driver_state = LOADED;
    offload_handlers_restore();
    pthread_sigmask(SIG_SETMASK, saved_mask, NULL);
}

bool offload_is_driver_code(uintptr_t address)
{
    int state = driver_state;
    return state != NOT_LOADED && !offload_objects_find(&before_driver, address) &&
           (state == LOADING || offload_objects_find(&with_driver, address));
}

void offload_handlers_save(void)
{
    for (int i = 1; i < STANDARD_SIGNALS; i++)
        sigaction(i, NULL, &handlers[i]);
}

void offload_handlers_restore(void)
{
    for (int i = 1; i < STANDARD_SIGNALS; i++) {
        struct sigaction now;
        if (sigaction(i, NULL, &now) == 0 && now.sa_handler != handlers[i].sa_handler &&
            offload_is_driver_code((uintptr_t)now.sa_handler))
            sigaction(i, &handlers[i], NULL);
    }
}

double offload_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

int offload_core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? (int)sysconf(_SC_NPROCESSORS_ONLN)
                                                      : CPU_COUNT(&cores);
}
