/* A model reads each layer's weights once in a pass, so they never lie in the cache. Repeated calls on one
 * buffer would find them there. Timed calls therefore take turns on copies that together outgrow the cache.
 */
#ifndef TB_ROTATION_H
#define TB_ROTATION_H

#include "verify/test_case.h"

enum { TB_MOST_COPIES = 256 };

/* Starts zeroed, and then rotates nothing. */
typedef struct {
    const tb_test_case *test;
    size_t operand;     /* the weights */
    size_t count, next; /* of the copies */
    cl_mem copies[TB_MOST_COPIES];
} tb_rotation;

/* Whether the operation has marked one of the operands as weights. */
bool tb_test_has_weights(const tb_test_case *test);

/* Copies the weights of a loaded test case, or else the input with the most elements. Close it after an error
 * too, and before the test case. */
clblas_status tb_rotation_open(tb_rotation *rotation, const tb_test_case *test, tb_queue_state *queue_state);
void tb_rotation_close(tb_rotation *rotation);

/* Puts the next copy in the test case's descriptor, and returns its index. */
size_t tb_rotation_advance(tb_rotation *rotation);

#endif
