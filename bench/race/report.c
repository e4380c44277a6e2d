#include "bench/race/report.h"

#include "base/sizes.h"
#include "tuning/cli/inputs.h"
#include "tuning/cli/rate.h"

#include <math.h>
#include <string.h>

static const double GFLOP = 1e9;

void tb_print_race_header(tb_race_table *table, const char *device)
{
    char text[TB_PROBLEM_TEXT_BYTES];
    for (size_t i = 0; i < table->cases.count; i++)
        table->problem_width =
            (int)tb_max(table->problem_width, strlen(tb_problem_text(&table->cases.items[i].problem, text)));
    tb_print(stdout, "\n%s on %s\n", tb_problem_type(&table->cases.items->problem)->name, device);
    printf("%-*s %9s %9s %16s", table->problem_width, "problem", "ms", "no exact", "speed");
    for (size_t peer = TB_FIRST_PEER; peer < table->settings->contender_count; peer++)
        printf(" | %9s %5s %8s", table->settings->contenders[peer]->name, "ratio", "no exact");
    printf(" | config\n");
}

static void print_errors(const tb_race_table *table, const tb_bench_case *c)
{
    printf("    largest and root-mean-square error:");
    for (size_t i = 0; i < table->settings->contender_count; i++) {
        const tb_contender *contender = table->settings->contenders[i];
        if (i != TB_OURS_NO_EXACT && c->results[i].ms > 0 && !contender->computes_nothing)
            printf("  %s %.2e %.2e", contender->name, c->results[i].errors.largest,
                   sqrt(c->results[i].errors.mean_square));
    }
    printf("\n");
}

void tb_print_race_row(const tb_race_table *table, const tb_bench_case *c)
{
    char text[TB_PROBLEM_TEXT_BYTES], rate[TB_RATE_BYTES];
    const clblas_choice *choice = &c->results[TB_OURS].choice;
    double ms = c->results[TB_OURS].ms, no_exact_ms = c->results[TB_OURS_NO_EXACT].ms;
    printf("%-*s", table->problem_width, tb_problem_text(&c->problem, text));
    printf(ms > 0 ? " %9.4f" : "         -", ms);
    printf(no_exact_ms > 0 ? " %9.4f" : "         -", no_exact_ms);
    printf(" %16s", ms > 0 ? tb_rate_text(&c->problem, ms, rate) : "-");
    for (size_t peer = TB_FIRST_PEER; peer < table->settings->contender_count; peer++) {
        double theirs = c->results[peer].ms;
        printf(theirs > 0 ? " | %9.4f" : " |         -", theirs);
        if (tb_has_ratio(c, peer))
            printf(" %5.2f %8.2f", theirs / ms, theirs / no_exact_ms);
        else
            printf(" %5s %8s", "-", "-");
    }
    printf(" | %s %s %s\n", tb_source_name(choice->source), choice->family, choice->parameters);
    if (table->settings->measures_errors)
        print_errors(table, c);
    fflush(stdout);
}

typedef struct {
    const char *title;
    const char *set; /* NULL for any */
    double least_flops, flops_limit;
} selection;

static void print_mean(const tb_race_table *table, size_t peer, selection which)
{
    double logs[TB_FIRST_PEER] = {0}, worst[TB_FIRST_PEER] = {INFINITY, INFINITY}, used = 0;
    for (const tb_bench_case *c = table->cases.items; c < table->cases.items + table->cases.count; c++) {
        double flops = c->problem.op->flops(&c->problem);
        if (!tb_has_ratio(c, peer) || flops < which.least_flops || flops >= which.flops_limit ||
            (which.set && strcmp(which.set, c->set) != 0))
            continue;
        used++;
        for (size_t ours = 0; ours < TB_FIRST_PEER; ours++) {
            double ratio = c->results[peer].ms / c->results[ours].ms;
            logs[ours] += log(ratio);
            worst[ours] = fmin(worst[ours], ratio);
        }
    }
    if (used > 0)
        tb_print(
            stdout,
            "%s against %s, %-16s %3.0f shapes: geometric mean %.3f, worst %.2f; no exact %.3f, worst %.2f\n",
            tb_problem_type(&table->cases.items->problem)->name, table->settings->contenders[peer]->name,
            which.title, used, exp(logs[TB_OURS] / used), worst[TB_OURS], exp(logs[TB_OURS_NO_EXACT] / used),
            worst[TB_OURS_NO_EXACT]);
}

static bool starts_a_set(const tb_bench_case *cases, size_t index)
{
    for (size_t i = index; i-- > 0;)
        if (strcmp(cases[i].set, cases[index].set) == 0)
            return false;
    return *cases[index].set;
}

static void print_total(const tb_race_table *table, size_t contender)
{
    double ms = 0, our_ms = 0, flops = 0, bytes = 0;
    size_t used = 0;
    for (const tb_bench_case *c = table->cases.items; c < table->cases.items + table->cases.count; c++) {
        if (!tb_has_ratio(c, contender))
            continue;
        used++;
        ms += c->count * c->results[contender].ms;
        our_ms += c->count * c->results[TB_OURS].ms;
        flops += c->count * c->problem.op->flops(&c->problem);
        bytes += c->count * c->problem.op->bytes(&c->problem);
    }
    if (ms > 0)
        printf("%s total of %s, %zu shapes by count: %.3f ms, %.1f %s, %.2f times our time\n",
               tb_problem_type(&table->cases.items->problem)->name,
               table->settings->contenders[contender]->name, used, ms, (flops > 0 ? flops : bytes) / ms / 1e6,
               flops > 0 ? "GFLOPS" : "GB/s", ms / our_ms);
}

void tb_print_race_summary(const tb_race_table *table)
{
    const tb_bench_case *cases = table->cases.items;
    for (size_t peer = TB_FIRST_PEER; peer < table->settings->contender_count; peer++) {
        for (size_t i = 0; i < table->cases.count; i++)
            if (starts_a_set(cases, i))
                print_mean(table, peer, (selection){cases[i].set, cases[i].set, 0, INFINITY});
        print_mean(table, peer, (selection){"1 GFLOP or more", NULL, GFLOP, INFINITY});
        print_mean(table, peer, (selection){"under 1 GFLOP", NULL, 0, GFLOP});
        print_mean(table, peer, (selection){"all", NULL, 0, INFINITY});
    }
    for (size_t i = 0; i < table->settings->contender_count; i++)
        print_total(table, i);
    fflush(stdout);
}

void tb_print_overhead(const tb_bench_case *c)
{
    char text[TB_PROBLEM_TEXT_BYTES];
    double call = 1e3 * c->results[TB_OURS].ms, launch = 1e3 * c->results[TB_FIRST_PEER].ms;
    if (tb_has_ratio(c, TB_FIRST_PEER))
        printf("%s: %.2f us a queued call, %.2f us an empty kernel, %.2f us more\n",
               tb_problem_text(&c->problem, text), call, launch, call - launch);
}
