/* A bar on stderr, for when that is a terminal. */
#ifndef TB_PROGRESS_BAR_H
#define TB_PROGRESS_BAR_H

/* Replaces the last bar. `part` is from 0 to 1, and the text follows the bar. */
void tb_progress_bar_draw(double part, const char *text);

void tb_progress_bar_clear(void);

#endif
