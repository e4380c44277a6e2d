/* One tuner's part of a shape list that several share. */
#ifndef TB_SHARD_H
#define TB_SHARD_H

#include "tuning/cli/target.h"

typedef struct {
    uint64_t index, count;
    bool is_automatic;
    uint64_t local_rank; /* if automatic: its number among the tasks on its host */
} tb_shard;

/* "I/N", "auto" for a launcher's environment, or NULL for the only shard. */
clblas_status tb_shard_parse(const char *text, tb_shard *shard);

/* Whether the shard has the problem of this rank, counted from the heaviest. */
bool tb_shard_owns(const tb_shard *shard, size_t rank);

/* tb_target_find(), except that automatic shards on one host take turns among the devices. */
clblas_status tb_shard_find_target(const tb_shard *shard, tb_target *target);

/* "r.json" becomes "r.shard-0-of-4.json". The result is malloc'd. */
char *tb_shard_file_name(const tb_shard *shard, const char *path);

#endif
