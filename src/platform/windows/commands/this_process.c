#include "platform/commands/this_process.h"

#include "base/array.h"
#include "base/text.h"
#include "platform/windows/win32.h"

#include <fcntl.h>
#include <io.h>
#include <shellapi.h>

typedef struct {
    char **words;
    size_t count;
} word_list;

static UINT shells_code_page;

static char **add_word(word_list *list)
{
    char **word = (char **)TB_TRY_APPEND(list->words, list->count);
    if (!word)
        abort();
    return word;
}

/* Windows shells leave wildcards to the program. As with a POSIX shell, a word that matches nothing stays. */
static bool add_matches(word_list *list, const wchar_t *pattern, const char *text)
{
    WIN32_FIND_DATAW entry;
    char name[TB_PATH_BYTES];
    size_t first = list->count;
    int folder_length = (int)(tb_path_name(text) - text);
    HANDLE search =
        strpbrk(text + folder_length, "*?") ? FindFirstFileW(pattern, &entry) : INVALID_HANDLE_VALUE;
    if (search == INVALID_HANDLE_VALUE)
        return false;
    do
        if (entry.cFileName[0] != L'.' && tb_from_wide(entry.cFileName, name))
            *add_word(list) = tb_try_format("%.*s%s", folder_length, text, name);
    while (FindNextFileW(search, &entry));
    FindClose(search);
    return list->count > first;
}

static void read_arguments(int *argc, char ***argv)
{
    word_list list = {0};
    int count = 0;
    wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), &count);
    if (!wide)
        return;
    for (int i = 0; i < count; i++) {
        int bytes = WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, NULL, 0, NULL, NULL);
        char *text = calloc(bytes + 1, 1);
        if (!text)
            abort();
        WideCharToMultiByte(CP_UTF8, 0, wide[i], -1, text, bytes, NULL, NULL);
        if (i > 0 && add_matches(&list, wide[i], text))
            free(text);
        else
            *add_word(&list) = text;
    }
    LocalFree((void *)wide);
    *argc = (int)list.count;
    add_word(&list);
    *argv = list.words;
}

static void restore_console(void)
{
    fflush(NULL);
    SetConsoleOutputCP(shells_code_page);
}

/* Output that goes to a file has the same bytes as on other systems. */
void tb_program_start(int *argc, char ***argv)
{
    read_arguments(argc, argv);
    _setmode(_fileno(stdout), _O_BINARY);
    _setmode(_fileno(stderr), _O_BINARY);
    shells_code_page = GetConsoleOutputCP();
    if (shells_code_page && SetConsoleOutputCP(CP_UTF8))
        atexit(restore_console);
}

bool tb_program_path(char path[TB_PATH_BYTES])
{
    wchar_t wide[TB_PATH_BYTES];
    DWORD length = GetModuleFileNameW(NULL, wide, TB_PATH_BYTES);
    return length && length < TB_PATH_BYTES && tb_from_wide(wide, path);
}

/* This sets both the system's copy of the environment and the C library's. */
void tb_environment_set(const char *name, const char *value)
{
    wchar_t wide_name[TB_PATH_BYTES], wide_value[TB_PATH_BYTES];
    if (tb_to_wide(name, wide_name) && tb_to_wide(value ? value : "", wide_value))
        _wputenv_s(wide_name, wide_value);
}
