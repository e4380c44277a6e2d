#include "bindings/cblas/objects.h"

#include <link.h>
#include <stdlib.h>
#include <string.h>

static int add_object(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    offload_objects *objects = argument;
    offload_object *items = reallocarray(objects->items, objects->count + 1, sizeof *items);
    if (!items)
        return 1;
    objects->items = items;
    offload_object object = {UINTPTR_MAX, 0, strdup(info->dlpi_name)};
    if (!object.path)
        return 1;
    for (const ElfW(Phdr) *segment = info->dlpi_phdr; segment < info->dlpi_phdr + info->dlpi_phnum;
         segment++) {
        uintptr_t begin = info->dlpi_addr + segment->p_vaddr, end = begin + segment->p_memsz;
        if (segment->p_type != PT_LOAD)
            continue;
        object.begin = begin < object.begin ? begin : object.begin;
        object.end = end > object.end ? end : object.end;
    }
    items[objects->count++] = object;
    return 0;
}

void offload_objects_init(offload_objects *objects)
{
    *objects = (offload_objects){0};
    dl_iterate_phdr(add_object, objects);
}

void offload_objects_close(offload_objects *objects)
{
    for (size_t i = 0; i < objects->count; i++)
        free(objects->items[i].path);
    free(objects->items);
}

const offload_object *offload_objects_find(const offload_objects *objects, uintptr_t address)
{
    for (size_t i = 0; i < objects->count; i++)
        if (address >= objects->items[i].begin && address < objects->items[i].end)
            return &objects->items[i];
    return NULL;
}
