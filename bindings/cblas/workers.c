#include "bindings/cblas/workers.h"

#include "bindings/cblas/process.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>

enum { MAX_THREADS = 12 };

/* Waking a thread takes as long as copying a chunk, so a worker polls this long before it sleeps. */
static const double POLL_SECONDS = 300e-6;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t has_work = PTHREAD_COND_INITIALIZER;
static void (*current_work)(const void *job, size_t chunk);
static const void *current_job;
static atomic_size_t unclaimed, unfinished;

/* A claimed chunk keeps its job current, since the job is not finished without it. */
static void do_chunks(void)
{
    for (size_t left = unclaimed; left > 0;)
        if (atomic_compare_exchange_weak(&unclaimed, &left, left - 1)) {
            current_work(current_job, left - 1);
            unfinished--;
            left = unclaimed;
        }
}

static void *worker(void *unused)
{
    for (;;) {
        pthread_mutex_lock(&lock);
        while (!unclaimed)
            pthread_cond_wait(&has_work, &lock);
        pthread_mutex_unlock(&lock);
        do {
            do_chunks();
            for (double end = offload_now() + POLL_SECONDS; !unclaimed && offload_now() < end;)
                sched_yield();
        } while (unclaimed);
    }
    return unused;
}

void offload_workers_start(void)
{
    int cores = offload_core_count();
    for (int i = 1; i < cores && i < MAX_THREADS; i++) {
        pthread_t thread;
        if (pthread_create(&thread, NULL, worker, NULL))
            return;
        pthread_setname_np(thread, "tuneblas copy");
        pthread_detach(thread);
    }
}

void offload_workers_run(void (*work)(const void *job, size_t chunk), const void *job, size_t count)
{
    current_work = work;
    current_job = job;
    unfinished = count;
    if (count == 1) {
        work(job, 0);
        return;
    }
    pthread_mutex_lock(&lock);
    unclaimed = count;
    pthread_mutex_unlock(&lock);
    pthread_cond_broadcast(&has_work);
    do_chunks();
    while (unfinished)
        sched_yield();
}
