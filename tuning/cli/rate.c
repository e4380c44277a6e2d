#include "tuning/cli/rate.h"

#include <stdio.h>

double tb_rate(const tb_problem *problem, double ms)
{
    double flops = problem->op->flops(problem);
    return (flops ? flops : problem->op->bytes(problem)) / ms / 1e6;
}

const char *tb_rate_unit(const tb_problem *problem)
{
    return problem->op->flops(problem) ? "GFLOPS" : "GB/s";
}

static const char *text_of(double rate, const char *unit, char text[TB_RATE_BYTES])
{
    snprintf(text, TB_RATE_BYTES, "%.*f %s", rate < 1 ? 4 : 1, rate, unit);
    return text;
}

const char *tb_rate_text(const tb_problem *problem, double ms, char text[TB_RATE_BYTES])
{
    return text_of(tb_rate(problem, ms), tb_rate_unit(problem), text);
}

bool tb_is_memory_bound(const tb_device *device, const tb_problem *problem)
{
    /* The operations for each byte that such a device does in the time of a load. Small operands come from a
     * cache, which is faster. */
    double bytes = problem->op->bytes(problem), cached = 1 << 20;
    double balance = bytes < cached                             ? 2
                     : tb_device_is_cpu(device)                 ? 5
                     : tb_has_tensor_cores_for(device, problem) ? 100
                                                                : 10;
    return problem->op->flops(problem) < balance * bytes;
}

double tb_speed(const tb_device *device, const tb_problem *problem, double ms)
{
    return tb_is_memory_bound(device, problem) ? problem->op->bytes(problem) / ms / 1e6
                                               : tb_rate(problem, ms);
}

const char *tb_speed_unit(const tb_device *device, const tb_problem *problem)
{
    return tb_is_memory_bound(device, problem) ? "GB/s" : tb_rate_unit(problem);
}

const char *tb_speed_text(const tb_device *device, const tb_problem *problem, double ms,
                          char text[TB_RATE_BYTES])
{
    return text_of(tb_speed(device, problem, ms), tb_speed_unit(device, problem), text);
}
