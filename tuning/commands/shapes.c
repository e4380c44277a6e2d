#include "tuning/cli/shapes.h"
#include "tuning/cli/cli.h"
#include "tuning/commands/commands.h"
#include "tuning/learn/gemm_shapes.h"
#include "tuning/util/map.h"

#include <inttypes.h>

static const int columns[] = {TB_GEMM_M,     TB_GEMM_N,       TB_GEMM_K,
                              TB_GEMM_BATCH, TB_GEMM_TRANS_A, TB_GEMM_TRANS_B};

/* Prints the problem unless it has been printed before. */
static bool print_new(tb_map *printed, const tb_problem *problem, const char *set)
{
    uint64_t key = tb_hash(problem->field, sizeof problem->field, 0);
    if (tb_map_get(printed, key, NULL))
        return false;
    tb_map_put(printed, key, 0);
    for (size_t i = 0; i < TB_COUNT(columns); i++)
        printf("%" PRIu64 ",", problem->field[columns[i]]);
    puts(set);
    return true;
}

static clblas_status print_list(tb_map *printed, const char *path, const tb_problem *base, double max_flops)
{
    tb_shapes shapes;
    clblas_status status = tb_shapes_read(path, base, &shapes);
    if (status)
        return status;
    for (size_t i = 0; i < shapes.count; i++)
        if (tb_gemm_op.flops(&shapes.items[i].problem) <= max_flops)
            print_new(printed, &shapes.items[i].problem, "listed");
    tb_shapes_close(&shapes);
    return CLBLAS_SUCCESS;
}

int tb_command_shapes(int argc, char **argv)
{
    uint64_t count = 500, seed = 1;
    double max_gflop = 0;
    const char *precision = "32";
    tb_cli cli = {
        .name = "tuneblas shapes",
        .operands = "[LIST.csv...]",
        .summary =
            "Prints a GEMM shape list to train or judge a model on: the lists' shapes, then random ones.",
        .example = "tuneblas shapes --precision 16 --count 600 --seed 1 bench/gemm_suite.csv >train.csv"};
    tb_cli_integer(&cli, "count", "N", &count, "random shapes (500)");
    tb_cli_integer(&cli, "seed", "X", &seed, "another seed gives other shapes (1)");
    tb_cli_text(&cli, "precision", "TYPE", &precision, "the type that they are meant for (32)");
    tb_cli_real(&cli, "max-gflop", "X", &max_gflop,
                "most shapes' limit; a few, and the lists', reach 8 times this (30; 16 bits: 200)");
    int first = tb_cli_parse(&cli, argc, argv);
    tb_problem base, problem;
    tb_problem_init(&base, &tb_gemm_op);
    if (tb_parse_field(&tb_gemm_op.fields[TB_PRECISION], precision, &base.field[TB_PRECISION]))
        tb_cli_usage_error(&cli, "%s", clblas_last_error());
    if (!tb_cli_given(&cli, "max-gflop"))
        max_gflop = tb_problem_type(&base)->bytes == 2 ? 200 : 30;
    if (max_gflop < 0.001 || count > TB_MAX_SHAPES)
        tb_cli_usage_error(&cli, "--max-gflop must be at least 0.001, and --count at most %d", TB_MAX_SHAPES);

    for (size_t i = 0; i < TB_COUNT(columns); i++)
        printf("%s,", tb_gemm_op.fields[columns[i]].name);
    puts("set");
    tb_map printed = {0};
    clblas_status status = CLBLAS_SUCCESS;
    for (int i = first; i < argc && !status; i++)
        status = print_list(&printed, argv[i], &base, 8e9 * max_gflop);
    /* Hashed, because the generator's streams from neighbouring states may overlap. */
    tb_random random = {tb_hash(&seed, sizeof seed, 0)};
    while (count > 0 && !status) {
        const char *set =
            tb_gemm_draw_shape(&random, tb_problem_type(&base)->code, 1e9 * max_gflop, &problem);
        count -= print_new(&printed, &problem, set);
    }
    tb_map_close(&printed);
    return status ? tb_cli_failure(&cli) : TB_EXIT_OK;
}
