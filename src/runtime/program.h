/* Built programs, kept for each context and device. */
#ifndef TB_PROGRAM_H
#define TB_PROGRAM_H

#include "runtime/device.h"

#include <pthread.h>
#include <stdatomic.h>

enum { TB_MAX_KERNELS = 4, TB_BUILD_OPTION_BYTES = 768 };

typedef struct {
    const char *source;         /* static text, identified by its address */
    const char *const *kernels; /* TB_MAX_KERNELS names, unused ones NULL */
    char options[TB_BUILD_OPTION_BYTES];
} tb_program_spec;

typedef struct tb_program {
    struct tb_program *next;
    tb_program_spec spec;
    pthread_mutex_t lock; /* held during the build, and from a kernel's first argument to its enqueue */
    cl_program handle;
    cl_kernel kernels[TB_MAX_KERNELS]; /* each made at its first launch */
    atomic_bool dropped;               /* it failed to build or launch, and is not tried again */
} tb_program;

typedef struct {
    cl_context context;
    cl_device_id device;
    pthread_mutex_t lock;
    tb_program *first;
} tb_programs;

void tb_programs_init(tb_programs *programs, cl_context context, cl_device_id device);
void tb_programs_close(tb_programs *programs);

/* Finds or builds a program, which lives as long as `programs`. After a failed build the compiler's log is
 * in clblas_last_error(). A build holds up only the threads that need the same program. */
clblas_status tb_programs_get(tb_programs *programs, const tb_program_spec *spec, tb_program **program);

bool tb_programs_dropped(tb_programs *programs, const tb_program_spec *spec);

#endif
