/* A simulated clock, device and workers. They stand in front of the commands' own, so that a whole run of the
 * tuner takes no device and little time, and always goes the same way. */
#ifndef TB_SIMULATION_H
#define TB_SIMULATION_H

#include "core/family.h"

typedef struct {
    tb_device device;
    double build_seconds;
    /* Without a config, the least time that the problem can take. */
    double (*call_ms)(const tb_problem *problem, const tb_config *config);

    /* What has happened. */
    double now;
    double building; /* the builders' seconds, in all */
    size_t set_ups;  /* of operands */
} tb_simulation;

extern tb_simulation simulation;

#endif
