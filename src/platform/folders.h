/* Paths and folders. On Windows, paths and all other text are UTF-8. */
#ifndef TB_FOLDERS_H
#define TB_FOLDERS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <tuneblas.h>

enum { TB_PATH_BYTES = 4096 };

/* The separators of the names in a path, with the usual one first, and of the paths in a list. */
#ifdef _WIN32
#define TB_PATH_SEPARATORS "\\/"
#define TB_PATH_LIST_SEPARATOR ";"
#else
#define TB_PATH_SEPARATORS "/"
#define TB_PATH_LIST_SEPARATOR ":"
#endif

bool tb_path_exists(const char *path);
bool tb_path_is_folder(const char *path);

/* "folder/name". */
clblas_status tb_path_join(char path[TB_PATH_BYTES], const char *folder, const char *name);

/* What follows the last separator. */
const char *tb_path_name(const char *path);

/* Makes a folder and its parents. */
clblas_status tb_folder_make(const char *path);

/* Visits a folder's plain files whose names end in `suffix`, in byte order, until a visit fails. Hidden files
 * are left out. */
clblas_status tb_folder_visit(const char *folder, const char *suffix,
                              clblas_status (*visit)(const char *path, void *context), void *context);

#endif
