#include "runtime/held_events.h"

#include "base/array.h"
#include "platform/mutex.h"

#include <stdlib.h>
#include <string.h>

enum { FEW_EVENTS = 16 };

/* One list for all queues, because a command can outlive what the library keeps for its queue. */
static tb_mutex lock = TB_MUTEX_INITIALIZER;
static cl_event *events;
static size_t count, capacity, count_after_sweep;

static void sweep(void)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        cl_int state = CL_QUEUED;
        clGetEventInfo(events[i], CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof state, &state, NULL);
        if (state > CL_COMPLETE)
            events[kept++] = events[i];
        else
            clReleaseEvent(events[i]);
    }
    count = count_after_sweep = kept;
}

static bool make_room(void)
{
    if (count < capacity)
        return true;
    size_t larger = capacity ? 2 * capacity : FEW_EVENTS;
    cl_event *moved = (cl_event *)tb_reallocate((void *)events, larger, sizeof(cl_event));
    if (!moved)
        return false;
    events = moved;
    capacity = larger;
    return true;
}

void tb_event_hold(cl_event event)
{
    tb_mutex_lock(&lock);
    /* A long list is swept only when it has doubled, which keeps the cost of a launch constant. */
    if (count < FEW_EVENTS || count >= 2 * count_after_sweep)
        sweep();
    if (make_room() && clRetainEvent(event) == CL_SUCCESS)
        events[count++] = event;
    tb_mutex_unlock(&lock);
}

void tb_held_events_release(void)
{
    tb_mutex_lock(&lock);
    sweep();
    if (count == 0) {
        free((void *)events);
        events = NULL;
        capacity = 0;
    }
    tb_mutex_unlock(&lock);
}
