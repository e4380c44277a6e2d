/* Inlining, loop unrolling and compile-time arithmetic. */
#ifndef TB_CL_COMMON_MACROS_H
#define TB_CL_COMMON_MACROS_H

#include "common/launch.h"

#define INLINE static inline __attribute__((always_inline))

/* A pragma and its `for` are one macro, so that clang-format indents the loop like any other. Given a plain
 * `unroll`, clang would unroll a loop partly before inlining has made its trip count a constant. */
// clang-format off
#define PRAGMA(text) _Pragma(#text)
#if defined __clang__ && !PTX_ARCH
#define FOR_UNROLLED PRAGMA(clang loop unroll(full)) for
#else
#define FOR_UNROLLED PRAGMA(unroll) for
#endif
#define FOR_UNROLLED_BY(count, loop) PRAGMA(unroll count) for (loop)
#define FOR_NO_UNROLL NO_UNROLL for
#define NO_UNROLL PRAGMA(unroll 1) /* on its own, for `while` and `do` loops */
// clang-format on

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define LOWEST_BIT(a) ((a) & -(a)) /* the largest power of two that divides a */

/* For the checks of parameters at the top of each kernel. */
#define IS_FLAG(a) ((a) == 0 || (a) == 1)
#define IS_POWER_OF_TWO(a) ((a) > 0 && (a) == LOWEST_BIT(a))
#define DIVIDES(a, b) ((a) > 0 && (b) > 0 && (b) % (a) == 0)

/* Joins two tokens after expanding them: PASTE(float, LANES) is float8. */
#define PASTE(a, b) PASTE_EXPANDED(a, b)
#define PASTE_EXPANDED(a, b) a##b

#endif
