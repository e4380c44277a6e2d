/* The C library has no such stream. A file that is marked as temporary stays in the system's cache. */
#include "platform/commands/memory_stream.h"

#include "platform/environment.h"
#include "platform/unique.h"
#include "platform/windows/win32.h"

#include <inttypes.h>

clblas_status tb_memory_stream_open(tb_memory_stream *stream)
{
    char path[TB_PATH_BYTES];
    snprintf(path, sizeof path, "%s\\tuneblas-%016" PRIx64, tb_temporary_folder(), tb_unique_number());
    HANDLE file = tb_handle_open(path, GENERIC_READ | GENERIC_WRITE, CREATE_NEW,
                                 FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE);
    *stream = (tb_memory_stream){.file = tb_stream_of(file, "w+b")};
    return stream->file ? CLBLAS_SUCCESS : tb_fail_on_path(path, "write");
}

clblas_status tb_memory_stream_close(tb_memory_stream *stream)
{
    const char *folder = tb_temporary_folder();
    clblas_status status = ferror(stream->file) || fseek(stream->file, 0, SEEK_SET)
                               ? tb_fail_on_path(folder, "write")
                               : tb_stream_read_whole(stream->file, folder, 0, &stream->text, &stream->bytes);
    fclose(stream->file);
    return status;
}
