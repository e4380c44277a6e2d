/* What trmm_rows.cl and trsm_rows.cl share. Both are plain OpenCL C 1.2, and src/ops/triangular/rows.c has
 * their parameters.
 *
 * A work-group takes all of a triangle and VECTORS vectors, which it keeps in local memory as a panel. Each
 * work-item owns ROWS adjacent rows, and holds their sums for all of the vectors. The columns of M are taken
 * in steps:
 *
 *     | \             |      | x x x x |
 *     | . .\          |      | x x x x |      In this step the owners of the rows # load them into registers,
 *     | . . # #\      |      | X X X X |      and multiply them by the rows X of the panel.
 *     | . . # # . .\  |      | x x x x |
 *
 * Adjacent work-items always read adjacent elements of A. If those lie along M's rows, they pass through
 * local memory on the way to their owners. */
#ifndef TB_CL_TRIANGULAR_ROWS_H
#define TB_CL_TRIANGULAR_ROWS_H

#include "common/macros.h"

#if !DIVIDES(16, GROUP_SIZE)
#error "GROUP_SIZE must be a multiple of 16"
#elif STEP != 4 && STEP != 8 && STEP != 16
#error "STEP must be 4, 8 or 16"
#elif !DIVIDES(ROWS, STEP)
#error "ROWS must divide STEP"
#elif !IS_POWER_OF_TWO(VECTORS) || VECTORS > GROUP_SIZE
#error "VECTORS must be a power of two, and at most GROUP_SIZE"
#endif

#include "triangular/common.h"

#define ORDER (GROUP_SIZE * ROWS)

/* Short steps leave the registers to load each one a whole step ahead. Staging does so without them. */
#define LOADS_AHEAD (K_MAJOR || STEP <= 8)

/* The padding spreads the panel's rows over the banks, and keeps them aligned for vector loads. */
#define PANEL_VECTOR MIN(VECTORS, MAX_VECTOR_BYTES / ACC_BYTES)
#define PANEL_PITCH (VECTORS + PANEL_VECTOR)
#define STAGING_ELEMENTS (K_MAJOR ? ORDER * (STEP + 1) : 1)
#define ALIGNED __attribute__((aligned(MAX_VECTOR_BYTES)))

typedef acc_t row_sums[ROWS][VECTORS];
typedef element_t step_elements[ROWS * STEP];

INLINE int first_own_row(void)
{
    return (int)get_local_id(0) * ROWS;
}

/* A work-item's elements of the panel, numbered so that adjacent work-items have adjacent ones in B. */
INLINE int2 panel_element(const int e)
{
    const uint item = get_local_id(0);
    if (SIDE && GROUP_SIZE % VECTORS == 0)
        return (int2)(item / VECTORS + e * (GROUP_SIZE / VECTORS), item % VECTORS);
    return (int2)(item + e % ROWS * GROUP_SIZE, e / ROWS);
}

INLINE bool is_in_b(const problem_part *p, int2 at)
{
    return at.x < p->order && at.y < (int)p->vectors;
}

/* Beyond B the panel is 0. */
INLINE void load_panel(const problem_part *p, acc_t factor, local acc_t *panel)
{
    element_t loaded[ROWS * VECTORS];
    FOR_UNROLLED (int e = 0; e < ROWS * VECTORS; e++) {
        const int2 at = panel_element(e);
        loaded[e] = is_in_b(p, at) ? *b_at(p, at.x, at.y) : (element_t)0;
    }
    FOR_UNROLLED (int e = 0; e < ROWS * VECTORS; e++)
        panel[panel_element(e).x * PANEL_PITCH + panel_element(e).y] = scale(factor, widen(loaded[e]));
}

INLINE void read_panel_row(local const acc_t *panel, int row, acc_t values[VECTORS])
{
    FOR_UNROLLED (int j = 0; j < VECTORS; j += PANEL_VECTOR)
        LOAD_VECTOR(local, acc_t, panel + row * PANEL_PITCH + j, PANEL_VECTOR, values + j);
}

INLINE void write_own_rows(row_sums sums, local acc_t *panel)
{
    FOR_UNROLLED (int r = 0; r < ROWS; r++)
        FOR_UNROLLED (int j = 0; j < VECTORS; j += PANEL_VECTOR)
            STORE_VECTOR(local, acc_t, sums[r] + j, PANEL_VECTOR,
                         panel + (first_own_row() + r) * PANEL_PITCH + j);
}

/* The row and the column within a step of a work-item's load number e. */
INLINE int2 loaded_element(const int e)
{
    const uint item = get_local_id(0);
    return K_MAJOR ? (int2)(item / STEP + e * (GROUP_SIZE / STEP), item % STEP)
                   : (int2)(first_own_row() + e % ROWS, e / ROWS);
}

/* NVIDIA's compiler would otherwise keep each line's address in registers of its own, from step to step. */
INLINE global const element_t *next_line(global const element_t *from, long step)
{
#if PTX_ARCH
    ulong address = (ulong)(from + step);
    __asm__("" : "+l"(address));
    return (global const element_t *)address;
#else
    return from + step;
#endif
}

/* Starts the loads for the step from column `first` on: of the rows below the step's diagonal block, and with
 * `takes_block` of that block's strict triangle too. The other registers are left as they are. */
INLINE void load_step(const problem_part *p, int first, const bool takes_block, step_elements loaded)
{
    const int2 start = loaded_element(0);
    const int first_row = takes_block ? first : first + STEP;
    if (!K_MAJOR && (start.x < first_row || start.x >= p->order))
        return;
    global const element_t *from = p->m + m_place(p, start.x, first + start.y);
    const long line_step = p->a_step * (K_MAJOR ? GROUP_SIZE / STEP : 1);
    FOR_UNROLLED (int e = 0; e < ROWS * STEP; e++) {
        const int2 at = loaded_element(e);
        if (at.x < p->order && (takes_block ? at.x > first + at.y : !K_MAJOR || at.x >= first_row))
            loaded[e] = from[K_MAJOR ? 0 : e % ROWS * p->direction];
        if (K_MAJOR || e % ROWS == ROWS - 1)
            from = next_line(from, line_step);
    }
}

/* The rows of one owner lie GROUP_SIZE apart in the staging buffer, so that owners read different banks. */
INLINE int staging_place(uint row, int k)
{
    return (row % ROWS * GROUP_SIZE + row / ROWS) * (STEP + 1) + k;
}

/* A barrier must follow, and must also separate this from the last multiply_step(). */
INLINE void stage_step(const step_elements loaded, int first_row, local element_t *staging)
{
    FOR_UNROLLED (int e = 0; e < (K_MAJOR ? ROWS * STEP : 0); e++)
        if (loaded_element(e).x >= first_row)
            staging[staging_place(loaded_element(e).x, loaded_element(e).y)] = loaded[e];
}

INLINE void copy_step(const step_elements from, step_elements to)
{
    FOR_UNROLLED (int e = 0; e < ROWS * STEP; e++)
        to[e] = from[e];
}

/* sums += sign M(own rows, the step's columns) panel(the step's rows). In the diagonal block, products with
 * the zero triangle are left out, so that an infinity in the panel does not make them NaN. */
INLINE void multiply_step(const step_elements loaded, local const element_t *staging,
                          local const acc_t *panel, int first, const int sign, const bool is_diagonal,
                          row_sums sums)
{
    FOR_UNROLLED (int k = 0; k < STEP; k++) {
        acc_t x[VECTORS];
        read_panel_row(panel, first + k, x);
        FOR_UNROLLED (int r = 0; r < ROWS; r++) {
            const acc_t m =
                widen_m(K_MAJOR ? staging[staging_place(first_own_row() + r, k)] : loaded[k * ROWS + r]);
            if (!is_diagonal || first + k < first_own_row() + r)
                FOR_UNROLLED (int j = 0; j < VECTORS; j++)
                    sums[r][j] = multiply_add(sign < 0 ? -m : m, x[j], sums[r][j]);
        }
    }
}

#endif
