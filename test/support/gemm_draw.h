/* Random GEMM calls and configs, for property tests. */
#ifndef TB_GEMM_DRAW_H
#define TB_GEMM_DRAW_H

#include "base/random.h"
#include "ops/gemm/gemm.h"
#include "test/support/gemm_case.h"

enum { TB_MOST_LISTED = 8 };

typedef enum {
    TB_SHAPE_TILES,   /* a few tiles each way */
    TB_SHAPE_TINY,    /* less than one tile */
    TB_SHAPE_DEEP,    /* few tiles and a long k */
    TB_SHAPE_SKINNY,  /* m or n of at most 16 */
    TB_SHAPE_CROWDED, /* more tiles than a large GPU runs at once */
    TB_SHAPE_COUNT
} tb_shape_kind;

/* The descriptor points to the other members, so do not copy this struct. */
typedef struct {
    clblas_gemm_desc desc;
    tb_data data;
    size_t offsets[3][TB_MOST_LISTED];
    double alphas[2 * TB_MOST_LISTED], betas[2 * TB_MOST_LISTED];
} tb_drawn_gemm;

/* Draws every field that a program is specialised on. Half of all variants are fully aligned. */
void tb_draw_variant(tb_random *random, tb_problem *variant);

/* The same with 8-bit inputs, blocks, or two floating-point types. */
void tb_draw_mixed_variant(tb_random *random, tb_problem *variant);

/* A call, in either layout, whose problem has the variant's fields and no size much above `largest`.
 * False if none turned up. */
bool tb_draw_gemm(tb_random *random, const tb_problem *variant, tb_shape_kind kind, size_t largest,
                  tb_drawn_gemm *drawn, tb_problem *problem);

/* Draws config->family's parameters uniformly until the config is legal; with `plan_only`, just those that
 * need no other program. False if none turned up. */
bool tb_draw_config(tb_random *random, const tb_device *device, const tb_problem *problem, bool plan_only,
                    tb_config *config);

/* Enqueues a case with this config, whatever selection would choose. */
clblas_status tb_run_config(const tb_gemm_case *test, const tb_config *config);

/* The problem of a valid descriptor that has something to compute. */
tb_problem tb_problem_of(const clblas_gemm_desc *desc);

/* Runs a case with the default config of each family that serves it, and fails unless all are right. */
void tb_assert_every_family(tb_gemm_case *test);

#endif
