#include "platform/windows/commands/spawn.h"

#include "base/text.h"
#include "platform/commands/this_process.h"

#include <stdlib.h>
#include <string.h>
#include <wchar.h>

/* Backslashes count double before a quote, which may be the closing one. */
static void append_quoted(char line[TB_PATH_BYTES], const char *word)
{
    tb_append(line, TB_PATH_BYTES, *line ? " \"" : "\"");
    for (; *word; word++) {
        char after = word[strspn(word, "\\")];
        tb_append(line, TB_PATH_BYTES, after == '"' || !after ? "\\%c" : "%c", *word);
    }
    tb_append(line, TB_PATH_BYTES, "\"");
}

static bool has_name_of(const wchar_t *entries, const wchar_t *end, const wchar_t *entry)
{
    for (; entries < end; entries += wcslen(entries) + 1)
        if (!_wcsnicmp(entries, entry, wcscspn(entries, L"=") + 1))
            return true;
    return false;
}

/* Entries that each end with a NUL, and then one more NUL. It is malloc'd. */
static wchar_t *make_environment(const char *const *variables)
{
    wchar_t *inherited = GetEnvironmentStringsW();
    size_t length = 0, count = 0;
    while (inherited && inherited[length])
        length += wcslen(inherited + length) + 1;
    while (variables[count])
        count++;
    wchar_t *block = calloc(length + count * TB_PATH_BYTES + 2, sizeof *block), *end = block;
    for (size_t i = 0; block && i < count; i++)
        if (tb_to_wide(variables[i], end))
            end += wcslen(end) + 1;
    const wchar_t *own_end = end;
    for (size_t at = 0; block && at < length; at += wcslen(inherited + at) + 1)
        if (!has_name_of(block, own_end, inherited + at))
            end += wcslen(wcscpy(end, inherited + at)) + 1;
    FreeEnvironmentStringsW(inherited);
    return block;
}

static HANDLE open_output(bool shows_output)
{
    HANDLE output = NULL, self = GetCurrentProcess();
    if (shows_output &&
        DuplicateHandle(self, GetStdHandle(STD_ERROR_HANDLE), self, &output, 0, TRUE, DUPLICATE_SAME_ACCESS))
        return output;
    output = tb_handle_open("NUL", GENERIC_WRITE, OPEN_EXISTING, 0);
    SetHandleInformation(output, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    return output;
}

/* A new process group misses Ctrl-C. With a hidden console of its own, a child also outlasts the closing of
 * ours, until we have saved our work. */
bool tb_spawn(const char *const *arguments, const char *last_argument, const char *const *variables,
              bool shows_output, PROCESS_INFORMATION *process)
{
    char program[TB_PATH_BYTES], line[TB_PATH_BYTES] = "";
    wchar_t wide_program[TB_PATH_BYTES], wide_line[TB_PATH_BYTES];
    if (!tb_program_path(program))
        return false;
    append_quoted(line, program);
    while (*arguments)
        append_quoted(line, *arguments++);
    append_quoted(line, last_argument);

    STARTUPINFOW startup = {sizeof startup, .dwFlags = STARTF_USESTDHANDLES};
    startup.hStdOutput = startup.hStdError = open_output(shows_output);
    wchar_t *environment = make_environment(variables);
    DWORD flags = CREATE_SUSPENDED | CREATE_UNICODE_ENVIRONMENT | CREATE_NEW_PROCESS_GROUP |
                  (shows_output ? 0 : CREATE_NO_WINDOW);
    bool is_started = environment && tb_to_wide(program, wide_program) && tb_to_wide(line, wide_line) &&
                      CreateProcessW(wide_program, wide_line, NULL, NULL, TRUE, flags, environment, NULL,
                                     &startup, process);
    tb_handle_close(startup.hStdError);
    free(environment);
    return is_started;
}
