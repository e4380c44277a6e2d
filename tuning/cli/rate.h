/* A problem's speed: GFLOPS, or GB/s for an operation that only moves data. */
#ifndef TB_RATE_H
#define TB_RATE_H

#include "core/problem.h"
#include "runtime/device.h"

enum { TB_RATE_BYTES = 32 };

double tb_rate(const tb_problem *problem, double ms);
const char *tb_rate_unit(const tb_problem *problem);

/* "49.1 GFLOPS". Returns `text`. */
const char *tb_rate_text(const tb_problem *problem, double ms, char text[TB_RATE_BYTES]);

static inline bool tb_has_tensor_cores_for(const tb_device *device, const tb_problem *problem)
{
    return device->ptx_arch >= 80 && tb_type_is_widened(tb_problem_type(problem));
}

/* Whether memory sets the problem's speed on this kind of device, as for a matrix times a few vectors. */
bool tb_is_memory_bound(const tb_device *device, const tb_problem *problem);

/* Like the three above, but in GB/s for every problem that is bound by memory. */
double tb_speed(const tb_device *device, const tb_problem *problem, double ms);
const char *tb_speed_unit(const tb_device *device, const tb_problem *problem);
const char *tb_speed_text(const tb_device *device, const tb_problem *problem, double ms,
                          char text[TB_RATE_BYTES]);

#endif
