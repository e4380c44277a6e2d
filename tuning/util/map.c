#include "tuning/util/map.h"

#include "tuning/util/util.h"

#define XXH_INLINE_ALL
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

struct tb_map_slot {
    uint64_t key;
    size_t value_plus_one; /* 0 in a free slot */
};

static struct tb_map_slot *find(const tb_map *map, uint64_t key)
{
    size_t i = key & (map->capacity - 1);
    while (map->slots[i].value_plus_one && map->slots[i].key != key)
        i = (i + 1) & (map->capacity - 1);
    return &map->slots[i];
}

bool tb_map_get(const tb_map *map, uint64_t key, size_t *value)
{
    size_t stored = map->count ? find(map, key)->value_plus_one : 0;
    if (stored && value)
        *value = stored - 1;
    return stored;
}

static void enlarge(tb_map *map)
{
    tb_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->slots = tb_allocate(map->capacity, sizeof *map->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].value_plus_one)
            *find(map, old.slots[i].key) = old.slots[i];
    free(old.slots);
}

void tb_map_put(tb_map *map, uint64_t key, size_t value)
{
    if (2 * map->count >= map->capacity)
        enlarge(map);
    struct tb_map_slot *slot = find(map, key);
    map->count += !slot->value_plus_one;
    *slot = (struct tb_map_slot){key, value + 1};
}

void tb_map_close(tb_map *map)
{
    free(map->slots);
    *map = (tb_map){0};
}

uint64_t tb_hash(const void *data, size_t bytes, uint64_t seed)
{
    return XXH64(data, bytes, seed);
}

uint64_t tb_hash_text(const char *text, uint64_t seed)
{
    return tb_hash(text, strlen(text), seed);
}

uint64_t tb_hash_config(const tb_config *config, uint64_t seed)
{
    return tb_hash(config->values, sizeof config->values, tb_hash_text(config->family->name, seed));
}
