/* Copies of a test case's whole buffers, guard zones included, in a peer's own memory. */
#ifndef TB_MIRROR_H
#define TB_MIRROR_H

#include "tuning/race/contender.h"
#include "tuning/timing/rotation.h"

/* Starts zeroed. */
typedef struct {
    const tb_peer_memory *memory;
    void *buffers[TB_MAX_BUFFERS];
    void *originals[TB_MAX_BUFFERS]; /* of the outputs that a call also reads */
    void *copies[TB_MOST_COPIES];    /* of the weights, one for each of a rotation's */
} tb_mirror;

/* Copies the buffers as they are now, and sets call->operands. Close it after an error too. */
clblas_status tb_mirror_open(tb_mirror *mirror, const tb_peer_memory *memory, tb_contender_call *call);
void tb_mirror_close(tb_mirror *mirror);

clblas_status tb_mirror_copy_weights(tb_mirror *mirror, const tb_rotation *rotation);

/* Makes the call read the copy with this index. */
void tb_mirror_rotate(const tb_mirror *mirror, const tb_rotation *rotation, size_t index,
                      tb_contender_call *call);

/* Gives the outputs that a call also reads their first contents again. */
clblas_status tb_mirror_restore(const tb_mirror *mirror, const tb_contender_call *call);

/* Copies the outputs back into the test case's buffers. */
clblas_status tb_mirror_return_outputs(const tb_mirror *mirror, const tb_contender_call *call);

#endif
