#include "platform/scheduler.h"

#include "platform/windows/win32.h"

void tb_yield_core(void)
{
    SwitchToThread();
}
