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

const char *tb_rate_text(const tb_problem *problem, double ms, char text[TB_RATE_BYTES])
{
    double rate = tb_rate(problem, ms);
    snprintf(text, TB_RATE_BYTES, "%.*f %s", rate < 1 ? 4 : 1, rate, tb_rate_unit(problem));
    return text;
}
