#include "tuning/cli/inputs.h"

#include "base/text.h"
#include "select/sources.h"
#include "tuning/cli/cli.h"

#include <inttypes.h>

enum { MOST_NOTES = 20 };

static void print_note(size_t index, const char *note)
{
    if (index <= MOST_NOTES)
        tb_print(stderr, "note: %s\n", index < MOST_NOTES ? note : "and more");
}

clblas_status tb_inputs_read(tb_results *results, char *const *paths, int count)
{
    clblas_status status = CLBLAS_SUCCESS;
    size_t first_note = results->note_count;
    for (int i = 0; i < count && !status; i++)
        status = tb_results_read(results, paths[i]);
    for (size_t i = first_note; i < results->note_count; i++)
        print_note(i - first_note, results->notes[i]);
    return status;
}

void tb_inputs_warn_of_sources(const tb_device *device)
{
    tb_sources sources;
    tb_sources_lock(device, NULL, &sources);
    for (size_t i = 0; tb_sources_note(i); i++)
        print_note(i, tb_sources_note(i));
    tb_sources_unlock();
}

clblas_status tb_fail_without_times(void)
{
    return tb_fail(CLBLAS_BAD_FILE,
                   "nothing to learn from: no time in these files is of a current TuneBLAS kernel");
}

void tb_check_range(const tb_cli *cli, const char *flag, uint64_t value, unsigned least, unsigned most)
{
    if (value < least || value > most)
        tb_cli_usage_error(cli, "--%s must be from %u to %u", flag, least, most);
}

const char *tb_source_name(clblas_source source)
{
    static const char *const names[] = {"none", "user", "builtin", "imported", "architecture", "default"};
    return source < TB_COUNT(names) ? names[source] : "other";
}
