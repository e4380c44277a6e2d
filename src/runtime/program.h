/* Built programs, kept for each context and device. */
#ifndef TB_PROGRAM_H
#define TB_PROGRAM_H

#include "platform/mutex.h"
#include "runtime/cache.h"

#include <stdatomic.h>

enum { TB_MAX_KERNELS = 4, TB_BUILD_OPTION_BYTES = 768 };

typedef struct {
    const char *source;         /* static text, identified by its address */
    const char *const *kernels; /* TB_MAX_KERNELS names, unused ones NULL */
    char options[TB_BUILD_OPTION_BYTES];
    bool takes_ranges; /* the options define CUT_LAUNCHES; see cl/common/launch.h */
} tb_program_spec;

/* The `suspended_until` of a program that is used only if no other is left. */
#define TB_LAST_RESORT UINT64_MAX

typedef struct tb_program {
    struct tb_program *next;
    tb_program_spec spec;
    tb_mutex build_lock; /* held while it is built, loaded or checked */
    cl_program handle;
    bool is_checked;
    atomic_bool is_from_cache;
    tb_cache_key key;
    tb_mutex lock;                     /* held from setting a kernel's first argument until it is enqueued */
    cl_kernel kernels[TB_MAX_KERNELS]; /* each made at its first launch */
    atomic_bool dropped; /* it failed to build, to launch or to pass its check, and is not tried again */
    bool has_faulted;    /* its self-check left the queue unusable */
    bool was_suspected;  /* it has been made a last resort because of an unfinished check */
    _Atomic uint64_t suspended_until; /* calls with a lower number than this skip the program */
    atomic_uint resource_failures;    /* how often in a row it has met CL_OUT_OF_RESOURCES */
} tb_program;

typedef struct {
    cl_context context;
    cl_device_id device;
    tb_mutex lock;
    tb_program *first;
    _Atomic uint64_t calls;  /* gives each call its number */
    atomic_bool has_faulted; /* the context may be dead, so later faults say nothing about their programs */
    atomic_bool has_suggested_preparing;
    bool is_preparing; /* this process only fills the cache, so it can afford a check that has crashed before
                        */
} tb_programs;

void tb_programs_init(tb_programs *programs, cl_context context, cl_device_id device);
void tb_programs_close(tb_programs *programs);

/* Finds or builds a program, which lives as long as `programs`. After a failed build the compiler's log is in
 * clblas_last_error(). A build blocks only the threads that need the same program. The tuner uses this
 * function, which runs no self-check and does not use the disk cache. */
clblas_status tb_programs_get(tb_programs *programs, const tb_program_spec *spec, tb_program **program);

/* What a check returns, through tb_fail(), for a wrong result. Other errors mean that it could not run. */
enum { TB_WRONG_RESULT = CLBLAS_NO_KERNEL };

typedef clblas_status (*tb_program_check)(tb_program *program, void *context);

/* Like tb_programs_get(), but the program has passed `check`, either now or before it was cached. */
clblas_status tb_programs_get_checked(tb_programs *programs, const tb_program_spec *spec,
                                      const tb_device *device, tb_program_check check, void *context,
                                      tb_program **program);

/* For a program that has failed to build, to run its check or to launch in call number `call`. It is dropped,
 * except after CL_OUT_OF_RESOURCES, which may pass. Then it is suspended for the rest of that call, and for
 * twice as many calls each time that it happens again. */
void tb_program_fail(tb_program *program, clblas_status status, uint64_t call);

/* For a program that is known to fail, although `programs` has not tried it. */
void tb_programs_drop(tb_programs *programs, const tb_program_spec *spec);

/* Call this when no program worked for a call. The device as a whole lacked resources, so the next call may
 * use every suspended program again. */
void tb_programs_resume(tb_programs *programs, uint64_t call);

/* NULL if no call has needed it yet. */
tb_program *tb_programs_find(tb_programs *programs, const tb_program_spec *spec);

#endif
