#include "platform/scheduler.h"

#include <sched.h>

void tb_yield_core(void)
{
    sched_yield();
}
