/* What contributed files would change in the database. */
#ifndef TB_REVIEW_H
#define TB_REVIEW_H

#include "results/results.h"

/* Prints each entry and model of the database that one of the files would displace, taking the files in turn.
 * Returns how many of those would give way to a much thinner search. */
size_t tb_review(const tb_results *database, const tb_results *files, size_t file_count);

/* Removes the sections that hold only the library's own choice, unsearched. Returns how many. */
size_t tb_drop_unsearched(tb_results *results);

#endif
