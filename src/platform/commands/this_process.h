/* The running program. */
#ifndef TB_THIS_PROCESS_H
#define TB_THIS_PROCESS_H

#include "platform/folders.h"

/* Every main() calls this first. On Windows it replaces the arguments by UTF-8 ones with their wildcards
 * expanded, and sets up the console. */
void tb_program_start(int *argc, char ***argv);

/* Its executable. False if that is not known. */
bool tb_program_path(char path[TB_PATH_BYTES]);

/* A NULL value removes the variable. */
void tb_environment_set(const char *name, const char *value);

/* Calls `work` in a copy of this process, and hands back the result that it fills in. False unless `work`
 * returns 0. OpenCL drivers do not survive the copy, so the caller must not have used one. It is for the
 * benchmarks, and Windows lacks it. */
bool tb_run_in_copy(int (*work)(void *context, void *result), void *context, void *result,
                    size_t result_bytes);

#endif
