/* A stream whose text ends up in memory. */
#ifndef TB_MEMORY_STREAM_H
#define TB_MEMORY_STREAM_H

#include <stdio.h>
#include <tuneblas.h>

/* It must stay at one address while it is open. */
typedef struct {
    FILE *file;
    char *text; /* malloc'd, and the caller's after closing, even if that fails */
    size_t bytes;
} tb_memory_stream;

clblas_status tb_memory_stream_open(tb_memory_stream *stream);
clblas_status tb_memory_stream_close(tb_memory_stream *stream);

#endif
