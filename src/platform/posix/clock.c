#include "platform/clock.h"

#include <stdio.h>
#include <time.h>

double tb_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void tb_utc_now(char text[TB_UTC_BYTES])
{
    struct timespec now;
    struct tm parts;
    clock_gettime(CLOCK_REALTIME, &now);
    gmtime_r(&now.tv_sec, &parts);
    size_t length = strftime(text, TB_UTC_BYTES, "%Y-%m-%dT%H:%M:%S", &parts);
    snprintf(text + length, TB_UTC_BYTES - length, ".%03dZ", (int)(now.tv_nsec / 1000000));
}
