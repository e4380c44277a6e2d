#include "platform/folders.h"

#include "base/array.h"
#include "base/text.h"
#include "platform/system.h"

bool tb_path_exists(const char *path)
{
    return tb_path_kind_of(path) != TB_PATH_MISSING;
}

bool tb_path_is_folder(const char *path)
{
    return tb_path_kind_of(path) == TB_PATH_FOLDER;
}

clblas_status tb_path_join(char path[TB_PATH_BYTES], const char *folder, const char *name)
{
    if (snprintf(path, TB_PATH_BYTES, "%s%c%s", folder, TB_PATH_SEPARATORS[0], name) >= TB_PATH_BYTES)
        return tb_fail(CLBLAS_BAD_FILE, "%.200s: the path is too long", folder);
    return CLBLAS_SUCCESS;
}

const char *tb_path_name(const char *path)
{
    const char *name = path + tb_path_root_length(path);
    for (const char *separator; (separator = strpbrk(name, TB_PATH_SEPARATORS));)
        name = separator + 1;
    return name;
}

clblas_status tb_folders_make(const char *path, bool is_private)
{
    char partial[TB_PATH_BYTES];
    clblas_status status = tb_path_join(partial, path, "");
    if (status)
        return status;
    for (char *end = partial + tb_path_root_length(partial); (end = strpbrk(end, TB_PATH_SEPARATORS));) {
        char separator = *end;
        *end = '\0';
        /* Another process may make it between the first look and our attempt. */
        if (!tb_path_is_folder(partial) && !tb_folder_make_one(partial, is_private)) {
            status = tb_fail_on_path(partial, "make the folder");
            if (!tb_path_is_folder(partial))
                return status;
        }
        *end++ = separator;
    }
    return CLBLAS_SUCCESS;
}

clblas_status tb_folder_make(const char *path)
{
    return tb_folders_make(path, false);
}

typedef struct {
    const char *suffix;
    char **names;
    size_t count;
} name_list;

static clblas_status keep_if_wanted(const char *name, void *context)
{
    name_list *list = context;
    size_t length = strlen(name), suffix_length = strlen(list->suffix);
    if (name[0] == '.' || length <= suffix_length ||
        !tb_same_word(name + length - suffix_length, list->suffix))
        return CLBLAS_SUCCESS;
    char **kept = (char **)TB_TRY_APPEND(list->names, list->count);
    return kept && (*kept = tb_try_format("%s", name)) ? CLBLAS_SUCCESS : tb_out_of_memory();
}

static int by_bytes(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

clblas_status tb_folder_visit(const char *folder, const char *suffix,
                              clblas_status (*visit)(const char *path, void *context), void *context)
{
    name_list list = {.suffix = suffix};
    clblas_status status = tb_folder_list(folder, keep_if_wanted, &list);
    if (!status && list.count)
        qsort((void *)list.names, list.count, sizeof *list.names, by_bytes);
    for (size_t i = 0; i < list.count; i++) {
        char path[TB_PATH_BYTES];
        if (!status && !(status = tb_path_join(path, folder, list.names[i])) &&
            tb_path_kind_of(path) == TB_PATH_FILE)
            status = visit(path, context);
        free(list.names[i]);
    }
    free((void *)list.names);
    return status;
}
