/* Eight threads call every routine on shared and separate queues, and check every result. One of them also
 * sets options, and early on calls clblas_release_context() while the others run.
 *
 * SOAK_SECONDS makes it a soak test of that length, on SOAK_SHAPES random shapes of each routine, during
 * which memory use must not grow. Without it this is a short test of threads, on one shape of each. */
#include "base/random.h"
#include "platform/clock.h"
#include "test/support/routines.h"

#include <cblas.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 8, CALLS_IN_FLIGHT = 3, ROUNDS = 10, TEST_TURNS = 4, SOAK_SHAPES = 200 };

/* The growth allowed from the third round to the last. The driver's own pools and caches need this much. */
static const double most_heap_growth_mb = 2, most_resident_growth_mb = 32;

typedef enum { EACH_SHAPE, RELEASING, STEADY } phase;

typedef struct {
    const tb_test_device *device;
    cl_command_queue shared[2]; /* in-order, and out-of-order where the device has that */
    uint64_t shapes;
    double deadline;
    phase now;
    atomic_size_t next_to_warm, calls, wrong;
} soak;

typedef struct {
    soak *all;
    size_t index;
    tb_random random;
    tb_test_device device; /* with a queue of its own */
} worker;

static tb_routine_case open_case(worker *w)
{
    size_t pick = w->all->now == EACH_SHAPE ? w->all->next_to_warm++ : tb_random_next(&w->random);
    return tb_routine_open(&tb_routines[pick % tb_routine_count], &w->device,
                           pick / tb_routine_count % w->all->shapes);
}

static void report(worker *w, const tb_routine_case *test, const char *what)
{
    fprintf(stderr, "thread %zu, %s: %s\n", w->index, test->routine->name, what);
    w->all->wrong++;
}

static void take_turn(worker *w)
{
    tb_routine_case tests[CALLS_IN_FLIGHT];
    cl_event events[CALLS_IN_FLIGHT] = {0};
    cl_command_queue queues[] = {w->all->shared[0], w->all->shared[1], w->device.queue};
    for (size_t i = 0; i < CALLS_IN_FLIGHT; i++)
        tests[i] = open_case(w);
    for (size_t i = 0; i < CALLS_IN_FLIGHT; i++) {
        cl_command_queue queue = queues[tb_random_below(&w->random, TB_COUNT(queues))];
        if (tb_routine_call(&tests[i], queue, 0, NULL, &events[i]))
            report(w, &tests[i], clblas_last_error());
    }
    for (size_t i = 0; i < CALLS_IN_FLIGHT; i++) {
        if (events[i] && (clWaitForEvents(1, &events[i]) || tb_routine_check(&tests[i])))
            report(w, &tests[i], "the result is wrong");
        if (events[i])
            clReleaseEvent(events[i]);
        tb_routine_close(&tests[i]);
    }
    w->all->calls += CALLS_IN_FLIGHT;
}

static bool goes_on(const soak *all, size_t turn)
{
    if (all->now == EACH_SHAPE)
        return all->next_to_warm < all->shapes * tb_routine_count;
    return all->now == RELEASING ? turn < TEST_TURNS : tb_now() < all->deadline;
}

static void *work(void *context)
{
    worker *w = context;
    for (size_t turn = 0; goes_on(w->all, turn); turn++) {
        take_turn(w);
        if (w->index == 0 && turn % 16 == 0)
            clblas_set_option("TUNEBLAS_SCRATCH_LIMIT", NULL);
        if (w->index == 0 && turn == 1 && w->all->now == RELEASING)
            clblas_release_context(w->device.context);
    }
    return NULL;
}

static void run_round(worker workers[THREADS], phase kind)
{
    pthread_t threads[THREADS];
    workers->all->now = kind;
    workers->all->next_to_warm = 0;
    for (size_t i = 0; i < THREADS; i++)
        assert_int_equal(pthread_create(&threads[i], NULL, work, &workers[i]), 0);
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
}

typedef struct {
    double heap_mb, resident_mb;
} memory_use;

/* Of the whole process: the library, the driver and this test. */
static memory_use measure_memory(void)
{
    malloc_trim(0);
    struct mallinfo2 heap = mallinfo2();
    char line[256] = "";
    FILE *file = fopen("/proc/self/statm", "r");
    assert_true(file && fgets(line, sizeof line, file));
    fclose(file);
    double pages = strtod(strchr(line, ' '), NULL);
    return (memory_use){(double)(heap.uordblks + heap.hblkhd) / 1e6,
                        pages * (double)sysconf(_SC_PAGESIZE) / 1e6};
}

static double growth_over_rounds(soak *all, worker workers[THREADS], uint64_t seconds, double *resident_mb)
{
    memory_use settled = {0}, now = {0};
    run_round(workers, EACH_SHAPE); /* so that every program is in memory again */
    double start = tb_now();
    for (int round = 1; round <= ROUNDS; round++) {
        all->deadline = start + (double)seconds * round / ROUNDS;
        run_round(workers, STEADY);
        now = measure_memory();
        settled = round <= 3 ? now : settled;
        print_message("%5.0f s: %9zu calls, %zu wrong, heap %7.1f MB, resident %7.1f MB\n", tb_now() - start,
                      all->calls, all->wrong, now.heap_mb, now.resident_mb);
    }
    *resident_mb = now.resident_mb - settled.resident_mb;
    return now.heap_mb - settled.heap_mb;
}

static void test_threads_and_routines_mixed(void **state)
{
    const tb_test_device *device = *state;
    uint64_t seconds = tb_test_setting("SOAK_SECONDS", 0),
             shapes = tb_test_setting("SOAK_SHAPES", SOAK_SHAPES);
    soak all = {device, .shapes = seconds && shapes ? shapes : 1};
    all.shared[0] = tb_test_queue(device, 0);
    all.shared[1] = tb_test_queue(device, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
    if (!all.shared[1])
        all.shared[1] = tb_test_queue(device, 0);
    worker workers[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        workers[i] = (worker){&all, i, {tb_test_setting("TEST_SEED", 1) * THREADS + i}, *device};
        workers[i].device.queue = tb_test_queue(device, 0);
    }

    double start = tb_now(), heap_mb = 0, resident_mb = 0;
    run_round(workers, EACH_SHAPE);
    print_message("%s: every shape once, with its builds, took %.0f s\n", device->target.device.name,
                  tb_now() - start);
    run_round(workers, RELEASING);
    if (seconds)
        heap_mb = growth_over_rounds(&all, workers, seconds, &resident_mb);

    for (size_t i = 0; i < THREADS; i++)
        clReleaseCommandQueue(workers[i].device.queue);
    clReleaseCommandQueue(all.shared[0]);
    clReleaseCommandQueue(all.shared[1]);
    assert_int_equal(all.wrong, 0);
    if (heap_mb > most_heap_growth_mb || resident_mb > most_resident_growth_mb)
        fail_msg("the heap grew by %.1f MB, and resident memory by %.1f MB", heap_mb, resident_mb);
}

int main(void)
{
    openblas_set_num_threads(1);
    /* Left to itself, malloc comes to keep tens of free megabytes for each thread. */
    mallopt(M_TRIM_THRESHOLD, 1 << 20);
    mallopt(M_MMAP_THRESHOLD, 4 << 20);
    const struct CMUnitTest tests[] = {cmocka_unit_test(test_threads_and_routines_mixed)};
    return cmocka_run_group_tests(tests, tb_test_device_setup, tb_test_device_teardown);
}
