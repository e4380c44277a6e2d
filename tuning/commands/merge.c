/* Merges two sets of results, and times their conflicts on this machine's devices. */
#include "tuning/merge/merge.h"
#include "base/text.h"
#include "tuning/cli/inputs.h"
#include "tuning/commands/commands.h"
#include "tuning/trial/interleaved.h"

#include <math.h>
#include <string.h>

typedef struct {
    tb_target targets[TB_MAX_TARGETS];
    size_t target_count;
    bool has_listed;
    const tb_target *target; /* the one that find_device() gave last */
    tb_worker_pool *workers;
    char fatal_error[TB_FAILURE_BYTES];
} local_devices;

static void close_workers(local_devices *local)
{
    if (local->workers)
        tb_worker_pool_close(local->workers);
    local->workers = NULL;
}

/* Files without conflicts merge on a machine that has no OpenCL at all. */
static const tb_device *find_device(const tb_device *device, void *context)
{
    local_devices *local = context;
    if (!local->has_listed && tb_targets_list(local->targets, &local->target_count))
        local->target_count = 0;
    local->has_listed = true;
    for (const tb_target *t = local->targets; t < local->targets + local->target_count; t++)
        if (tb_device_same(&t->device, device)) {
            if (t != local->target)
                close_workers(local);
            local->target = t;
            return &t->device;
        }
    return NULL;
}

static double measure(const tb_problem *problem, const tb_config *config, void *context)
{
    local_devices *local = context;
    if (!local->workers)
        local->workers = tb_worker_pool_open(local->target, 1);
    double ms = tb_time_once(local->workers, &local->target->device, problem, config);
    if (isinf(ms))
        tb_print(stdout, "  %s: %.200s\n", config->family->name, clblas_last_error());
    if (tb_worker_pool_fatal_error(local->workers))
        snprintf(local->fatal_error, sizeof local->fatal_error, "%s",
                 tb_worker_pool_fatal_error(local->workers));
    return ms;
}

static clblas_status read_side(tb_results *side, char *path)
{
    clblas_status status = tb_inputs_read(side, &path, 1);
    if (!status && side->is_newer)
        return tb_fail(CLBLAS_BAD_FILE, "%s: tuneblas_format: newer than this version's %d", path,
                       TB_RESULTS_FORMAT);
    return status;
}

static clblas_status merge(const tb_results sides[2], local_devices *local, int preferred, const char *output)
{
    const tb_merge_timer timer = {find_device, measure, local, preferred, stdout};
    tb_results merged = {0};
    tb_merge_counts counts;
    clblas_status status = tb_merge(sides, &timer, &merged, &counts);
    close_workers(local);
    if (!status && local->fatal_error[0])
        status = tb_fail(CLBLAS_NO_KERNEL, "the device cannot time the conflicts, so nothing was written: %s",
                         local->fatal_error);
    if (!status && counts.unresolved)
        status =
            tb_fail(CLBLAS_BAD_FILE,
                    "nothing was written, because %zu conflict%s on an absent device: merge where it is, "
                    "or give --prefer first or --prefer second",
                    counts.unresolved, counts.unresolved == 1 ? " is" : "s are");
    if (!status)
        status = tb_results_write(&merged, output);
    if (!status)
        tb_print(stdout,
                 "Wrote %s: %zu entr%s; of those in both sets, %zu agreed, %zu timed, %zu preferred\n",
                 output, counts.entries, counts.entries == 1 ? "y" : "ies", counts.agreed, counts.timed,
                 counts.preferred);
    tb_results_close(&merged);
    return status;
}

/* By its word, its letter or its path. */
static int find_side(const tb_cli *cli, const char *name, char *const paths[2])
{
    static const char *const words[2][2] = {{"first", "a"}, {"second", "b"}};
    for (int side = 0; side < 2; side++)
        if (tb_same_word(name, words[side][0]) || tb_same_word(name, words[side][1]) ||
            !strcmp(name, paths[side]))
            return side;
    tb_cli_usage_error(cli, "--prefer is \"%s\", but must be first or second", name);
}

int tb_command_merge(int argc, char **argv)
{
    static local_devices local;
    const char *output = NULL, *prefer = NULL;
    tb_cli cli = {
        .name = "tuneblas merge",
        .operands = "FIRST.json SECOND.json",
        .summary = "Combines two result files or folders. Where they name different configs for a problem, "
                   "the two\nare timed on its device; a tie keeps the first.",
        .example = "tuneblas merge mine.json yours.json --output both.json",
        .may_replace_operands = true};
    tb_cli_output(&cli, "output", "FILE", &output, "where the merged results go; it may be one of the two");
    tb_cli_text(&cli, "prefer", "SIDE", &prefer,
                "first or second: which wins on a device that this machine lacks");
    tb_cli_target(&cli, local.targets);
    int first = tb_cli_parse(&cli, argc, argv);
    if (argc - first != 2)
        tb_cli_usage_error(&cli, "name two result files or folders, not %d", argc - first);
    if (!output)
        tb_cli_usage_error(&cli, "--output is missing");
    int preferred = prefer ? find_side(&cli, prefer, argv + first) : -1;

    tb_results sides[2] = {0};
    clblas_status status = CLBLAS_SUCCESS;
    if (tb_cli_given(&cli, "platform") || tb_cli_given(&cli, "device")) {
        status = tb_target_find(local.targets);
        local.target_count = 1;
        local.has_listed = true;
    }
    for (int side = 0; side < 2 && !status; side++)
        status = read_side(&sides[side], argv[first + side]);
    if (!status)
        status = merge(sides, &local, preferred, output);
    tb_results_close(&sides[0]);
    tb_results_close(&sides[1]);
    return status ? tb_cli_failure(&cli) : TB_EXIT_OK;
}
