#include "platform/commands/memory_stream.h"

#include "base/array.h"

clblas_status tb_memory_stream_open(tb_memory_stream *stream)
{
    *stream = (tb_memory_stream){0};
    stream->file = open_memstream(&stream->text, &stream->bytes);
    return stream->file ? CLBLAS_SUCCESS : tb_out_of_memory();
}

clblas_status tb_memory_stream_close(tb_memory_stream *stream)
{
    return fclose(stream->file) == 0 ? CLBLAS_SUCCESS : tb_out_of_memory();
}
