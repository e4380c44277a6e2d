#include "platform/clock.h"

#include "platform/windows/win32.h"

double tb_now(void)
{
    LARGE_INTEGER ticks, each_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&each_second);
    return (double)ticks.QuadPart / (double)each_second.QuadPart;
}

void tb_utc_now(char text[TB_UTC_BYTES])
{
    SYSTEMTIME now;
    GetSystemTime(&now);
    snprintf(text, TB_UTC_BYTES, "%04d-%02d-%02dT%02d:%02d:%02d.%03dZ", now.wYear, now.wMonth % 100,
             now.wDay % 100, now.wHour % 100, now.wMinute % 100, now.wSecond % 100, now.wMilliseconds % 1000);
}
