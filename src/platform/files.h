/* Whole files. Throughout this folder, a failure on a file is CLBLAS_BAD_FILE and names the path. */
#ifndef TB_FILES_H
#define TB_FILES_H

#include "platform/folders.h"

#include <stdio.h>

enum { TB_FILE_LIMIT = 256 << 20 };

/* fopen() for the modes "r", "w" and "wx". Line ends are not translated, and no child inherits the file. */
FILE *tb_stream_open(const char *path, const char *mode);

/* Reads a whole file of up to TB_FILE_LIMIT bytes. *data is malloc'd, with a NUL after its bytes. */
clblas_status tb_file_read(const char *path, char **data, size_t *bytes);

/* Writes under a temporary name and renames, so that readers see the old file or the new one, even after
 * a power cut. A path that names a pipe or a device is written in place. */
clblas_status tb_file_write(const char *path, const void *data, size_t bytes);

/* Whether tb_file_write() could be expected to succeed. Nothing is written. */
clblas_status tb_file_check_writable(const char *path);

/* Whether both paths lead to one plain file, through whatever links. */
bool tb_same_file(const char *a, const char *b);

typedef struct {
    uint64_t bytes;
    int64_t touched_ns; /* when it was last written, or read by tb_private_file_read() */
} tb_file_facts;

bool tb_file_describe(const char *path, tb_file_facts *facts);

/* A file that is gone already is no error. */
clblas_status tb_file_remove(const char *path);

#endif
