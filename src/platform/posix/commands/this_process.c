#include "platform/commands/this_process.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __APPLE__
#include <mach-o/dyld.h>
#endif

void tb_program_start(int *argc, char ***argv) // NOLINT(readability-non-const-parameter)
{
    (void)argc, (void)argv;
}

bool tb_program_path(char path[TB_PATH_BYTES])
{
#ifdef __APPLE__
    char link[TB_PATH_BYTES];
    return _NSGetExecutablePath(link, &(uint32_t){sizeof link}) == 0 && realpath(link, path);
#else
    return realpath("/proc/self/exe", path);
#endif
}

void tb_environment_set(const char *name, const char *value)
{
    if (value)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

bool tb_run_in_copy(int (*work)(void *context, void *result), void *context, void *result,
                    size_t result_bytes)
{
    int ends[2], status = -1;
    if (pipe(ends) != 0)
        return false;
    pid_t child = fork();
    if (child == 0)
        exit(work(context, result) || write(ends[1], result, result_bytes) != (ssize_t)result_bytes);
    close(ends[1]);
    bool has_result = read(ends[0], result, result_bytes) == (ssize_t)result_bytes;
    close(ends[0]);
    return child > 0 && waitpid(child, &status, 0) == child && status == 0 && has_result;
}
