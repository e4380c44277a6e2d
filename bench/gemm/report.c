#include "bench/gemm/report.h"

#include "tuning/cli/inputs.h"

#include <csv.h>
#include <math.h>
#include <string.h>

static double flops(const clblas_gemm_desc *desc)
{
    return (tb_type_of(desc->type)->is_complex ? 8.0 : 2.0) * desc->m * desc->n * desc->k * desc->batch;
}

static bool has_ratio(const tb_race *race, size_t peer)
{
    return race->ms[TB_OURS] > 0 && race->ms[TB_OURS_INEXACT] > 0 && race->ms[peer] > 0;
}

void tb_race_print_header(const tb_lineup *lineup, const tb_type *type)
{
    tb_print(stdout, "\n%s on %s\n", type->name, tb_the_venue.target.device.name);
    printf("%6s %6s %6s %2s %5s %9s %8s", "m", "n", "k", "op", "batch", "ms", "GFLOPS");
    for (size_t peer = TB_FIRST_PEER; peer < lineup->count; peer++)
        printf(" | %9s %5s %8s", lineup->items[peer]->name, "ratio", "no exact");
    printf(" | config\n");
}

void tb_race_print(const tb_lineup *lineup, const tb_race *race)
{
    const clblas_gemm_desc *desc = &race->desc;
    const clblas_choice *choice = &race->choices[TB_OURS];
    double ms = race->ms[TB_OURS];
    printf("%6zu %6zu %6zu %c%c %5zu %9.4f %8.1f", desc->m, desc->n, desc->k,
           "NTC"[desc->trans_a - CLBLAS_NO_TRANS], "NTC"[desc->trans_b - CLBLAS_NO_TRANS], desc -> batch, ms,
           ms > 0 ? flops(desc) / ms / 1e6 : 0);
    for (size_t peer = TB_FIRST_PEER; peer < lineup->count; peer++) {
        double theirs = race->ms[peer];
        if (has_ratio(race, peer))
            printf(" | %9.4f %5.2f %8.2f", theirs, theirs / ms, theirs / race->ms[TB_OURS_INEXACT]);
        else
            printf(" | %9s %5s %8s", "-", "-", "-");
    }
    printf(" | %s %s %s\n", tb_source_name(choice->source), choice->family, choice->parameters);
    fflush(stdout);
}

typedef struct {
    const char *title;
    const char *set; /* NULL for any */
    double least_flops;
} selection;

static void print_mean(const char *peer_name, size_t peer, const tb_race *races, size_t count,
                       selection which)
{
    double logs[TB_FIRST_PEER] = {0}, worst[TB_FIRST_PEER] = {INFINITY, INFINITY};
    size_t used = 0;
    for (const tb_race *race = races; race < races + count; race++) {
        if (!has_ratio(race, peer) || flops(&race->desc) < which.least_flops ||
            (which.set && strcmp(which.set, race->set) != 0))
            continue;
        used++;
        for (size_t ours = 0; ours < TB_FIRST_PEER; ours++) {
            logs[ours] += log(race->ms[peer] / race->ms[ours]);
            worst[ours] = fmin(worst[ours], race->ms[peer] / race->ms[ours]);
        }
    }
    if (used)
        tb_print(
            stdout,
            "%s against %s, %-16s %3zu shapes: geometric mean %.3f, worst %.2f; no exact %.3f, worst %.2f\n",
            tb_type_of(races->desc.type)->name, peer_name, which.title, used, exp(logs[TB_OURS] / used),
            worst[TB_OURS], exp(logs[TB_OURS_INEXACT] / used), worst[TB_OURS_INEXACT]);
}

static bool starts_a_set(const tb_race *races, size_t index)
{
    for (size_t i = index; i-- > 0;)
        if (strcmp(races[i].set, races[index].set) == 0)
            return false;
    return *races[index].set;
}

void tb_races_print_summary(const tb_lineup *lineup, const tb_race *races, size_t count)
{
    for (size_t peer = TB_FIRST_PEER; peer < lineup->count; peer++) {
        const char *name = lineup->items[peer]->name;
        for (size_t i = 0; i < count; i++)
            if (starts_a_set(races, i))
                print_mean(name, peer, races, count, (selection){races[i].set, races[i].set, 0});
        print_mean(name, peer, races, count, (selection){"1 GFLOP or more", NULL, 1e9});
        print_mean(name, peer, races, count, (selection){"all", NULL, 0});
    }
}

void tb_race_write_header(FILE *csv)
{
    fputs("precision,m,n,k,trans_a,trans_b,batch,tf32,fp32_out,bias,activation,set,device,ms,source,config,"
          "no_exact_ms,no_exact_source,no_exact_config,peer,peer_ms\n",
          csv);
}

static void write_text(FILE *csv, const char *text)
{
    csv_fwrite(csv, text, strlen(text));
    fputc(',', csv);
}

static void write_row(FILE *csv, const tb_race *race, const char *peer, double peer_ms)
{
    const clblas_gemm_desc *desc = &race->desc;
    fprintf(csv, "%s,%zu,%zu,%zu,%d,%d,%zu,%d,%d,%d,%d,", tb_type_of(desc->type)->name, desc->m, desc->n,
            desc->k, desc->trans_a - CLBLAS_NO_TRANS, desc->trans_b - CLBLAS_NO_TRANS, desc->batch,
            desc->math, desc->c_type != 0, desc->bias_mode, desc->activation);
    write_text(csv, race->set);
    write_text(csv, tb_the_venue.target.device.name);
    for (size_t ours = 0; ours < TB_FIRST_PEER; ours++) {
        const clblas_choice *choice = &race->choices[ours];
        fprintf(csv, "%.6g,%s,%s %s,", race->ms[ours], tb_source_name(choice->source), choice->family,
                choice->parameters);
    }
    if (peer)
        fprintf(csv, "%s,%.6g\n", peer, peer_ms);
    else
        fputs(",\n", csv);
}

void tb_race_write(FILE *csv, const tb_lineup *lineup, const tb_race *race)
{
    size_t rows = 0;
    for (size_t peer = TB_FIRST_PEER; peer < lineup->count; peer++)
        if (has_ratio(race, peer)) {
            write_row(csv, race, lineup->items[peer]->name, race->ms[peer]);
            rows++;
        }
    if (rows == 0 && has_ratio(race, TB_OURS))
        write_row(csv, race, NULL, 0);
    fflush(csv);
}
