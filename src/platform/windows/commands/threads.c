#include "platform/commands/threads.h"

#include "base/bits.h"
#include "platform/windows/win32.h"

#include <math.h>

typedef struct {
    void *(*work)(void *item);
    void *item;
} thread_call;

/* The mask is empty if the process spans several groups of 64 cores. */
size_t tb_core_count(void)
{
    DWORD_PTR ours = 0, all;
    GetProcessAffinityMask(GetCurrentProcess(), &ours, &all);
    return ours ? (size_t)tb_bit_count(ours) : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}

static DWORD WINAPI run(void *argument)
{
    const thread_call *call = argument;
    call->work(call->item);
    return 0;
}

void tb_run_in_threads(void *(*work)(void *item), void *items, size_t count, size_t item_bytes)
{
    if (!count)
        return;
    thread_call call = {work, items};
    HANDLE thread = CreateThread(NULL, 0, run, &call, 0, NULL);
    tb_run_in_threads(work, (char *)items + item_bytes, count - 1, item_bytes);
    if (thread)
        WaitForSingleObject(thread, INFINITE);
    else
        work(items);
    tb_handle_close(thread);
}

void tb_sleep(double seconds)
{
    Sleep((DWORD)ceil(1e3 * seconds));
}
