/* bench_race: races any operation against its peers. */
#include "bench/race/csv_report.h"
#include "bench/race/options.h"
#include "platform/commands/this_process.h"
#include "tuning/prepare/builder.h"
#include "tuning/prepare/prepare.h"

#include <stdlib.h>

typedef struct {
    const tb_bench_options *options;
    tb_bench_cases cases;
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

static clblas_status race(job *j)
{
    cl_context context = NULL;
    cl_command_queue queue = NULL;
    clblas_status status = tb_target_open(&j->target, &context, &queue);
    if (status)
        return status;
    if (!(status = tb_queue_state_open(queue, &j->queue_state))) {
        status = race_all(j);
        tb_queue_state_close(j->queue_state);
    }
    tb_target_close(context, queue);
    return status;
}

static clblas_status list_programs(tb_program_list *list, const void *context)
{
    const job *j = context;
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < j->cases.count && !status; i++)
        status = tb_race_list_programs(&j->options->race, &j->cases.items[i].problem, list);
    return status;
}

static clblas_status prepare(job *j)
{
    const tb_prepare_settings settings = {j->options->jobs, .shows_progress = true};
    tb_prepare_summary summary;
    clblas_status status =
        tb_prepare_calls(&j->target, (tb_call_source){list_programs, j}, &settings, &summary);
    j->has_failures = summary.failed || summary.left;
    return status;
}

int main(int argc, char **argv)
{
    tb_program_start(&argc, &argv);
    tb_builder_serve_if_asked(argc, argv, NULL);
    tb_bench_options options;
    tb_bench_parse(&options, argc, argv);
    job j = {&options, .target = options.target};
    clblas_status status = tb_cases_list(&options.cli, &options.source, &j.cases);
    if (!status && !(status = tb_target_find(&j.target)))
        status = options.only_prepares ? prepare(&j) : race(&j);
    tb_cases_close(&j.cases);
    return status ? tb_cli_failure(&options.cli) : j.has_failures;
}
