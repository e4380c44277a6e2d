/* Predicts which side is faster for a level-3 call, from the times of earlier calls. It is plain data, reads
 * no clock and takes no lock. */
#ifndef TUNEBLAS_CBLAS_COSTS_H
#define TUNEBLAS_CBLAS_COSTS_H

#include "bindings/cblas/call.h"

enum { OFFLOAD_TYPES = 4, OFFLOAD_COST_ENTRIES = 2048 };

typedef struct {
    uint64_t function_key; /* the function and the host's library */
    uint64_t shape_key;    /* those, the options, and the three leading bits of each size */
    size_t type;           /* 0 to 3 for S, D, C and Z */
    double flops, bytes;
} offload_work;

/* The two latest times on each side, for a shape key; 0 where there is none. An entry for a function key has
 * only host[0], which is the host's best. */
typedef struct {
    uint64_t key;
    float host[2];   /* seconds for each flop */
    float device[2]; /* as a multiple of what the device's rates predict */
} offload_times;

/* What outlasts the process. */
typedef struct {
    uint64_t device_key;
    double start_seconds, latency, bytes_per_second, flops_per_second[OFFLOAD_TYPES]; /* 0 until measured */
    offload_times times[OFFLOAD_COST_ENTRIES];
} offload_profile;

typedef struct {
    offload_profile profile;
    int cores;
    bool is_started, is_worth_saving;
    /* One for each entry of profile.times. */
    struct offload_history {
        bool has_kernels; /* this process has run the shape on the device */
        double
            missed_seconds; /* of a function: what the device would have saved, less what set-up has cost */
        double seconds_since_switch;
        unsigned calls_since_switch, early_tries;
    } histories[OFFLOAD_COST_ENTRIES];
} offload_costs;

offload_work offload_work_of(const offload_call *call, uint64_t host_library);

/* OFFLOAD_ON_DEVICE, or the reason to use the host. */
offload_outcome offload_costs_choose(offload_costs *costs, const offload_work *work);

/* Learns from a call that had this outcome. On the device, the seconds include any set-up. */
void offload_costs_record(offload_costs *costs, const offload_work *work, offload_outcome outcome,
                          double seconds);

/* After a call on the host has been recorded: how many like it can follow it there without being timed. They
 * are counted as made. */
unsigned offload_costs_allow_unchecked(offload_costs *costs, const offload_work *work,
                                       offload_outcome outcome);

/* Notes that the device has started. Times of another device are dropped. */
void offload_costs_start(offload_costs *costs, uint64_t device_key, double seconds);

#endif
