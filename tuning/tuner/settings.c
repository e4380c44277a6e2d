#include "tuning/tuner/settings.h"

#include "base/text.h"
#include "platform/files.h"
#include "tuning/trial/worker_pool.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_BUDGET = 60, MOST_RUNS = 1000 };

static void add_search_flags(tb_cli *cli, tb_settings *s)
{
    tb_cli_input(cli, "shapes", "FILE.csv", &s->shapes,
                 "tune each row; columns are named like a problem's flags");
    tb_cli_switch(cli, "equal-weight", &s->equal_weight,
                  "share the budget evenly, not by count times duration");
    tb_cli_text(cli, "strategy", "S", &s->strategy_text, "guided (the default), random or full");
    tb_cli_real(cli, "budget", "SECONDS", &s->budget,
                s->is_mixed ? "for the whole run (300, unless another limit is given)"
                            : "for the whole run (60, unless another limit is given)");
    tb_cli_integer(cli, "evaluations", "N", &s->evaluations, "the most candidates for each shape");
    tb_cli_real(cli, "fraction", "F", &s->fraction, "try a random 1/F of the space; 0 or 1: all of it");
    tb_cli_integer(cli, "seed", "X", &s->seed, "the seed of the random choices (0)");
    tb_cli_input(cli, "start", "FILE", &s->start, "configs to try first, as lines of FAMILY NAME=VALUE ...");
    tb_cli_input(cli, "configs", "FILE", &s->configs, "only time these configs, and store nothing");
}

static void add_work_flags(tb_cli *cli, tb_settings *s)
{
    tb_cli_output(cli, "output", "FILE", &s->output, "the result file (tuneblas_*.json, in this folder)");
    tb_cli_switch(cli, "no-save", &s->no_save, "do not add the winners to your store");
    tb_cli_target(cli, &s->target);
    tb_cli_integer(cli, "jobs", "N", &s->jobs, "builds at once (about one for each core)");
    tb_cli_integer(cli, "threads", "N", &s->jobs, "the same as --jobs");
    tb_cli_real(cli, "timeout", "SECONDS", &s->timeout,
                "for one build or call (30; more where they are slow)");
    tb_cli_text(cli, "shard", "I/N", &s->shard_text, "take part I (from 0) of N of the shapes; or auto");
    tb_cli_integer(cli, "runs", "N", &s->runs,
                   "timings of each candidate, of which the fastest counts (1 to 3)");
    tb_cli_real(cli, "max_l2_norm", "X", &s->options.max_l2_norm, "also reject a mean squared error above X");
}

/* "2", or "2.00+0.50i" as CLBlast writes it. */
static void read_scalar(const tb_cli *cli, const char *name, const char *text, double parts[2])
{
    char *end = NULL;
    if (!text)
        return;
    parts[0] = strtod(text, &end);
    bool is_complex = end != text && (*end == '+' || *end == '-');
    if (is_complex)
        parts[1] = strtod(end, &end);
    if (end == text || strcmp(end, is_complex ? "i" : "") != 0 || !isfinite(parts[0] + parts[1]))
        tb_cli_usage_error(cli, "--%s is \"%s\", not a number such as 2 or 2+0.5i", name, text);
}

static void require_positive(const tb_cli *cli, const char *name, double value)
{
    if (tb_cli_given(cli, name) && value <= 0)
        tb_cli_usage_error(cli, "--%s is %g, but must be above 0", name, value);
}

static void check_numbers(const tb_cli *cli, const tb_settings *s)
{
    require_positive(cli, "budget", s->budget);
    require_positive(cli, "evaluations", (double)s->evaluations);
    require_positive(cli, "jobs", (double)s->jobs);
    require_positive(cli, "threads", (double)s->jobs);
    require_positive(cli, "timeout", s->timeout);
    require_positive(cli, "runs", (double)s->runs);
    require_positive(cli, "max_l2_norm", s->options.max_l2_norm);
    if (s->jobs > TB_MAX_BUILDERS || s->runs > MOST_RUNS)
        tb_cli_usage_error(cli, "--jobs can be at most %d, and --runs %d", TB_MAX_BUILDERS, MOST_RUNS);
    if (s->fraction < 1 && s->fraction != 0)
        tb_cli_usage_error(cli, "--fraction is %g, but it is a divisor: 10 tries a tenth of the space",
                           s->fraction);
    if (s->options.alpha[0] == 0 && s->options.alpha[1] == 0)
        tb_cli_usage_error(cli, "--alpha is 0, which leaves nothing to tune");
}

static void choose_strategy(const tb_cli *cli, tb_settings *s, double default_budget)
{
    const char *name = s->strategy_text;
    static const char *const search_flags[] = {"strategy", "fraction", "evaluations", "start"};
    for (size_t i = 0; i < TB_COUNT(search_flags) && s->configs; i++)
        if (tb_cli_given(cli, search_flags[i]))
            tb_cli_usage_error(cli, "--configs does not search, so it cannot have --%s", search_flags[i]);
    if (name && !tb_strategy_parse(name, &s->strategy))
        tb_cli_usage_error(cli, "--strategy is \"%s\", not guided, random or full", name);
    bool has_fraction = tb_cli_given(cli, "fraction");
    tb_strategy implied = s->fraction > 1 ? TB_RANDOM : TB_FULL;
    if (has_fraction && name && s->strategy != implied && s->strategy != TB_RANDOM)
        tb_cli_usage_error(cli, "--fraction %g means a %s search, not a %s one", s->fraction,
                           tb_strategy_name(implied), name);
    if (has_fraction)
        s->strategy = implied;
    bool has_own_end =
        has_fraction || s->strategy == TB_FULL || s->configs || tb_cli_given(cli, "evaluations");
    if (!has_own_end && !tb_cli_given(cli, "budget"))
        s->budget = default_budget;
}

void tb_settings_init(tb_settings *s)
{
    *s = (tb_settings){
        .is_mixed = true, .options = TB_PLAIN_OPTIONS, .budget = INFINITY, .evaluations = UINT64_MAX};
    tb_problem_init(&s->problem, tb_ops[0]);
}

void tb_settings_add_flags(tb_cli *cli, tb_settings *s)
{
    add_search_flags(cli, s);
    add_work_flags(cli, s);
}

void tb_settings_check(const tb_cli *cli, tb_settings *s, double default_budget)
{
    check_numbers(cli, s);
    choose_strategy(cli, s, default_budget);
    if (tb_shard_parse(s->shard_text, &s->shard))
        tb_cli_usage_error(cli, "%s", clblas_last_error());
}

void tb_settings_parse(tb_settings *s, const tb_op *op, const char *command, int argc, char **argv)
{
    char summary[256], example[256];
    snprintf(
        summary, sizeof summary,
        "Finds the fastest way to compute %s for one problem or a list of them, writes the results as JSON\n"
        "and adds the winners to your store, where the library finds them.%s",
        op->name, op->swap_layout ? " Problems are column-major." : "");
    snprintf(example, sizeof example, "%s %s --budget 60", command, op->example);
    tb_cli cli = {command, NULL, summary, .example = example};
    const char *alpha = NULL, *beta = NULL;
    tb_settings_init(s);
    s->is_mixed = false;
    tb_problem_init(&s->problem, op);
    tb_cli_problem(&cli, &s->problem);
    s->takes_alpha = (op->verifier->options & TB_TAKES_ALPHA) && !op->verifier->follow_alpha;
    s->takes_beta = op->verifier->options & TB_TAKES_BETA;
    if (s->takes_alpha)
        tb_cli_text(&cli, "alpha", "X", &alpha, "alpha in the timed calls (1)");
    if (s->takes_beta)
        tb_cli_text(&cli, "beta", "X", &beta, "beta in the timed calls (0)");
    tb_settings_add_flags(&cli, s);
    tb_cli_parse(&cli, argc, argv);
    s->is_row_major = cli.is_row_major;

    read_scalar(&cli, "alpha", alpha, s->options.alpha);
    read_scalar(&cli, "beta", beta, s->options.beta);
    tb_settings_check(&cli, s, DEFAULT_BUDGET);
    tb_problem alone = s->problem;
    if (!s->shapes && tb_problem_complete(&alone))
        tb_cli_usage_error(&cli, "%s", clblas_last_error());
}

/* Several operations may have a family of one name, so a line can give several configs. */
static clblas_status parse_config(const char *line, const tb_op *op, tb_config **configs, size_t *count)
{
    size_t before = *count;
    char family[TB_CONFIG_TEXT_BYTES] = "";
    sscanf(line, "%319s", family);
    clblas_status status = tb_fail(CLBLAS_BAD_FILE, "no operation has a family \"%.40s\"", family);
    for (size_t i = 0; i < (op ? 1 : tb_op_count); i++) {
        tb_config config;
        if ((op || tb_family_find(tb_ops[i], family)) &&
            !(status = tb_config_parse(op ? op : tb_ops[i], line, &config)))
            *TB_APPEND(*configs, *count) = config;
    }
    return *count > before ? CLBLAS_SUCCESS : status;
}

clblas_status tb_configs_read(const char *path, const tb_op *op, tb_config **configs, size_t *count)
{
    char *text = NULL;
    size_t bytes = 0, number = 0;
    clblas_status status = tb_file_read(path, &text, &bytes);
    if (status)
        return status;
    char *rest = strncmp(text, "\xef\xbb\xbf", 3) ? text : text + 3;
    for (char *line; !status && (line = tb_next_field(&rest, "\n"));) {
        number++;
        line[strcspn(line, "#")] = '\0';
        if (line[strspn(line, " \t\r")] && parse_config(line, op, configs, count))
            status = tb_fail(CLBLAS_BAD_FILE, "%s, line %zu: %s", path, number, clblas_last_error());
    }
    free(text);
    return status || *count ? status : tb_fail(CLBLAS_BAD_FILE, "%s: there is no config in it", path);
}
