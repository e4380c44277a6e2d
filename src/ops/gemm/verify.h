/* GEMM's part in verifying. */
#ifndef TB_GEMM_VERIFY_H
#define TB_GEMM_VERIFY_H

#include "ops/gemm/gemm.h"
#include "verify/self_check.h"

extern const tb_verifier tb_gemm_verifier;

/* A few small products that between them take every path through a program. */
size_t tb_gemm_samples(const tb_self_check *check, tb_sample *samples);

/* How the problems of an operation whose families are tiled as GEMM's are made small. */
typedef struct {
    tb_problem (*variant)(const tb_self_check *check);
    /* Gives each of `batch` products a few tiles, some of them ragged. Returns the number of tiles. */
    uint64_t (*set_sides)(tb_problem *problem, const unsigned tile[3], uint64_t batch);
    void (*set_depth)(tb_problem *problem, uint64_t step_depth, uint64_t steps);
} tb_sample_sizes;

/* The same samples for such an operation. */
size_t tb_tiled_samples(const tb_self_check *check, const tb_sample_sizes *sizes, tb_sample *samples);

#endif
