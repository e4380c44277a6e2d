/* Starting this program again. */
#ifndef TB_SPAWN_H
#define TB_SPAWN_H

#include "platform/windows/win32.h"

/* The arguments are those of tb_child_start(). The process inherits handles, and starts suspended. */
bool tb_spawn(const char *const *arguments, const char *last_argument, const char *const *variables,
              bool shows_output, PROCESS_INFORMATION *process);

#endif
