#define _CRT_RAND_S
#include <stdlib.h>

#include "platform/unique.h"
#include "platform/windows/win32.h"

uint64_t tb_unique_number(void)
{
    unsigned high, low;
    if (rand_s(&high) == 0 && rand_s(&low) == 0)
        return (uint64_t)high << 32 | low;
    LARGE_INTEGER ticks;
    QueryPerformanceCounter(&ticks);
    return (uint64_t)GetCurrentProcessId() << 40 ^ (uint64_t)ticks.QuadPart;
}
