/* bench_race: races any operation against its peers. */
#include "bench/race/csv_report.h"
#include "bench/race/options.h"
#include "platform/commands/this_process.h"
#include "platform/commands/threads.h"
#include "tuning/util/memory.h"

#include <stdlib.h>

/* One process's share of the work: every options->jobs'th case, from `first` on. */
typedef struct {
    const tb_bench_options *options;
    tb_bench_cases cases;
    size_t first;
    tb_target target;
    tb_queue_state *queue_state;
    tb_race_settings race; /* with the contenders that have been loaded */
    tb_csv_report csv;
    bool has_failures;
} job;

static void report_failure(job *j, const char *contender, const tb_problem *problem, const char *why)
{
    char text[TB_PROBLEM_TEXT_BYTES];
    tb_print(stderr, "FAILED: %s, %s: %s\n", contender, tb_problem_text(problem, text), why);
    j->has_failures = true;
}

static bool offers_any(const tb_contender *contender, const tb_bench_cases *cases)
{
    tb_problem own;
    for (size_t i = 0; i < cases->count; i++)
        if (tb_contender_offers(contender, &cases->items[i].problem, &own))
            return true;
    return false;
}

/* A peer that cannot be loaded is a failure only if the user asked for it. */
static void load_contenders(job *j)
{
    const tb_bench_options *o = j->options;
    j->race = o->race;
    j->race.contender_count = 0;
    for (size_t i = 0; i < o->race.contender_count; i++) {
        tb_contender *contender = o->race.contenders[i];
        bool is_required = o->peers || o->measures_overhead;
        if (!offers_any(contender, &j->cases)) {
            if (is_required)
                tb_print(stderr, "%s does not race: it has none of these calls\n", contender->name);
        } else if (contender->load && contender->load(&j->target, j->queue_state->context_state->context)) {
            tb_print(stderr, "%s%s does not race: %s\n", is_required ? "FAILED: " : "", contender->name,
                     clblas_last_error());
            j->has_failures |= is_required;
        } else {
            j->race.contenders[j->race.contender_count++] = contender;
        }
    }
}

static void race_case(job *j, tb_bench_case *c)
{
    tb_race_run(&j->race, &c->problem, j->queue_state, c->results);
    for (size_t i = 0; i < j->race.contender_count; i++)
        if (*c->results[i].failure)
            report_failure(j, j->race.contenders[i]->name, &c->problem, c->results[i].failure);
    tb_csv_report_add(&j->csv, &j->race, c);
}

static void race_type(job *j, tb_bench_cases cases)
{
    if (j->options->measures_overhead) {
        race_case(j, cases.items);
        tb_print_overhead(cases.items);
        return;
    }
    tb_race_table table = {&j->race, .cases = cases};
    tb_print_race_header(&table, j->target.device.name);
    for (size_t i = 0; i < cases.count; i++) {
        race_case(j, &cases.items[i]);
        tb_print_race_row(&table, &cases.items[i]);
    }
    tb_print_race_summary(&table);
}

static clblas_status race_all(job *j)
{
    const char *csv_path = j->options->csv_path;
    if (csv_path && tb_csv_report_open(&j->csv, csv_path, j->target.device.name, &j->cases))
        return CLBLAS_BAD_FILE;
    load_contenders(j);
    tb_bench_case *end = j->cases.items + j->cases.count;
    for (tb_bench_case *first = j->cases.items, *next = first; first < end; first = next) {
        while (next < end && tb_problem_type(&next->problem) == tb_problem_type(&first->problem))
            next++;
        race_type(j, (tb_bench_cases){first, (size_t)(next - first)});
    }
    return tb_csv_report_close(&j->csv);
}

static void prepare_share(job *j)
{
    for (size_t i = j->first; i < j->cases.count; i += j->options->jobs)
        if (tb_race_prepare(&j->options->race, &j->cases.items[i].problem, j->queue_state))
            report_failure(j, tb_tuneblas.name, &j->cases.items[i].problem, clblas_last_error());
}

/* Returns an exit status. The parameters are those that tb_run_in_copy() asks for. */
static int run_job(void *context, void *unused)
{
    (void)unused;
    job *j = context;
    cl_context cl = NULL;
    cl_command_queue queue = NULL;
    j->target = j->options->target;
    if (tb_target_find(&j->target) || tb_target_open(&j->target, &cl, &queue))
        return tb_cli_failure(&j->options->cli);
    clblas_status status = tb_queue_state_open(queue, &j->queue_state);
    if (!status) {
        if (j->options->only_prepares)
            prepare_share(j);
        else
            status = race_all(j);
        tb_queue_state_close(j->queue_state);
    }
    int exit_status = status ? tb_cli_failure(&j->options->cli) : j->has_failures;
    tb_target_close(cl, queue);
    return exit_status;
}

/* A driver compiles one program at a time, so each job needs a process. A thread waits for each. */
static void *run_job_in_process(void *item)
{
    job *j = item;
    char unused = 0;
    if (!tb_run_in_copy(run_job, j, &unused, sizeof unused)) {
        fprintf(stderr, "FAILED: job %zu did not prepare all of its shapes\n", j->first + 1);
        j->has_failures = true;
    }
    return NULL;
}

static int run_jobs(const tb_bench_options *options, tb_bench_cases cases)
{
    if (options->jobs == 1)
        return run_job(&(job){options, .cases = cases}, NULL);
    size_t count = options->jobs < cases.count ? options->jobs : cases.count;
    job *jobs = tb_allocate(count, sizeof *jobs);
    for (size_t i = 0; i < count; i++)
        jobs[i] = (job){options, cases, .first = i};
    tb_run_in_threads(run_job_in_process, jobs, count, sizeof *jobs);
    bool has_failures = false;
    for (size_t i = 0; i < count; i++)
        has_failures |= jobs[i].has_failures;
    free(jobs);
    return has_failures ? TB_EXIT_FAILURE : TB_EXIT_OK;
}

int main(int argc, char **argv)
{
    tb_program_start(&argc, &argv);
    tb_bench_options options;
    tb_bench_cases cases;
    tb_bench_parse(&options, argc, argv);
    int exit_status = tb_cases_list(&options.cli, &options.source, &cases) ? tb_cli_failure(&options.cli)
                                                                           : run_jobs(&options, cases);
    tb_cases_close(&cases);
    return exit_status;
}
