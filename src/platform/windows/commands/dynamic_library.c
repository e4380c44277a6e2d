#include "platform/commands/dynamic_library.h"

#include "platform/windows/win32.h"

#include <string.h>

/* A library that is named with its folder finds the ones that it needs there too. */
void *tb_library_open(const char *path)
{
    wchar_t wide[TB_PATH_BYTES], full[TB_PATH_BYTES];
    if (!tb_to_wide(path, wide))
        return NULL;
    if (tb_path_name(path) == path)
        return LoadLibraryW(wide);
    DWORD length = GetFullPathNameW(wide, TB_PATH_BYTES, full, NULL);
    return length && length < TB_PATH_BYTES ? LoadLibraryExW(full, NULL, LOAD_WITH_ALTERED_SEARCH_PATH)
                                            : NULL;
}

const char *tb_library_bind(void *library, const tb_symbol *symbols, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        FARPROC address = library ? GetProcAddress(library, symbols[i].name) : NULL;
        if (!address)
            return tb_system_error();
        memcpy(symbols[i].function, &address, sizeof address);
    }
    return NULL;
}
