/* bench_clblast: a CLBlast program, which verifies and times GEMM on a list of shapes. It is linked with
 * CLBlast and calls nothing else to multiply; bench/drop_in/compare runs it with and without the drop-in. */
#include "bench/race/cases.h"
#include "ops/gemm/gemm.h"
#include "platform/commands/this_process.h"

#include <clblast_c.h>

enum { ROUNDS = 5, HALF_ONE = 0x3c00 };

#define SHAPE                                                                                                \
    CLBlastLayoutColMajor, (CLBlastTranspose)desc->trans_a, (CLBlastTranspose)desc->trans_b, desc->m,        \
        desc->n, desc->k
#define MATRIX(x) desc->x.buffer, desc->x.offset, desc->x.ld
#define CALL(single, batched, one, zero)                                                                     \
    (desc->batch == 1 ? single(SHAPE, one, MATRIX(a), MATRIX(b), zero, MATRIX(c), &queue, NULL)              \
                      : batched(SHAPE, one, MATRIX(a), desc->a.stride, MATRIX(b), desc->b.stride, zero,      \
                                MATRIX(c), desc->c.stride, desc->batch, &queue, NULL))

static CLBlastStatusCode multiply(const clblas_gemm_desc *desc, cl_command_queue queue)
{
    switch (desc->type) {
    case CLBLAS_F16:
        return CALL(CLBlastHgemm, CLBlastHgemmStridedBatched, HALF_ONE, 0);
    case CLBLAS_F32:
        return CALL(CLBlastSgemm, CLBlastSgemmStridedBatched, 1, 0);
    case CLBLAS_F64:
        return CALL(CLBlastDgemm, CLBlastDgemmStridedBatched, 1, 0);
    case CLBLAS_C32:
        return CALL(CLBlastCgemm, CLBlastCgemmStridedBatched, (cl_float2){{1}}, (cl_float2){{0}});
    case CLBLAS_C64:
        return CALL(CLBlastZgemm, CLBlastZgemmStridedBatched, (cl_double2){{1}}, (cl_double2){{0}});
    default:
        return CLBlastNotImplemented;
    }
}

static clblas_status enqueue(const tb_contender_call *call)
{
    CLBlastStatusCode code = multiply(call->test->desc, call->queue);
    return code ? tb_fail(CLBLAS_UNSUPPORTED, "refused with %d", code) : CLBLAS_SUCCESS;
}

static void print_row(tb_problem problem, tb_queue_state *queue_state)
{
    static tb_contender program = {"CLBlast", .enqueue = enqueue};
    const tb_race_settings settings = {{&program}, 1, .rounds = ROUNDS};
    uint64_t *f = problem.field;
    /* CLBlast's GEMM has none of these. C's alignment class is derived again, as its type may change. */
    f[TB_GEMM_FP32_OUT] = f[TB_GEMM_BIAS] = f[TB_GEMM_ACTIVATION] = f[TB_GEMM_TF32] = f[TB_GEMM_ALIGN_C] = 0;
    tb_problem_complete(&problem);
    tb_race_result result;
    tb_race_run(&settings, &problem, queue_state, &result);
    printf("%s,", tb_problem_type(&problem)->name);
    for (size_t field = TB_GEMM_M; field <= TB_GEMM_TRANS_B; field++)
        printf("%zu,", (size_t)f[field]);
    printf("%.6g,\"%s\"\n", result.ms, *result.failure ? result.failure : "verified");
    fflush(stdout);
}

static clblas_status print_rows(const tb_bench_cases *cases, tb_target *target)
{
    cl_context context = NULL;
    cl_command_queue queue = NULL;
    tb_queue_state *queue_state = NULL;
    clblas_status status = tb_target_find(target);
    if (status || (status = tb_target_open(target, &context, &queue)))
        return status;
    if (!(status = tb_queue_state_open(queue, &queue_state))) {
        puts("precision,m,n,k,batch,trans_a,trans_b,ms,result");
        for (size_t i = 0; i < cases->count; i++)
            print_row(cases->items[i].problem, queue_state);
        tb_queue_state_close(queue_state);
    }
    CLBlastClearCache();
    tb_target_close(context, queue);
    return status;
}

int main(int argc, char **argv)
{
    tb_program_start(&argc, &argv);
    tb_cli cli = {.name = "bench_clblast",
                  .summary = "Verifies and times CLBlast's GEMM on each shape of a list, and prints CSV.",
                  .example = "bench_clblast --shapes bench/gemm_suite.csv --precision fp16"};
    tb_target target;
    tb_case_source source = {0};
    const char *precision = "fp32";
    tb_cli_target(&cli, &target);
    tb_cli_cases(&cli, &source);
    tb_cli_text(&cli, "precision", "TYPE", &precision, "for rows that name none (fp32)");
    tb_cli_parse(&cli, argc, argv);
    tb_problem_init(&source.base, &tb_gemm_op);
    if (!source.path)
        tb_cli_usage_error(&cli, "give --shapes");
    if (tb_parse_field(&tb_gemm_op.fields[TB_PRECISION], precision, &source.base.field[TB_PRECISION]))
        tb_cli_usage_error(&cli, "%s", clblas_last_error());

    tb_bench_cases cases;
    int exit_code = tb_cases_list(&cli, &source, &cases) || print_rows(&cases, &target) ? tb_cli_failure(&cli)
                                                                                        : TB_EXIT_OK;
    tb_cases_close(&cases);
    return exit_code;
}
