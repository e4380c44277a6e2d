#include "runtime/program.h"

#include "base/array.h"
#include "platform/marker.h"
#include "runtime/compile.h"

#include <stdio.h>

enum { MESSAGE_BYTES = 1024, MAX_DOUBLINGS = 32 };

void tb_programs_init(tb_programs *programs, cl_context context, cl_device_id device)
{
    *programs = (tb_programs){.context = context, .device = device};
    tb_mutex_init(&programs->lock);
}

void tb_programs_close(tb_programs *programs)
{
    while (programs->first) {
        tb_program *program = programs->first;
        programs->first = program->next;
        for (size_t i = 0; i < TB_MAX_KERNELS; i++)
            if (program->kernels[i])
                clReleaseKernel(program->kernels[i]);
        if (program->handle)
            clReleaseProgram(program->handle);
        tb_mutex_destroy(&program->lock);
        tb_mutex_destroy(&program->build_lock);
        free(program);
    }
    tb_mutex_destroy(&programs->lock);
}

static tb_program *find(const tb_programs *programs, const tb_program_spec *spec)
{
    for (tb_program *program = programs->first; program; program = program->next)
        if (program->spec.source == spec->source && strcmp(program->spec.options, spec->options) == 0)
            return program;
    return NULL;
}

static tb_program *find_or_add(tb_programs *programs, const tb_program_spec *spec)
{
    tb_mutex_lock(&programs->lock);
    tb_program *program = find(programs, spec);
    if (!program && (program = calloc(1, sizeof *program))) {
        program->spec = *spec;
        tb_mutex_init(&program->lock);
        tb_mutex_init(&program->build_lock);
        program->next = programs->first;
        programs->first = program;
    }
    tb_mutex_unlock(&programs->lock);
    return program;
}

static clblas_status build(const tb_programs *programs, tb_program *program)
{
    if (program->handle)
        return CLBLAS_SUCCESS;
    tb_log("building %s", program->spec.options);
    bool is_compile_error;
    tb_compiler compiler = {programs->context, programs->device, program->spec.options};
    clblas_status status =
        tb_compile_source(&compiler, program->spec.source, &program->handle, &is_compile_error);
    if (is_compile_error)
        program->dropped = true;
    return status;
}

/* On success the program's build lock is held. */
static clblas_status find_and_lock(tb_programs *programs, const tb_program_spec *spec, tb_program **program)
{
    *program = find_or_add(programs, spec);
    if (!*program)
        return tb_out_of_memory();
    tb_mutex_lock(&(*program)->build_lock);
    if (!(*program)->dropped)
        return CLBLAS_SUCCESS;
    tb_mutex_unlock(&(*program)->build_lock);
    return tb_fail(CL_BUILD_PROGRAM_FAILURE, "the program has failed before on this device");
}

clblas_status tb_programs_get(tb_programs *programs, const tb_program_spec *spec, tb_program **program)
{
    clblas_status status = find_and_lock(programs, spec, program);
    if (status)
        return status;
    status = build(programs, *program);
    tb_mutex_unlock(&(*program)->build_lock);
    return status;
}

static clblas_status reject(tb_program *program, const char *when, const char *message)
{
    program->dropped = true;
    return tb_fail(TB_WRONG_RESULT, "the self-check found a wrong result%s: %s", when, message);
}

/* Sets `is_checked` if the cache has a usable binary. Fails only if the program is known to be wrong. */
static clblas_status load(const tb_programs *programs, tb_program *program)
{
    tb_cache_entry entry;
    if (program->handle || !tb_cache_get(program->key, &entry))
        return CLBLAS_SUCCESS;
    clblas_status status = CLBLAS_SUCCESS;
    tb_compiler compiler = {programs->context, programs->device, program->spec.options};
    if (!entry.is_right) {
        status = reject(program, " in an earlier run (`tuneblas cache --clear` forgets it)", entry.data);
    } else if (tb_compile_binary(&compiler, entry.data, entry.bytes, &program->handle)) {
        tb_log("ignoring a cached binary: %s", clblas_last_error());
    } else {
        tb_log("loaded from the cache: %s", program->spec.options);
        program->is_checked = true;
        program->is_from_cache = true;
    }
    free(entry.data);
    return status;
}

/* Some drivers take as long to return a binary as to build it, so we ask only if it can be stored. */
static void save(const tb_programs *programs, const tb_program *program)
{
    tb_cache_entry entry = {.is_right = true};
    if (!tb_cache_is_writable())
        return;
    if (tb_binary_of(program->handle, programs->device, &entry.data, &entry.bytes))
        tb_log("not caching: %s", clblas_last_error());
    else
        tb_cache_put(program->key, &entry);
    free(entry.data);
}

/* A program whose self-check may have ended an earlier process or its context becomes a last resort. It is
 * not built until dispatch has no other left. */
static clblas_status refuse_if_check_crashed(const tb_programs *programs, tb_program *program)
{
    if (!programs->is_preparing && !program->was_suspected && !program->handle &&
        tb_cache_has_unfinished_check(program->key)) {
        program->was_suspected = true;
        program->suspended_until = TB_LAST_RESORT;
    }
    if (program->suspended_until != TB_LAST_RESORT)
        return CLBLAS_SUCCESS;
    return tb_fail(CLBLAS_NO_KERNEL, "the self-check faulted or was interrupted in an earlier run "
                                     "(`tuneblas cache --clear` forgets it)");
}

/* Runs the check while a marker file says so, which tells later processes of a crash. The check's error is
 * copied to `message`, because an error in the cache would overwrite it. */
static clblas_status check_with_marker(tb_programs *programs, tb_program *program, tb_program_check check,
                                       void *context, char message[MESSAGE_BYTES])
{
    int marker = programs->has_faulted ? TB_NO_MARKER : tb_cache_begin_check(program->key);
    clblas_status status = check(program, context);
    snprintf(message, MESSAGE_BYTES, "%s", clblas_last_error());
    bool is_first_fault = status && program->has_faulted && !atomic_exchange(&programs->has_faulted, true);
    /* The marker stays only for the program that ended the context, as later ones fail through no fault of
     * their own. A check that fails without a marker of its own leaves an earlier one in place. */
    bool removes_marker = !status || (marker != TB_NO_MARKER && !is_first_fault);
    tb_cache_end_check(program->key, marker, removes_marker);
    return status;
}

static clblas_status check_and_save(tb_programs *programs, tb_program *program, tb_program_check check,
                                    void *context)
{
    char message[MESSAGE_BYTES];
    clblas_status status = check_with_marker(programs, program, check, context, message);
    if (status == TB_WRONG_RESULT) {
        tb_cache_put(program->key, &(tb_cache_entry){false, message, strlen(message) + 1});
        return reject(program, "", message);
    }
    if (status)
        return tb_fail(status, "the self-check could not run: %s", message);
    tb_log("passed the self-check");
    if (!programs->is_preparing && !atomic_exchange(&programs->has_suggested_preparing, true))
        tb_log("calls wait while their programs are built. To build them beforehand and in parallel, record "
               "this run with TUNEBLAS_RECORD=calls.csv, and run \"tuneblas prepare --shapes calls.csv\"");
    program->is_checked = true;
    save(programs, program);
    return CLBLAS_SUCCESS;
}

clblas_status tb_programs_get_checked(tb_programs *programs, const tb_program_spec *spec,
                                      const tb_device *device, tb_program_check check, void *context,
                                      tb_program **program)
{
    clblas_status status = find_and_lock(programs, spec, program);
    if (status)
        return status;
    tb_program *found = *program;
    if (!found->is_checked) {
        found->key = tb_cache_key_of(device, spec->source, spec->options);
        status = load(programs, found);
    }
    if (!status && !found->is_checked && !(status = refuse_if_check_crashed(programs, found)) &&
        !(status = build(programs, found)))
        status = check_and_save(programs, found, check, context);
    tb_mutex_unlock(&found->build_lock);
    return status;
}

void tb_program_fail(tb_program *program, clblas_status status, uint64_t call)
{
    if (status == CL_OUT_OF_RESOURCES) {
        unsigned doublings = program->resource_failures++;
        program->suspended_until =
            call + (UINT64_C(1) << (doublings < MAX_DOUBLINGS ? doublings : MAX_DOUBLINGS));
    } else {
        program->dropped = true;
    }
    /* The fault may lie with the binary, so the next process builds from source. */
    if (atomic_exchange(&program->is_from_cache, false))
        tb_cache_remove(program->key);
}

void tb_programs_drop(tb_programs *programs, const tb_program_spec *spec)
{
    tb_program *program = find_or_add(programs, spec);
    if (program)
        program->dropped = true;
}

void tb_programs_resume(tb_programs *programs, uint64_t call)
{
    tb_mutex_lock(&programs->lock);
    for (tb_program *program = programs->first; program; program = program->next) {
        program->resource_failures = 0;
        if (program->suspended_until > call && program->suspended_until != TB_LAST_RESORT)
            program->suspended_until = call + 1;
    }
    tb_mutex_unlock(&programs->lock);
}

tb_program *tb_programs_find(tb_programs *programs, const tb_program_spec *spec)
{
    tb_mutex_lock(&programs->lock);
    tb_program *program = find(programs, spec);
    tb_mutex_unlock(&programs->lock);
    return program;
}
