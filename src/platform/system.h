/* What this folder's common sources and each system's own sources need from each other. Nothing outside the
 * folder includes this. */
#ifndef TB_SYSTEM_H
#define TB_SYSTEM_H

#include "base/status.h"
#include "platform/folders.h"

#include <stdio.h>

/* The common sources have these. */

/* "PATH: cannot ACTION: " and the system's last error. */
clblas_status tb_fail_on_path(const char *path, const char *action);

/* `size` is only a hint, since a pipe has none. */
clblas_status tb_stream_read_whole(FILE *file, const char *path, uint64_t size, char **data, size_t *bytes);

/* Writes a new file and renames it to `target`. An error names `path`. */
clblas_status tb_file_write_and_rename(const char *draft, const char *target, const char *path,
                                       const void *data, size_t bytes);

/* Makes a folder and its parents, for their owner alone if `is_private`. */
clblas_status tb_folders_make(const char *path, bool is_private);

/* Each system has these. Those that return false leave the cause for tb_system_error(). */

/* The words for this thread's last failure. */
const char *tb_system_error(void);

/* A stream is a pipe or a device. Links are followed. */
typedef enum { TB_PATH_MISSING, TB_PATH_FILE, TB_PATH_FOLDER, TB_PATH_STREAM } tb_path_kind;
tb_path_kind tb_path_kind_of(const char *path);

bool tb_path_is_link(const char *path);

/* The length of the part that cannot be made, such as "/", "C:\" or "\\server\share\". */
size_t tb_path_root_length(const char *path);

/* The path without links. */
bool tb_path_resolve(const char *path, char resolved[TB_PATH_BYTES]);

/* Returns once what was written would survive a power cut. */
bool tb_stream_flush_to_disk(FILE *file);

/* Replaces a file that has the new name. Windows first waits a moment for those who have it open. */
bool tb_file_rename(const char *path, const char *new_path);

/* True if the file is gone already. */
bool tb_file_unlink(const char *path);

bool tb_folder_make_one(const char *path, bool is_private);
bool tb_folder_remove_if_empty(const char *path);

/* Visits each name in a folder, in any order, until a visit fails. */
clblas_status tb_folder_list(const char *folder, clblas_status (*visit)(const char *name, void *context),
                             void *context);

#endif
