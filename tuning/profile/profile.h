/* What `tuneblas profile` finds is one JSON object, which is also what its text is printed from. */
#ifndef TB_PROFILE_H
#define TB_PROFILE_H

#include "tuning/profile/subject.h"

#include <jansson.h>

typedef struct {
    bool skips_verifying, skips_timing, prints_tensors, lists_pool;
    uint64_t rounds;
} tb_profile_steps;

/* Adds to `report`. *is_right is false after any wrong result. */
clblas_status tb_profile(tb_subject *subject, const tb_profile_steps *steps, json_t *report, bool *is_right);

void tb_profile_print(const json_t *report);

#endif
