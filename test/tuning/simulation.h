/* A simulated clock, device and workers. They stand in front of the commands' own, so that a whole run of the
 * tuner takes no device and little time, and always goes the same way. */
#ifndef TB_SIMULATION_H
#define TB_SIMULATION_H

#include "core/family.h"

typedef struct {
    tb_device device;
    double build_seconds;
    /* Without a config, the least time that the problem can take. NAN is a wrong result. */
    double (*call_ms)(const tb_problem *problem, const tb_config *config);

    /* What has happened. */
    double now;
    double building; /* the builders' seconds, in all */
    size_t set_ups;  /* of operands */
} tb_simulation;

extern tb_simulation simulation;

/* Starts with an empty store, and without the built-in results. */
void simulation_start(tb_device device, double build_seconds,
                      double (*call_ms)(const tb_problem *, const tb_config *));
tb_device simulation_cpu(void);

/* The library reads a store again only if its name has changed, which a suffix such as "/" does. Without one,
 * this is a new store. */
void simulation_use_store(const char *suffix);

/* Hides stdout and stderr from the first call to the second, which gives what stdout got, malloc'd. */
void simulation_capture_output(void);
char *simulation_captured_output(void);

#endif
