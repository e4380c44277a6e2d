#include "bench/race/csv_report.h"

#include "base/array.h"
#include "ops/gemm/gemm.h"
#include "platform/files.h"
#include "tuning/cli/inputs.h"

#include <csv.h>
#include <errno.h>
#include <inttypes.h>
#include <string.h>

static const size_t gemm_fields[] = {
    TB_GEMM_M,          TB_GEMM_N,        TB_GEMM_K,        TB_GEMM_TRANS_A,   TB_GEMM_TRANS_B,
    TB_GEMM_BATCH,      TB_GEMM_TF32,     TB_GEMM_FP32_OUT, TB_GEMM_BIAS,      TB_GEMM_ACTIVATION,
    TB_GEMM_SPLIT_FP32, TB_GEMM_A_TYPE,   TB_GEMM_B_TYPE,   TB_GEMM_INT32_OUT, TB_GEMM_A_SCALES,
    TB_GEMM_B_SCALES,   TB_GEMM_FAST_SUMS};

clblas_status tb_csv_report_open(tb_csv_report *csv, const char *path, const char *device,
                                 const tb_bench_cases *cases)
{
    *csv = (tb_csv_report){tb_stream_open(path, "w"), path, device, .is_all_gemm = true};
    if (!csv->file)
        return tb_fail(CLBLAS_BAD_FILE, "%s: %s", path, strerror(errno));
    for (size_t i = 0; i < cases->count; i++)
        csv->is_all_gemm &= cases->items[i].problem.op == &tb_gemm_op;
    fputs(csv->is_all_gemm ? "precision," : "precision,problem,flops,bytes,", csv->file);
    for (size_t i = 0; csv->is_all_gemm && i < TB_COUNT(gemm_fields); i++)
        fprintf(csv->file, "%s,", tb_gemm_op.fields[gemm_fields[i]].name);
    fputs("set,device,ms,source,config,no_exact_ms,no_exact_source,no_exact_config,peer,peer_ms\n",
          csv->file);
    return CLBLAS_SUCCESS;
}

static void write_text(FILE *file, const char *text)
{
    csv_fwrite(file, text, strlen(text));
    fputc(',', file);
}

static void write_problem(const tb_csv_report *csv, const tb_problem *problem)
{
    char text[TB_PROBLEM_TEXT_BYTES];
    fprintf(csv->file, "%s,", tb_problem_type(problem)->name);
    if (csv->is_all_gemm) {
        for (size_t i = 0; i < TB_COUNT(gemm_fields); i++)
            fprintf(csv->file, "%" PRIu64 ",", problem->field[gemm_fields[i]]);
    } else {
        write_text(csv->file, tb_problem_text(problem, text));
        fprintf(csv->file, "%.0f,%.0f,", problem->op->flops(problem), problem->op->bytes(problem));
    }
}

static void write_row(const tb_csv_report *csv, const tb_bench_case *c, const char *peer, double peer_ms)
{
    write_problem(csv, &c->problem);
    write_text(csv->file, c->set);
    write_text(csv->file, csv->device);
    for (const tb_race_result *ours = c->results; ours < c->results + TB_FIRST_PEER; ours++)
        fprintf(csv->file, "%.6g,%s,%s %s,", ours->ms, tb_source_name(ours->choice.source),
                ours->choice.family, ours->choice.parameters);
    if (peer)
        fprintf(csv->file, "%s,%.6g\n", peer, peer_ms);
    else
        fputs(",\n", csv->file);
}

void tb_csv_report_add(const tb_csv_report *csv, const tb_race_settings *settings, const tb_bench_case *c)
{
    if (!csv->file)
        return;
    size_t rows = 0;
    for (size_t peer = TB_FIRST_PEER; peer < settings->contender_count; peer++)
        if (tb_has_ratio(c, peer)) {
            write_row(csv, c, settings->contenders[peer]->name, c->results[peer].ms);
            rows++;
        }
    if (rows == 0 && tb_has_ratio(c, TB_OURS))
        write_row(csv, c, NULL, 0);
    fflush(csv->file);
}

clblas_status tb_csv_report_close(tb_csv_report *csv)
{
    bool has_failed = csv->file && ferror(csv->file);
    has_failed |= csv->file && fclose(csv->file);
    csv->file = NULL;
    return has_failed ? tb_fail(CLBLAS_BAD_FILE, "%s could not be written", csv->path) : CLBLAS_SUCCESS;
}
