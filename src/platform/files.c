#include "platform/files.h"

#include "platform/system.h"
#include "platform/unique.h"

#include <inttypes.h>
#include <stdlib.h>

clblas_status tb_fail_on_path(const char *path, const char *action)
{
    return tb_fail(CLBLAS_BAD_FILE, "%s: cannot %s: %s", path, action, tb_system_error());
}

static clblas_status fail_too_large(const char *path)
{
    return tb_fail(CLBLAS_BAD_FILE, "%s: larger than the limit of %d MiB", path, TB_FILE_LIMIT >> 20);
}

/* A pipe has no size, so the buffer grows until the end comes. */
static clblas_status read_stream(FILE *file, const char *path, size_t room, char **data, size_t *bytes)
{
    for (;; room *= 2) {
        char *larger = realloc(*data, room + 1);
        if (!larger)
            return tb_fail(CL_OUT_OF_HOST_MEMORY, "%s: out of memory", path);
        *data = larger;
        *bytes += fread(larger + *bytes, 1, room - *bytes, file);
        larger[*bytes] = '\0';
        if (ferror(file))
            return tb_fail_on_path(path, "read");
        if (*bytes > TB_FILE_LIMIT)
            return fail_too_large(path);
        if (feof(file))
            return CLBLAS_SUCCESS;
    }
}

clblas_status tb_stream_read_whole(FILE *file, const char *path, uint64_t size, char **data, size_t *bytes)
{
    *data = NULL;
    *bytes = 0;
    if (size > TB_FILE_LIMIT)
        return fail_too_large(path);
    clblas_status status = read_stream(file, path, (size_t)size + BUFSIZ, data, bytes);
    if (status) {
        free(*data);
        *data = NULL;
    }
    return status;
}

clblas_status tb_file_read(const char *path, char **data, size_t *bytes)
{
    *data = NULL;
    *bytes = 0;
    tb_file_facts facts = {0};
    tb_file_describe(path, &facts);
    FILE *file = tb_stream_open(path, "r");
    if (!file)
        return tb_fail_on_path(path, "open");
    clblas_status status = tb_stream_read_whole(file, path, facts.bytes, data, bytes);
    fclose(file);
    return status;
}

static bool write_whole(const char *path, const char *mode, const void *data, size_t bytes)
{
    FILE *file = tb_stream_open(path, mode);
    if (!file)
        return false;
    bool written = fwrite(data, 1, bytes, file) == bytes && tb_stream_flush_to_disk(file);
    return fclose(file) == 0 && written;
}

clblas_status tb_file_write_and_rename(const char *draft, const char *target, const char *path,
                                       const void *data, size_t bytes)
{
    if (write_whole(draft, "wx", data, bytes) && tb_file_rename(draft, target))
        return CLBLAS_SUCCESS;
    clblas_status status = tb_fail_on_path(path, "write");
    tb_file_unlink(draft);
    return status;
}

clblas_status tb_file_write(const char *path, const void *data, size_t bytes)
{
    tb_path_kind kind = tb_path_kind_of(path);
    if (kind == TB_PATH_STREAM || kind == TB_PATH_FOLDER)
        return write_whole(path, "w", data, bytes) ? CLBLAS_SUCCESS : tb_fail_on_path(path, "write");

    /* A link stays a link: its target is replaced. */
    char resolved[TB_PATH_BYTES], temporary[TB_PATH_BYTES + 32];
    const char *target = tb_path_resolve(path, resolved) ? resolved : path;
    snprintf(temporary, sizeof temporary, "%s.%016" PRIx64 ".tmp", target, tb_unique_number());
    return tb_file_write_and_rename(temporary, target, path, data, bytes);
}

clblas_status tb_file_remove(const char *path)
{
    return tb_file_unlink(path) ? CLBLAS_SUCCESS : tb_fail_on_path(path, "remove");
}
