/* Before a program first computes for a caller, it is run on small test cases, on a queue and buffers of the
 * library's own. */
#ifndef TB_SELF_CHECK_H
#define TB_SELF_CHECK_H

#include "verify/test_case.h"

enum { TB_MOST_SAMPLES = 8 };

/* What a program was built for. */
struct tb_self_check {
    const tb_device *device;
    const tb_config *config;
    const tb_problem *problem; /* the caller's */
};

/* A small problem that needs the same program, and the plan to run it with. */
struct tb_sample {
    const char *name; /* what it tests, for messages */
    tb_problem problem;
    tb_test_options options;
    tb_plan plan;
};

/* Whether the config is legal for the problem and needs the very program that is being checked. */
bool tb_self_check_fits(const tb_self_check *check, const tb_config *config, const tb_problem *problem);

/* A tiny padded problem and a ragged plain one. */
size_t tb_shrunken_samples(const tb_self_check *check, tb_sample *samples);

/* The operation's own samples, or else the shrunken ones. Needs no device. */
size_t tb_self_check_samples(const tb_self_check *check, tb_sample samples[TB_MOST_SAMPLES]);

/* The config's program, from memory, the disk cache or the compiler, once it has passed its self-check. Where
 * the fault is the program's own, it is dropped. */
clblas_status tb_checked_program(tb_context_state *context_state, const tb_config *config,
                                 const tb_problem *problem, tb_program **program);

#endif
