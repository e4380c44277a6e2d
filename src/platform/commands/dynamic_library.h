/* Libraries that are loaded at run time. */
#ifndef TB_DYNAMIC_LIBRARY_H
#define TB_DYNAMIC_LIBRARY_H

#include <stddef.h>

/* The file of a library, from its name and the version of its interface. */
#if defined(_WIN32)
#define TB_LIBRARY_FILE(name, version) name ".dll"
#elif defined(__APPLE__)
#define TB_LIBRARY_FILE(name, version) "lib" name "." version ".dylib"
#elif defined(__ANDROID__)
#define TB_LIBRARY_FILE(name, version) "lib" name ".so"
#else
#define TB_LIBRARY_FILE(name, version) "lib" name ".so." version
#endif

typedef struct {
    const char *name;
    void *function; /* the address of the pointer that gets it */
} tb_symbol;

/* NULL if it cannot be loaded. A name without a folder is looked for in the system's usual places. */
void *tb_library_open(const char *path);

/* Returns NULL, or why a symbol is missing. The library may be the NULL that opening it has just given. */
const char *tb_library_bind(void *library, const tb_symbol *symbols, size_t count);

#endif
