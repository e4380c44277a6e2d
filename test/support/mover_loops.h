/* The movers' definitions as plain loops over host arrays. */
#ifndef TB_MOVER_LOOPS_H
#define TB_MOVER_LOOPS_H

#include "test/support/mover_case.h"

/* The elements that the call's tensors reach, from the start of their buffers. */
void tb_loops_measure(tb_mover_case *test);

/* Updates test->expected, which holds the output from before the call. */
void tb_loops_compute(tb_mover_case *test);

/* Whether the call only moves bits. */
bool tb_loops_only_move(const tb_mover_call *call);

#endif
