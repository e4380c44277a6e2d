#include "platform/commands/threads.h"

#include <math.h>
#include <pthread.h>
#include <sched.h>
#include <time.h>
#include <unistd.h>

size_t tb_core_count(void)
{
#ifdef __linux__
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        return (size_t)CPU_COUNT(&cores);
#endif
    long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 0 ? (size_t)online : 1;
}

void tb_run_in_threads(void *(*work)(void *item), void *items, size_t count, size_t item_bytes)
{
    if (!count)
        return;
    pthread_t thread;
    int error = pthread_create(&thread, NULL, work, items);
    tb_run_in_threads(work, (char *)items + item_bytes, count - 1, item_bytes);
    if (error)
        work(items);
    else
        pthread_join(thread, NULL);
}

void tb_sleep(double seconds)
{
    nanosleep(&(struct timespec){(time_t)seconds, (long)(1e9 * fmod(seconds, 1))}, NULL);
}
