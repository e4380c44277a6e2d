#include "tuning/cli/shapes.h"
#include "base/hash_map.h"
#include "ops/gemm/gemm.h"
#include "tuning/cli/cli.h"
#include "tuning/commands/commands.h"
#include "tuning/learn/learn.h"
#include "tuning/learn/variants.h"
#include "tuning/util/memory.h"

#include <inttypes.h>
#include <stdlib.h>

static const int columns[] = {TB_GEMM_M,     TB_GEMM_N,       TB_GEMM_K,
                              TB_GEMM_BATCH, TB_GEMM_TRANS_A, TB_GEMM_TRANS_B};

typedef struct {
    uint64_t count, seed, variants;
    double max_gflop;
    bool avoids_lists;
    tb_hash_map printed, avoided_sizes;
} shape_list;

/* Prints the problem unless it has been printed before, or is to be avoided. */
static bool print_new(shape_list *list, const tb_problem *problem, const char *set)
{
    uint64_t key = tb_hash(problem->field, sizeof problem->field, 0);
    if (tb_hash_map_get(&list->printed, key, NULL) ||
        tb_hash_map_get(&list->avoided_sizes, tb_fields_hash(problem, TB_FIELD_SIZE), NULL))
        return false;
    tb_hash_map_put(&list->printed, key, 0);
    for (size_t i = 0; i < TB_COUNT(columns); i++)
        printf("%" PRIu64 ",", problem->field[columns[i]]);
    puts(set);
    return true;
}

static clblas_status take_listed(shape_list *list, const char *path, const tb_problem *base)
{
    tb_shapes shapes;
    clblas_status status = tb_shapes_read(path, base, &shapes);
    if (status)
        return status;
    for (const tb_shape *shape = shapes.items; shape < shapes.items + shapes.count; shape++)
        if (list->avoids_lists)
            tb_hash_map_put(&list->avoided_sizes, tb_fields_hash(&shape->problem, TB_FIELD_SIZE), 0);
        else if (tb_gemm_op.flops(&shape->problem) <= 8e9 * list->max_gflop)
            print_new(list, &shape->problem, "listed");
    tb_shapes_close(&shapes);
    return CLBLAS_SUCCESS;
}

static void print_random(shape_list *list, clblas_type type)
{
    tb_shape_source source = {&tb_gemm_op, type, .limits = tb_usual_shape_limits(tb_type_of(type))};
    source.limits.flops = 1e9 * list->max_gflop;
    tb_shape_source_start(&source, list->seed, list->variants);
    tb_problem problem;
    const char *set;
    for (uint64_t left = list->count; left > 0 && (set = tb_shape_source_next(&source, &problem));)
        left -= print_new(list, &problem, set);
    tb_shape_source_close(&source);
}

int tb_command_shapes(int argc, char **argv)
{
    shape_list list = {.count = 500, .seed = 1};
    const char *precision = "32";
    tb_cli cli = {
        .name = "tuneblas shapes",
        .operands = "[LIST.csv...]",
        .summary =
            "Prints a GEMM shape list to train or test a model on: the lists' shapes, then random ones.",
        .example = "tuneblas shapes --precision 16 --count 600 --seed 1 bench/gemm_suite.csv >train.csv"};
    tb_cli_integer(&cli, "count", "N", &list.count, "random shapes (500)");
    tb_cli_integer(&cli, "seed", "X", &list.seed, "another seed gives other shapes (1)");
    tb_cli_text(&cli, "precision", "TYPE", &precision, "the type that they are meant for (32)");
    tb_cli_real(&cli, "max-gflop", "X", &list.max_gflop,
                "most shapes' limit; a few, and the lists', reach 8 times this (30; 16 bits: 200)");
    tb_cli_integer(&cli, "variants", "N", &list.variants,
                   "random shapes need at most N builds of a config, for transposes and alignment");
    tb_cli_switch(&cli, "unseen", &list.avoids_lists, "print only random shapes whose sizes no list has");
    int first = tb_cli_parse(&cli, argc, argv);
    tb_problem base;
    tb_problem_init(&base, &tb_gemm_op);
    if (tb_parse_field(&tb_gemm_op.fields[TB_PRECISION], precision, &base.field[TB_PRECISION]))
        tb_cli_usage_error(&cli, "%s", clblas_last_error());
    if (!tb_cli_given(&cli, "max-gflop"))
        list.max_gflop = tb_usual_shape_limits(tb_problem_type(&base)).flops / 1e9;
    if (list.max_gflop < 0.001 || list.count > TB_MAX_SHAPES)
        tb_cli_usage_error(&cli, "--max-gflop must be at least 0.001, and --count at most %d", TB_MAX_SHAPES);

    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < TB_COUNT(columns); i++)
        printf("%s,", tb_gemm_op.fields[columns[i]].name);
    puts("set");
    for (int i = first; i < argc && !status; i++)
        status = take_listed(&list, argv[i], &base);
    if (!status)
        print_random(&list, tb_problem_type(&base)->code);
    tb_hash_map_close(&list.printed);
    tb_hash_map_close(&list.avoided_sizes);
    return status ? tb_cli_failure(&cli) : TB_EXIT_OK;
}
