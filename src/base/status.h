/* Error messages and the log. */
#ifndef TB_STATUS_H
#define TB_STATUS_H

#include <stdbool.h>
#include <tuneblas.h>

#define TB_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* To MinGW's gcc, "printf" means Microsoft's old formats. */
#if defined(__MINGW32__) && !defined(__clang__)
#define TB_PRINTF(format_index) __attribute__((format(gnu_printf, format_index, (format_index) + 1)))
#elif defined(__GNUC__)
#define TB_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))
#else
#define TB_PRINTF(format_index)
#endif

/* Sets this thread's clblas_last_error() and returns `status`. An argument may be the previous message. */
clblas_status tb_fail(clblas_status status, const char *format, ...) TB_PRINTF(2);

/* Passes on the status of the OpenCL function `call`, with a message if it is an error. */
clblas_status tb_check_cl(cl_int status, const char *call);

/* Whether another kernel might succeed after a launch has failed with this status. None would after a bad
 * event, or when the host is out of memory. */
bool tb_status_blames_kernel(clblas_status status);

/* One line on stderr, if TUNEBLAS_LOG is set. */
void tb_log(const char *format, ...) TB_PRINTF(1);

#endif
