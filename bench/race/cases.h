/* The problems to race: one from the flags or the rows of a list, in each of the wanted types. */
#ifndef TB_BENCH_CASES_H
#define TB_BENCH_CASES_H

#include "bench/peers/peers.h"
#include "tuning/race/race.h"

typedef struct {
    tb_problem problem;
    char *set;    /* the row's cell in that column, or empty */
    double count; /* how often a program calls it */
    tb_race_result results[TB_MAX_CONTENDERS];
} tb_bench_case;

/* The cases of one type are adjacent. */
typedef struct {
    tb_bench_case *items;
    size_t count;
} tb_bench_cases;

typedef struct {
    tb_problem base;    /* from the flags, and not yet completed */
    bool any_operation; /* each row names its own */
    const char *path, *types, *sets;
    uint64_t only_batch; /* 0 for any */
    bool only_cpu, only_batched, skips_1x1;
} tb_case_source;

/* Adds the flags that choose the cases, but for those of the problem's fields. */
void tb_cli_cases(tb_cli *cli, tb_case_source *source);

/* An error if there is no case. Close them after an error too. */
clblas_status tb_cases_list(const tb_cli *cli, const tb_case_source *source, tb_bench_cases *cases);
void tb_cases_close(tb_bench_cases *cases);

/* Whether a list with commas has the word, in any letter case. A NULL list has every word. */
bool tb_list_has(const char *list, const char *word);

#endif
