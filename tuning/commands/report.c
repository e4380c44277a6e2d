#include "tuning/report/report.h"

#include "base/array.h"
#include "platform/commands/memory_stream.h"
#include "platform/files.h"
#include "tuning/cli/cli.h"
#include "tuning/cli/inputs.h"
#include "tuning/commands/commands.h"

enum { USUAL_DETAILS = 20 };

static clblas_status write_report(const tb_results *results, const char *path, size_t detailed)
{
    tb_memory_stream page;
    clblas_status status = tb_memory_stream_open(&page);
    if (status)
        return status;
    size_t shapes = tb_report_write(page.file, results, detailed);
    status = tb_memory_stream_close(&page);
    if (!status)
        status = shapes ? tb_file_write(path, page.text, page.bytes)
                        : tb_fail(CLBLAS_BAD_FILE, "these files have no time that this version can use");
    if (!status)
        tb_print(stdout, "Wrote %s: %zu shape%s\n", path, shapes, shapes == 1 ? "" : "s");
    free(page.text);
    return status;
}

int tb_command_report(int argc, char **argv)
{
    tb_cli cli = {"tuneblas report", "RESULTS...",
                  "Draws result files, or folders of them, as one HTML page that needs no other file.",
                  .example = "tuneblas report tuneblas_xgemm_32.json --output report.html"};
    const char *output = "tuneblas_report.html";
    uint64_t detailed = USUAL_DETAILS;
    tb_cli_output(&cli, "output", "FILE", &output, "the page (tuneblas_report.html)");
    tb_cli_integer(&cli, "details", "N", &detailed, "plot the N shapes that take the most time (20)");
    int first = tb_cli_parse(&cli, argc, argv);
    if (first == argc)
        tb_cli_usage_error(&cli, "name a result file");
    tb_results results = {0};
    clblas_status status = tb_inputs_read(&results, argv + first, argc - first);
    if (!status)
        status = write_report(&results, output, detailed);
    tb_results_close(&results);
    return status ? tb_cli_failure(&cli) : TB_EXIT_OK;
}
