/* The table for people and the CSV for programs. A ratio is the peer's time over ours. */
#ifndef TB_BENCH_REPORT_H
#define TB_BENCH_REPORT_H

#include "bench/gemm/race.h"

void tb_race_print_header(const tb_lineup *lineup, const tb_type *type);
void tb_race_print(const tb_lineup *lineup, const tb_race *race);

/* Against each peer: the geometric mean and the worst ratio, for all races, the large ones and each set. */
void tb_races_print_summary(const tb_lineup *lineup, const tb_race *races, size_t count);

void tb_race_write_header(FILE *csv);

/* A row for each peer that ran; without one, a row with our times alone. */
void tb_race_write(FILE *csv, const tb_lineup *lineup, const tb_race *race);

#endif
