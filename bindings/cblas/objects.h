/* The executable and the shared libraries of this process. */
#ifndef TUNEBLAS_CBLAS_OBJECTS_H
#define TUNEBLAS_CBLAS_OBJECTS_H

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uintptr_t begin, end;
    char *path; /* empty for the executable */
} offload_object;

typedef struct {
    offload_object *items; /* in the order of loading */
    size_t count;
} offload_objects;

/* The list is cut short if memory runs out. */
void offload_objects_init(offload_objects *objects);
void offload_objects_close(offload_objects *objects);

/* The object that holds the address, or NULL. */
const offload_object *offload_objects_find(const offload_objects *objects, uintptr_t address);

#endif
