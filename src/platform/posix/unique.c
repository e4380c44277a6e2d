#include "platform/unique.h"

#include <sys/random.h>
#include <time.h>
#include <unistd.h>

uint64_t tb_unique_number(void)
{
    uint64_t number;
    if (getentropy(&number, sizeof number) == 0)
        return number;
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return ((uint64_t)getpid() << 40) ^ ((uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec);
}
