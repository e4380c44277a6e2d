/* Fewer programs in a model's pool. A program whose sizes change, as a token count does, meets every config
 * that is the fastest for some size, and waits for each to be built, however little it gains. */
#ifndef TB_PRUNE_H
#define TB_PRUNE_H

#include "tuning/learn/learn.h"

/* Step by step, puts a price on a program or removes it, where that saves the workloads most builds for the
 * speed that it costs. Speed is the geometric mean over the survey, and also over its shapes of 1 GFLOP or
 * more; neither loses more than the fraction `most_loss`. Each step is printed to `report`. */
void tb_model_prune(tb_model *model, const tb_survey *survey, const tb_shapes *workloads,
                    size_t workload_count, double most_loss, FILE *report);

#endif
