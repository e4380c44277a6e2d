#include "platform/commands/dynamic_library.h"

#include <dlfcn.h>
#include <string.h>

void *tb_library_open(const char *path)
{
    return dlopen(path, RTLD_NOW);
}

const char *tb_library_bind(void *library, const tb_symbol *symbols, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        void *address = library ? dlsym(library, symbols[i].name) : NULL;
        if (!address) {
            const char *why = dlerror();
            return why ? why : "a symbol is missing";
        }
        memcpy(symbols[i].function, (void *)&address, sizeof address);
    }
    return NULL;
}
