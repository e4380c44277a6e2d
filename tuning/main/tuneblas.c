/* The `tuneblas` command: finds the subcommand and runs it. */
#include "platform/commands/this_process.h"
#include "tuning/cli/cli.h"
#include "tuning/commands/commands.h"
#include "tuning/device/peers.h"
#include "tuning/trial/worker.h"

#include <string.h>

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
    const char *summary;
} commands[] = {
    {"tune", tb_command_tune, "tune this device, or the calls that a program has recorded"},
    {"devices", tb_command_devices, "list devices, what each supports, and its tuned entries"},
    {"explain", tb_command_explain, "print the config that a call gets, and why"},
    {"families", tb_command_families, "list the kernel families and their parameters"},
    {"merge", tb_command_merge, "combine two sets of results, timing the configs where they differ"},
    {"prepare", tb_command_prepare, "build and check kernels beforehand, so that no call waits for them"},
    {"profile", tb_command_profile, "verify and time one problem"},
    {"shapes", tb_command_shapes, "print a seeded list of shapes to train on"},
    {"candidates", tb_command_candidates, "print the most promising configs from several searches"},
    {"pool", tb_command_pool, "print a few configs that together suit all measured shapes"},
    {"train", tb_command_train, "fit the model that chooses configs for new shapes"},
    {"prune", tb_command_prune, "trade a little of a model's speed for fewer programs to build"},
    {"evaluate", tb_command_evaluate, "score a model on shapes that it has not seen"},
    {"report", tb_command_report, "draw result files as one HTML page"},
    {"replay", tb_command_replay, "run a search strategy on a fully measured space"},
    {"cache", tb_command_cache, "show or clear the cache of compiled kernels"},
    {"version", tb_command_version, "print the library's version"},
};

static void usage(FILE *stream)
{
    fputs("Usage: tuneblas COMMAND [FLAGS]\n\nCommands:\n", stream);
    for (size_t i = 0; i < TB_COUNT(commands); i++)
        fprintf(stream, "  %-11s %s\n", commands[i].name, commands[i].summary);
    fputs("\nEach has its own --help. To tune one problem, each operation has a command:\n ", stream);
    for (size_t i = 0; i < tb_op_count; i++)
        fprintf(stream, " tuner_%s", tb_ops[i]->kernel_family);
    fputs("\n\nExample:\n  tuneblas explain gemm -m 4096 -n 16 -k 4096\n", stream);
}

int main(int argc, char **argv)
{
    tb_program_start(&argc, &argv);
    tb_worker_serve_if_asked(argc, argv, NULL);
    tb_peers_serve_if_asked(argc, argv);
    const char *name = argc > 1 ? argv[1] + strspn(argv[1], "-") : "";
    if (!strcmp(name, "help") || !strcmp(name, "h")) {
        usage(stdout);
        return TB_EXIT_OK;
    }
    for (size_t i = 0; i < TB_COUNT(commands); i++)
        if (!strcmp(name, commands[i].name))
            return commands[i].run(argc - 1, argv + 1);
    if (argc > 1)
        tb_print(stderr, "tuneblas: unknown command \"%s\"\n\n", argv[1]);
    usage(stderr);
    return TB_EXIT_USAGE;
}
