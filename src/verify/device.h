/* A test case's buffers, filled and checked by kernels, so that a large problem costs one pass over each. */
#ifndef TB_VERIFY_DEVICE_H
#define TB_VERIFY_DEVICE_H

#include "verify/compare.h"

/* Makes the operands' buffers, unfilled, and puts them in the descriptor. */
clblas_status tb_test_allocate(tb_test_case *test, const tb_context_state *context_state);

/* Opens, computes and allocates a test case, and fills all of its buffers. Close it after an error too. */
clblas_status tb_test_load(tb_test_case *test, const tb_problem *problem, const tb_test_options *options,
                           tb_queue_state *queue_state);

/* Gives the outputs what they hold before a call. */
clblas_status tb_test_reset(const tb_test_case *test, tb_queue_state *queue_state);

/* Judges the outputs, and the memory around them, after one call. A wrong one gives TB_WRONG_RESULT. */
clblas_status tb_test_check(const tb_test_case *test, tb_queue_state *queue_state);

/* The errors among the first `most` elements of an output's buffer. */
clblas_status tb_test_read_errors(const tb_test_operand *output, cl_command_queue queue, uint64_t most,
                                  tb_errors *errors);

#endif
