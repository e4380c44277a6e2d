#include "runtime/program.h"

#include "runtime/status.h"

#include <stdlib.h>
#include <string.h>

void tb_programs_init(tb_programs *programs, cl_context context, cl_device_id device)
{
    *programs = (tb_programs){.context = context, .device = device};
    pthread_mutex_init(&programs->lock, NULL);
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
        pthread_mutex_destroy(&program->lock);
        free(program);
    }
    pthread_mutex_destroy(&programs->lock);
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
    pthread_mutex_lock(&programs->lock);
    tb_program *program = find(programs, spec);
    if (!program && (program = calloc(1, sizeof *program))) {
        program->spec = *spec;
        pthread_mutex_init(&program->lock, NULL);
        program->next = programs->first;
        programs->first = program;
    }
    pthread_mutex_unlock(&programs->lock);
    return program;
}

static clblas_status report_build_failure(cl_program handle, cl_device_id device, cl_int status)
{
    size_t bytes = 0;
    clGetProgramBuildInfo(handle, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = calloc(bytes + 1, 1);
    if (log)
        clGetProgramBuildInfo(handle, device, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    tb_fail(status, "clBuildProgram failed with %s: %s", clblas_status_string(status), log ? log : "");
    free(log);
    return status;
}

static clblas_status build(const tb_programs *programs, tb_program *program)
{
    cl_int status;
    cl_program handle = clCreateProgramWithSource(programs->context, 1, &program->spec.source, NULL, &status);
    if (!handle)
        return tb_check_cl(status, "clCreateProgramWithSource");
    tb_log("building %s", program->spec.options);
    status = clBuildProgram(handle, 1, &programs->device, program->spec.options, NULL, NULL);
    if (status == CL_SUCCESS) {
        program->handle = handle;
        return status;
    }
    report_build_failure(handle, programs->device, status);
    clReleaseProgram(handle);
    program->dropped = status != CL_OUT_OF_HOST_MEMORY;
    return status;
}

clblas_status tb_programs_get(tb_programs *programs, const tb_program_spec *spec, tb_program **program)
{
    tb_program *found = find_or_add(programs, spec);
    *program = found;
    if (!found)
        return tb_fail(CL_OUT_OF_HOST_MEMORY, "out of memory for a program");
    clblas_status status = CLBLAS_SUCCESS;
    pthread_mutex_lock(&found->lock);
    if (found->dropped)
        status = tb_fail(CL_BUILD_PROGRAM_FAILURE, "the program has failed before on this device");
    else if (!found->handle)
        status = build(programs, found);
    pthread_mutex_unlock(&found->lock);
    return status;
}

bool tb_programs_dropped(tb_programs *programs, const tb_program_spec *spec)
{
    pthread_mutex_lock(&programs->lock);
    const tb_program *program = find(programs, spec);
    pthread_mutex_unlock(&programs->lock);
    return program && program->dropped;
}
