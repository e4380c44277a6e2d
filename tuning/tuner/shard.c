#include "tuning/tuner/shard.h"

#include "base/text.h"
#include "platform/environment.h"
#include "tuning/util/memory.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool read_variable(const char *name, uint64_t *value)
{
    const char *text = tb_environment_get(name);
    return text && tb_parse_integer(text, value);
}

/* Open MPI comes first: under mpirun in a Slurm job, Slurm's variables describe only mpirun's daemons.
 * A batch script has SLURM_PROCID and SLURM_NTASKS too, but only srun's tasks have the step's variables. */
static bool read_launcher(tb_shard *shard)
{
    static const char *const launchers[][3] = {
        {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_RANK"},
        {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_LOCALID"},
    };
    for (size_t i = 0; i < TB_COUNT(launchers); i++)
        if (read_variable(launchers[i][0], &shard->index) && read_variable(launchers[i][1], &shard->count)) {
            read_variable(launchers[i][2], &shard->local_rank);
            return true;
        }
    return false;
}

static bool read_numbers(const char *text, tb_shard *shard)
{
    char *copy = tb_format("%s", text), *count = copy;
    const char *index = tb_next_field(&count, "/");
    bool is_read = count && tb_parse_integer(index, &shard->index) && tb_parse_integer(count, &shard->count);
    free(copy);
    return is_read;
}

clblas_status tb_shard_parse(const char *text, tb_shard *shard)
{
    *shard = (tb_shard){.count = 1, .is_automatic = text && !strcmp(text, "auto")};
    if (shard->is_automatic && !read_launcher(shard))
        return tb_fail(CLBLAS_INVALID_ARGUMENT,
                       "--shard auto needs mpirun or srun: neither OMPI_COMM_WORLD_RANK and "
                       "OMPI_COMM_WORLD_SIZE nor SLURM_PROCID and SLURM_STEP_NUM_TASKS are set");
    if (text && !shard->is_automatic && !read_numbers(text, shard))
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "--shard is \"%s\", not I/N (such as 0/4) or auto", text);
    if (shard->index >= shard->count)
        return tb_fail(CLBLAS_INVALID_ARGUMENT,
                       "--shard is %" PRIu64 "/%" PRIu64 ", but I counts from 0 and must be below N",
                       shard->index, shard->count);
    return CLBLAS_SUCCESS;
}

/* Round-robin that reverses each round, so that no shard always gets the largest shape of a round. */
bool tb_shard_owns(const tb_shard *shard, size_t rank)
{
    uint64_t position = rank % shard->count;
    return shard->index == (rank / shard->count % 2 ? shard->count - 1 - position : position);
}

clblas_status tb_shard_find_target(const tb_shard *shard, tb_target *target)
{
    const char *named = tb_environment_get("CLBLAST_DEVICE");
    bool is_free = shard->is_automatic && target->device_index == TB_ANY_INDEX && !(named && *named);
    tb_target all[TB_MAX_TARGETS];
    size_t count = 0, peers = 0;
    clblas_status status = tb_target_find(target);
    if (!status && is_free)
        status = tb_targets_list(all, &count);
    for (size_t i = 0; i < count; i++)
        if (all[i].platform_index == target->platform_index &&
            tb_device_is_cpu(&all[i].device) == tb_device_is_cpu(&target->device))
            all[peers++] = all[i];
    if (peers)
        *target = all[shard->local_rank % peers];
    return status;
}

char *tb_shard_file_name(const tb_shard *shard, const char *path)
{
    size_t stem = strlen(path), suffix = strlen(".json");
    if (stem >= suffix && !strcmp(path + stem - suffix, ".json"))
        stem -= suffix;
    return tb_format("%.*s.shard-%" PRIu64 "-of-%" PRIu64 "%s", (int)stem, path, shard->index, shard->count,
                     path + stem);
}
