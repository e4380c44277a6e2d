/* An entry is written under a temporary name and renamed to its key, so readers and writers need no lock. */
#include "runtime/cache.h"

#include "base/array.h"
#include "base/options.h"
#include "platform/environment.h"
#include "platform/files.h"
#include "platform/marker.h"
#include "platform/private_files.h"
#include "platform/unique.h"

#include <inttypes.h>
#include <stdio.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* Part of every key. Change it when the header changes, or when the self-check becomes stricter. */
#define FORMAT "tuneblas cache 1"
#define SUFFIX ".kernel"
#define MARKER_TAG "-check"

enum { KEY_DIGITS = 32, NAME_BYTES = 64 };

typedef struct {
    XXH128_hash_t checksum; /* of the rest of the file */
    tb_cache_key key;
    uint64_t is_right;
} header;

tb_cache_key tb_cache_key_of(const tb_device *device, const char *source, const char *options)
{
    const char *texts[] = {FORMAT,         clblas_version(), source,
                           options,        device->name,     device->board,
                           device->vendor, device->platform, device->platform_version,
                           device->driver, device->c_version};
    XXH3_state_t state;
    XXH3_INITSTATE(&state);
    XXH3_128bits_reset(&state);
    for (size_t i = 0; i < TB_COUNT(texts); i++)
        XXH3_128bits_update(&state, texts[i], strlen(texts[i]) + 1);
    XXH128_hash_t hash = XXH3_128bits_digest(&state);
    return (tb_cache_key){{hash.high64, hash.low64}};
}

bool tb_cache_is_on(void)
{
    return tb_option_bytes(TB_OPTION_CACHE_LIMIT) > 0 && !tb_option_disables("cache");
}

bool tb_cache_folder(char folder[TB_PATH_BYTES])
{
    return tb_option_text(TB_OPTION_CACHE_DIR, folder) || tb_user_folder(TB_USER_CACHE, folder);
}

static clblas_status entry_path(const char *folder, tb_cache_key key, const char *tag,
                                char path[TB_PATH_BYTES])
{
    char name[NAME_BYTES];
    snprintf(name, sizeof name, "%016" PRIx64 "%016" PRIx64 "%s" SUFFIX, key.words[0], key.words[1], tag);
    return tb_path_join(path, folder, name);
}

static bool find_entry(tb_cache_key key, const char *tag, char path[TB_PATH_BYTES])
{
    char folder[TB_PATH_BYTES];
    return tb_cache_is_on() && tb_cache_folder(folder) && !entry_path(folder, key, tag, path) &&
           tb_path_exists(path) && !tb_private_folder_check(folder, false);
}

static XXH128_hash_t checksum_of(const char *file, size_t bytes)
{
    return XXH3_128bits(file + sizeof(XXH128_hash_t), bytes - sizeof(XXH128_hash_t));
}

static bool is_intact(const char *file, size_t bytes, tb_cache_key key, header *head)
{
    if (bytes <= sizeof *head)
        return false;
    memcpy(head, file, sizeof *head);
    return XXH128_isEqual(head->checksum, checksum_of(file, bytes)) && !memcmp(&head->key, &key, sizeof key);
}

bool tb_cache_get(tb_cache_key key, tb_cache_entry *entry)
{
    char path[TB_PATH_BYTES], *file;
    size_t bytes;
    header head;
    if (!find_entry(key, "", path))
        return false;
    if (tb_private_file_read(path, &file, &bytes)) {
        tb_log("ignoring %s", clblas_last_error());
        return false;
    }
    if (!is_intact(file, bytes, key, &head)) {
        tb_log("ignoring %s: it is damaged", path);
        free(file);
        return false;
    }
    *entry = (tb_cache_entry){head.is_right, file, bytes - sizeof head};
    memmove(file, file + sizeof head, entry->bytes + 1);
    return true;
}

void tb_cache_remove(tb_cache_key key)
{
    char path[TB_PATH_BYTES];
    if (find_entry(key, "", path))
        tb_file_remove(path);
}

static bool open_for_writing(char folder[TB_PATH_BYTES])
{
    if (!tb_cache_is_on() || !tb_cache_folder(folder))
        return false;
    if (!tb_private_folder_make(folder) && !tb_private_folder_check(folder, true))
        return true;
    tb_log("not caching: %s", clblas_last_error());
    return false;
}

bool tb_cache_is_writable(void)
{
    char folder[TB_PATH_BYTES];
    return open_for_writing(folder);
}

/* The temporary file is named like an entry, so that trimming removes it if its writer is killed. */
static clblas_status write_entry(const char *folder, tb_cache_key key, const tb_cache_entry *entry)
{
    char path[TB_PATH_BYTES], temporary[TB_PATH_BYTES], tag[NAME_BYTES / 3];
    snprintf(tag, sizeof tag, "-%016" PRIx64, tb_unique_number());
    if (entry_path(folder, key, "", path) || entry_path(folder, key, tag, temporary))
        return CLBLAS_BAD_FILE;
    size_t bytes = sizeof(header) + entry->bytes;
    header *file = malloc(bytes);
    if (!file)
        return tb_out_of_memory();
    *file = (header){.key = key, .is_right = entry->is_right};
    memcpy(file + 1, entry->data, entry->bytes);
    file->checksum = checksum_of((const char *)file, bytes);
    clblas_status status = tb_private_file_write(path, temporary, file, bytes);
    free(file);
    return status;
}

void tb_cache_put(tb_cache_key key, const tb_cache_entry *entry)
{
    char folder[TB_PATH_BYTES];
    tb_cache_usage usage;
    size_t limit = tb_option_bytes(TB_OPTION_CACHE_LIMIT);
    if (sizeof(header) + entry->bytes > limit)
        tb_log("not caching: %zu bytes are more than TUNEBLAS_CACHE_LIMIT", entry->bytes);
    else if (open_for_writing(folder) &&
             (write_entry(folder, key, entry) || tb_cache_trim(folder, limit, &usage)))
        tb_log("not caching: %s", clblas_last_error());
}

int tb_cache_begin_check(tb_cache_key key)
{
    char folder[TB_PATH_BYTES], path[TB_PATH_BYTES];
    bool has_path = open_for_writing(folder) && !entry_path(folder, key, MARKER_TAG, path);
    return has_path ? tb_marker_open(path) : TB_NO_MARKER;
}

void tb_cache_end_check(tb_cache_key key, int marker, bool removes_marker)
{
    char path[TB_PATH_BYTES];
    if (removes_marker && find_entry(key, MARKER_TAG, path))
        tb_file_remove(path);
    tb_marker_close(marker);
}

bool tb_cache_has_unfinished_check(tb_cache_key key)
{
    /* Indexed by the number of unfinished checks in a row. */
    static const uint64_t expiry_hours[] = {0, 1, 24, 720};
    char path[TB_PATH_BYTES];
    uint64_t seconds = 0;
    uint64_t attempts = find_entry(key, MARKER_TAG, path) ? tb_marker_attempts(path, &seconds) : 0;
    return seconds / 3600 <
           expiry_hours[attempts < TB_COUNT(expiry_hours) ? attempts : TB_COUNT(expiry_hours) - 1];
}

typedef struct {
    char name[NAME_BYTES];
    tb_file_facts facts;
} listed_file;

typedef struct {
    listed_file *files;
    size_t count;
} listing;

static clblas_status list_if_entry(const char *path, void *context)
{
    listing *list = context;
    const char *name = tb_path_name(path);
    tb_file_facts facts;
    if (strspn(name, "0123456789abcdef") != KEY_DIGITS || strlen(name) >= NAME_BYTES ||
        !tb_file_describe(path, &facts))
        return CLBLAS_SUCCESS;
    listed_file *file = TB_TRY_APPEND(list->files, list->count);
    if (!file)
        return tb_out_of_memory();
    memcpy(file->name, name, strlen(name) + 1);
    file->facts = facts;
    return CLBLAS_SUCCESS;
}

static int latest_first(const void *a, const void *b)
{
    return TB_ORDER(((const listed_file *)b)->facts.touched_ns, ((const listed_file *)a)->facts.touched_ns);
}

clblas_status tb_cache_trim(const char *folder, uint64_t limit, tb_cache_usage *usage)
{
    listing list = {0};
    *usage = (tb_cache_usage){0};
    clblas_status status = tb_folder_visit(folder, SUFFIX, list_if_entry, &list);
    if (list.count)
        qsort(list.files, list.count, sizeof *list.files, latest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < list.count && !status; i++) {
        char path[TB_PATH_BYTES];
        total += list.files[i].facts.bytes;
        if (limit && total <= limit)
            *usage = (tb_cache_usage){i + 1, total};
        else if (!(status = tb_path_join(path, folder, list.files[i].name)))
            status = tb_file_remove(path);
    }
    free(list.files);
    return status;
}
