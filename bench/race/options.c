#include "bench/race/options.h"

#include "base/array.h"
#include "platform/folders.h"
#include "tuning/cli/inputs.h"
#include "tuning/cli/operation.h"
#include "tuning/prepare/prepare.h"
#include "tuning/util/memory.h"

#include <stdlib.h>
#include <string.h>

enum { OVERHEAD_SIZE = 16, MOST_ROUNDS = 1000 };

#define PEER_NAMES "cublas, cublaslt, cudnn, openblas, onednn, clblast, copy, plain and fp16"

static tb_contender *const peers[] = {&tb_cublas,      &tb_cublaslt,       &tb_cudnn,
                                      &tb_openblas,    &tb_onednn,         &tb_clblast,
                                      &tb_device_copy, &tb_tuneblas_plain, &tb_own_fp16};

_Static_assert(2 + TB_COUNT(peers) <= TB_MAX_CONTENDERS, "TuneBLAS runs twice beside the peers");

static void choose_contenders(tb_bench_options *o, bool skips_clblast)
{
    tb_race_settings *race = &o->race;
    race->contenders[race->contender_count++] = &tb_tuneblas;
    race->contenders[race->contender_count++] = &tb_tuneblas_no_exact;
    if (o->measures_overhead) {
        race->contenders[race->contender_count++] = &tb_empty_kernel;
        return;
    }
    size_t known = 0, named = 1;
    for (size_t i = 0; i < TB_COUNT(peers); i++) {
        known += tb_list_has(o->peers, peers[i]->name);
        if (tb_list_has(o->peers, peers[i]->name) && !(skips_clblast && peers[i] == &tb_clblast))
            race->contenders[race->contender_count++] = peers[i];
    }
    for (const char *c = o->peers; c && *c; c++)
        named += *c == ',';
    if (o->peers && known != named)
        tb_cli_usage_error(&o->cli, "--peer %s: the peers are " PEER_NAMES, o->peers);
}

/* The first flag that was given for the problem, other than its precision, or NULL. */
static const char *given_problem_flag(const tb_cli *cli)
{
    for (const tb_flag *flag = cli->flags; flag < cli->flags + cli->flag_count; flag++)
        if (flag->given && (flag->field || flag->list || flag->kind == TB_FLAG_LAYOUT) &&
            flag->field != &cli->problem->op->fields[TB_PRECISION])
            return flag->name;
    return NULL;
}

static void shrink_default_sizes(const tb_cli *cli, tb_problem *problem)
{
    for (size_t i = 0; i < problem->op->field_count; i++) {
        const tb_field *field = &problem->op->fields[i];
        if (field->role == TB_FIELD_SIZE && problem->field[i] == field->absent &&
            field->absent > OVERHEAD_SIZE && !tb_cli_given(cli, field->name))
            problem->field[i] = OVERHEAD_SIZE;
    }
}

static void check(const tb_bench_options *o)
{
    const tb_cli *cli = &o->cli;
    const char *problem_flag = given_problem_flag(cli);
    tb_check_range(cli, "rounds", o->race.rounds, 1, MOST_ROUNDS);
    if (tb_cli_given(cli, "jobs"))
        tb_check_range(cli, "jobs", o->jobs, 1, TB_MOST_BUILDERS);
    if (o->source.any_operation && (problem_flag || !o->source.path))
        tb_cli_usage_error(cli, "name the operation first, or give only --shapes with an `operation` column");
    if (!o->source.path && !problem_flag && !o->measures_overhead)
        tb_cli_usage_error(cli, "give --shapes, or --overhead, or a problem such as %s",
                           o->source.base.op->example);
    if (o->measures_overhead && o->source.path)
        tb_cli_usage_error(cli, "--overhead takes no shapes");
    if (o->jobs > 1 && !o->only_prepares)
        tb_cli_usage_error(cli, "--jobs needs --prepare: races that ran at once would slow each other");
}

static void parse(tb_bench_options *o, int argc, char **argv)
{
    tb_cli *cli = &o->cli;
    bool skips_clblast = false;
    tb_cli_cases(cli, &o->source);
    tb_cli_text(cli, "peer", "LIST", &o->peers, "of " PEER_NAMES "; else all that can race");
    tb_cli_switch(cli, "no-clblast", &skips_clblast, "leave CLBlast out");
    tb_cli_integer(cli, "rounds", "N", &o->race.rounds, "rounds to take the median of (5)");
    tb_cli_real(cli, "beta", "X", &o->race.beta, "for the operations that have one (0)");
    tb_cli_switch(cli, "rotate", &o->race.rotates,
                  "keep the largest input out of the cache, as quantised weights always are");
    tb_cli_switch(cli, "errors", &o->race.measures_errors,
                  "also print each library's largest and root-mean-square error");
    tb_cli_output(cli, "csv", "FILE", &o->csv_path, "write the times here too");
    tb_cli_switch(cli, "overhead", &o->measures_overhead,
                  "time a queued call with sizes of 16 against an empty kernel");
    tb_cli_switch(cli, "prepare", &o->only_prepares, "only build the kernels, to fill the caches");
    tb_cli_integer(cli, "jobs", "N", &o->jobs,
                   "processes that share the work of --prepare (one for each core)");
    tb_cli_target(cli, &o->target);
    tb_cli_operation(cli, argc, argv, &o->source.base);
    o->source.any_operation = cli->needs_operation;
    if (o->source.any_operation)
        tb_cli_parse(cli, argc, argv);
    else
        tb_cli_parse_operation(cli, argc, argv);
    check(o);
    if (o->measures_overhead)
        shrink_default_sizes(cli, &o->source.base);
    choose_contenders(o, skips_clblast);
}

void tb_bench_parse(tb_bench_options *options, int argc, char **argv)
{
    const char *program = tb_path_name(argv[0]);
    *options = (tb_bench_options){
        .cli = {.name = "bench_race",
                .summary = "Races an operation against other libraries, with every result verified. With\n"
                           "--shapes and no operation, it races each row's own. A ratio is the peer's time\n"
                           "over ours. A failed or wrong contender gives exit status 1.",
                .example =
                    "bench_race gemm --shapes bench/gemm_suite.csv --cpu --types fp32,fp64 --peer openblas"},
        .source.skips_1x1 = strcmp(program, "bench_movers") == 0,
        .race.rounds = 5};
    if (strcmp(program, "bench_gemm") != 0) {
        parse(options, argc, argv);
        return;
    }
    char **words = (char **)tb_allocate((size_t)argc + 2, sizeof *words);
    memcpy((void *)(words + 1), (void *)argv, (size_t)argc * sizeof *words);
    words[0] = argv[0];
    words[1] = "gemm";
    parse(options, argc + 1, words);
    free((void *)words);
}
