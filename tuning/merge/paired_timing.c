#include "tuning/merge/paired_timing.h"

#include "base/bits.h"
#include "tuning/util/statistics.h"

#include <math.h>
#include <stdlib.h>

void tb_time_in_pairs(double (*measure)(int side, void *context), void *context, tb_paired_timing *timing)
{
    double times[2][TB_MOST_PAIRED_ROUNDS], last[2] = {0, 0};
    *timing = (tb_paired_timing){0};
    int lead = 0;
    while (timing->rounds < TB_MOST_PAIRED_ROUNDS && abs(lead) < TB_DECISIVE_LEAD &&
           isfinite(last[0] + last[1])) {
        int round = timing->rounds++, first = tb_bit_count(round) % 2;
        last[first] = times[first][round] = measure(first, context);
        last[!first] = times[!first][round] = measure(!first, context);
        if (last[0] != last[1])
            timing->wins[last[1] < last[0]]++;
        lead = timing->wins[1] - timing->wins[0];
    }
    for (int side = 0; side < 2; side++)
        timing->ms[side] = isfinite(last[side]) ? tb_median(times[side], (size_t)timing->rounds) : INFINITY;
    bool has_failure = isinf(last[0] + last[1]);
    timing->winner = has_failure ? isfinite(last[1]) : lead > 0;
    timing->is_tie = has_failure ? last[0] == last[1] : lead == 0;
}
