#include "bindings/cblas/host.h"

#include "bindings/cblas/hash.h"
#include "bindings/cblas/objects.h"
#include "bindings/cblas/settings.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>

enum { PAGE_BYTES = 4096 };

/* Looks in a library and in those that it needs, which can include this one. */
static void *find_through(const offload_objects *objects, const char *path, int flags, const char *name)
{
    void *library = *path ? dlopen(path, RTLD_LAZY | flags) : NULL;
    if (!library)
        return NULL;
    void *function = dlsym(library, name);
    dlclose(library);
    const offload_object *self = offload_objects_find(objects, (uintptr_t)find_through);
    return offload_objects_find(objects, (uintptr_t)function) == self ? NULL : function;
}

/* Python loads each module with RTLD_LOCAL, so its BLAS is among the libraries that the caller needs. After a
 * tail call the caller is not known, and any BLAS of the process serves. */
static void *find_local(const char *name, uintptr_t caller, offload_host *host)
{
    offload_objects objects;
    offload_objects_init(&objects);
    const offload_object *object = offload_objects_find(&objects, caller);
    host->callers = object ? object->begin : caller / PAGE_BYTES * PAGE_BYTES;
    host->callers_bytes = object ? object->end - object->begin : PAGE_BYTES;
    void *function = object ? find_through(&objects, object->path, RTLD_NOLOAD, name) : NULL;
    for (size_t i = 0; !function && i < objects.count; i++)
        function = find_through(&objects, objects.items[i].path, RTLD_NOLOAD, name);
    const char *named = offload_variable("TUNEBLAS_OFFLOAD_BLAS");
    if (!function && !(named && strcmp(named, "none") == 0)) {
        static atomic_flag has_reported = ATOMIC_FLAG_INIT;
        function = find_through(&objects, named ? named : "libblas.so.3", RTLD_NODELETE, name);
        if (!function && named && !atomic_flag_test_and_set(&has_reported))
            offload_say("TUNEBLAS_OFFLOAD_BLAS is \"%s\", which cannot be loaded or has no %s", named, name);
    }
    offload_objects_close(&objects);
    return function;
}

/* Keeps the function's library in memory, whatever the program closes, and returns a hash of its path. */
static uint64_t pin_library(void *function)
{
    Dl_info info;
    if (!function || !dladdr(function, &info))
        return 0;
    void *library = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE);
    if (library)
        dlclose(library);
    /* Debian switches between BLAS libraries by a symbolic link. */
    char *path = realpath(info.dli_fname, NULL);
    uint64_t hash = offload_hash_text(OFFLOAD_HASH_START, path);
    free(path);
    return hash;
}

offload_host offload_host_find(offload_symbol *symbol, uintptr_t caller)
{
    const offload_host *known = offload_host_known(symbol, caller);
    if (known)
        return *known;
    /* As in the dynamic linker, a global definition comes first, for every caller. */
    offload_host host = {.callers_bytes = UINTPTR_MAX};
    void *function = dlsym(RTLD_NEXT, symbol->name);
    if (!function)
        function = find_local(symbol->name, caller, &host);
    host.function = (offload_pointer)function;
    host.library = pin_library(function);
    dlerror();
    offload_host *kept = malloc(sizeof *kept);
    if (kept) {
        *kept = host;
        while (!atomic_compare_exchange_weak(&symbol->hosts, &kept->next, kept))
            continue;
    }
    return host;
}

/* A weak reference makes the linker export the program's definition. */
extern void xerbla_(const char *name, const int *position, size_t name_length) __attribute__((weak));
extern void cblas_xerbla(int position, const char *name, const char *format, ...) __attribute__((weak));

void offload_xerbla(const offload_symbol *symbol, int position)
{
    char name[8];
    size_t length = (size_t)snprintf(name, sizeof name, "%-6s", symbol->function->name);
    for (size_t i = 0; i < length; i++)
        name[i] = name[i] >= 'a' ? (char)(name[i] - 'a' + 'A') : name[i];
    if (!symbol->is_fortran && cblas_xerbla)
        cblas_xerbla(position, symbol->name, "");
    else if (xerbla_)
        xerbla_(name, &(int){position - !symbol->is_fortran}, length);
    else
        offload_say("argument %d of %s has an illegal value", position, symbol->name);
}
