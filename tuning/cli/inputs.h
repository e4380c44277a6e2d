/* Result files as the commands' operands. */
#ifndef TB_INPUTS_H
#define TB_INPUTS_H

#include "results/results.h"
#include "tuning/cli/cli.h"

/* Reads files and folders, and prints what is stale or skipped in them on stderr. */
clblas_status tb_inputs_read(tb_results *results, char *const *paths, int count);

/* Prints the same for the user's store and TUNEBLAS_RESULTS. */
void tb_inputs_warn_of_sources(const tb_device *device);

/* The error of a command whose files hold no time that it can use. */
clblas_status tb_fail_without_times(void);

/* Exits with a usage error unless the flag's value is in the range. */
void tb_check_range(const tb_cli *cli, const char *flag, uint64_t value, unsigned least, unsigned most);

/* "user", "builtin" and so on. */
const char *tb_source_name(clblas_source source);

#endif
