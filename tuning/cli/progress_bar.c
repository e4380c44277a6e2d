#include "tuning/cli/progress_bar.h"

#include "base/text.h"
#include "platform/commands/terminal.h"

#include <stdio.h>

enum { CELLS = 16, LINE_BYTES = 512 };

void tb_progress_bar_draw(double part, const char *text)
{
    char line[LINE_BYTES] = "[";
    for (int i = 0; i < CELLS; i++)
        line[1 + i] = i < part * CELLS ? '#' : '.';
    tb_append(line, sizeof line, "] %s", text);
    fprintf(stderr, "\r%.*s\033[K", tb_terminal_columns() - 1, line);
}

void tb_progress_bar_clear(void)
{
    fputs("\r\033[K", stderr);
}
