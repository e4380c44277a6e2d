/* What a tuner's command line asks for. */
#ifndef TB_SETTINGS_H
#define TB_SETTINGS_H

#include "tuning/cli/target.h"
#include "tuning/search/search.h"
#include "tuning/tuner/shard.h"
#include "verify/test_case.h"

typedef struct {
    tb_problem problem; /* not completed: with a shape list it gives what the rows leave out */
    bool is_mixed;      /* each row names its operation, and only the precision of `problem` counts */
    bool is_row_major;  /* the layout of rows that name none */
    tb_target target;   /* not found yet */
    tb_test_options options;
    bool takes_alpha, takes_beta;
    tb_strategy strategy;
    double fraction;
    double budget;        /* seconds, or INFINITY */
    uint64_t evaluations; /* for each shape, or UINT64_MAX */
    uint64_t seed;
    uint64_t jobs, runs; /* 0: the tuner chooses */
    double timeout;      /* likewise */
    const char *shapes, *output, *configs, *start;
    bool no_save, equal_weight;
    tb_shard shard;
    uint64_t scope_key; /* tells apart the journals of runs that tune different parts of a device */
    const char *strategy_text, *shard_text; /* until tb_settings_check() */
} tb_settings;

/* The defaults, for a list of any operations. */
void tb_settings_init(tb_settings *settings);

/* The flags that every tuner has. */
void tb_settings_add_flags(tb_cli *cli, tb_settings *settings);

/* Call this after tb_cli_parse(). It exits on a usage error. The default budget is for a search that has no
 * other limit. */
void tb_settings_check(const tb_cli *cli, tb_settings *settings, double default_budget);

/* All three, for the tuner of one operation. Exits after --help or a usage error. */
void tb_settings_parse(tb_settings *settings, const tb_op *op, const char *command, int argc, char **argv);

/* Reads lines of "FAMILY NAME=VALUE ...", with # for comments. `op` is NULL for any operation. Free *configs
 * after an error too. */
clblas_status tb_configs_read(const char *path, const tb_op *op, tb_config **configs, size_t *count);

#endif
