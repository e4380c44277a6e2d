/* The tuned library's speed beside a copy's bandwidth, and beside CLBlast's if that is installed. The races
 * run in a child process, which reads the new results as any program will, and can be given up on time. */
#ifndef TB_DEVICE_PEERS_H
#define TB_DEVICE_PEERS_H

#include "core/spread.h"
#include "tuning/cli/target.h"

enum { TB_PEER_RACES = 2, TB_PEER_LINE_BYTES = 768 };

typedef struct {
    const tb_target *target;
    clblas_type type;
    tb_shape_limits limits;
    const char *results; /* a file to use besides the store, or NULL */
} tb_peer_request;

typedef struct {
    char line[TB_PEER_LINE_BYTES]; /* the outcome, as a sentence */
} tb_peer_time;

typedef struct {
    tb_peer_time times[TB_PEER_RACES];
    size_t count;
    bool is_cut_short;
} tb_peer_times;

/* `deadline` is on the clock. */
void tb_race_peers(const tb_peer_request *request, double deadline, tb_peer_times *times);

/* For main(). If the arguments are those of that child process, it does not return. */
void tb_peers_serve_if_asked(int argc, char **argv);

#endif
