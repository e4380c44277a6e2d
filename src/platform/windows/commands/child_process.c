/* A child has a job object, which ends it and all that it has started when our handle closes, however we end.
 * Messages go through a pipe that keeps them apart. */
#include "platform/commands/child_process.h"

#include "platform/clock.h"
#include "platform/commands/signals.h"
#include "platform/unique.h"
#include "platform/windows/commands/spawn.h"
#include "platform/windows/commands/wake_event.h"

#include <inttypes.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>

/* A sender sets the event after its write, so a whole message must fit. */
enum { PIPE_BYTES = TB_MAX_MESSAGE_BYTES };

/* What a tb_child's channel points to. */
typedef struct {
    HANDLE process, job, pipe, end_watch;
} child_handles;

/* These are the child's. */
static HANDLE parent_pipe, parent_wake_event;

static child_handles *handles_of(const tb_child *child)
{
    return (child_handles *)child->channel;
}

/* Returns the child's end, which can be inherited. */
static HANDLE open_pipe(child_handles *handles)
{
    char name[64];
    snprintf(name, sizeof name, "\\\\.\\pipe\\tuneblas-%016" PRIx64, tb_unique_number());
    HANDLE pipe = CreateNamedPipeA(name, PIPE_ACCESS_DUPLEX | FILE_FLAG_FIRST_PIPE_INSTANCE,
                                   PIPE_TYPE_MESSAGE | PIPE_READMODE_MESSAGE | PIPE_REJECT_REMOTE_CLIENTS, 1,
                                   PIPE_BYTES, PIPE_BYTES, 0, NULL);
    if (pipe == INVALID_HANDLE_VALUE)
        return NULL;
    handles->pipe = pipe;
    HANDLE other_end = tb_handle_open(name, GENERIC_READ | GENERIC_WRITE, OPEN_EXISTING, 0);
    if (other_end) {
        SetNamedPipeHandleState(other_end, &(DWORD){PIPE_READMODE_MESSAGE}, NULL, NULL);
        SetHandleInformation(other_end, HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
    }
    return other_end;
}

static void CALLBACK note_end(void *event, BOOLEAN is_timeout)
{
    (void)is_timeout;
    SetEvent(event);
}

static bool supervise(child_handles *handles)
{
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits = {0};
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    return (handles->job = CreateJobObjectW(NULL, NULL)) &&
           SetInformationJobObject(handles->job, JobObjectExtendedLimitInformation, &limits, sizeof limits) &&
           AssignProcessToJobObject(handles->job, handles->process) &&
           RegisterWaitForSingleObject(&handles->end_watch, handles->process, note_end, tb_wake_event(),
                                       INFINITE, WT_EXECUTEONLYONCE);
}

static void close_handles(child_handles *handles)
{
    if (handles->end_watch)
        UnregisterWaitEx(handles->end_watch, INVALID_HANDLE_VALUE);
    tb_handle_close(handles->process);
    tb_handle_close(handles->job);
    tb_handle_close(handles->pipe);
    free(handles);
}

clblas_status tb_child_start(tb_child *child, const char *const *arguments, const char *const *variables,
                             bool shows_output)
{
    *child = (tb_child){0};
    child_handles *handles = calloc(1, sizeof *handles);
    if (!handles)
        return tb_fail(CL_OUT_OF_HOST_MEMORY, "out of memory");
    char inherited[32];
    PROCESS_INFORMATION started = {0};
    HANDLE other_end = open_pipe(handles);
    snprintf(inherited, sizeof inherited, "%ld,%ld", HandleToLong(other_end), HandleToLong(tb_wake_event()));
    bool is_running = other_end && tb_spawn(arguments, inherited, variables, shows_output, &started);
    handles->process = started.hProcess;
    is_running = is_running && supervise(handles) && ResumeThread(started.hThread) != (DWORD)-1;
    tb_handle_close(other_end);
    tb_handle_close(started.hThread);
    if (is_running) {
        *child = (tb_child){(intptr_t)started.dwProcessId, (intptr_t)handles};
        return CLBLAS_SUCCESS;
    }
    clblas_status status = tb_fail(CL_OUT_OF_RESOURCES, "%s", tb_system_error());
    if (started.hProcess)
        TerminateProcess(started.hProcess, EXIT_FAILURE);
    close_handles(handles);
    return status;
}

void tb_child_kill(const tb_child *child)
{
    if (child->id)
        TerminateJobObject(handles_of(child)->job, EXIT_FAILURE);
}

/* A process that crashes has the exception's code as its exit status. */
static void describe_end(DWORD status, char how[TB_CHILD_END_BYTES])
{
    if (status == EXCEPTION_ACCESS_VIOLATION)
        snprintf(how, TB_CHILD_END_BYTES, "Access violation");
    else
        snprintf(how, TB_CHILD_END_BYTES, status >> 31 ? "exception 0x%08lX" : "exit status %lu", status);
}

void tb_child_stop(tb_child *child, char how[TB_CHILD_END_BYTES])
{
    DWORD status = 0;
    if (!child->id)
        return;
    tb_child_kill(child);
    WaitForSingleObject(handles_of(child)->process, INFINITE);
    GetExitCodeProcess(handles_of(child)->process, &status);
    close_handles(handles_of(child));
    *child = (tb_child){0};
    if (how)
        describe_end(status, how);
}

void tb_child_send(const tb_child *child, const void *message, size_t bytes)
{
    DWORD count;
    if (child->id)
        WriteFile(handles_of(child)->pipe, message, (DWORD)bytes, &count, NULL);
}

/* A child may send a message just before it ends, so its end is looked at first and reported last. */
static tb_child_event next_event(const tb_child *child)
{
    DWORD bytes = 0;
    if (!child->id)
        return TB_CHILD_GONE;
    bool has_ended = WaitForSingleObject(handles_of(child)->process, 0) == WAIT_OBJECT_0;
    if (PeekNamedPipe(handles_of(child)->pipe, NULL, 0, NULL, &bytes, NULL) && bytes)
        return TB_CHILD_MESSAGE;
    return has_ended ? TB_CHILD_GONE : TB_CHILD_SILENT;
}

tb_child_event tb_child_receive(const tb_child *child, void *message, size_t bytes)
{
    DWORD count;
    tb_child_event event = next_event(child);
    if (event == TB_CHILD_MESSAGE && !ReadFile(handles_of(child)->pipe, message, (DWORD)bytes, &count, NULL))
        return TB_CHILD_GONE;
    return event;
}

/* The event may be left over from a message that has been read, or be another child's. */
bool tb_children_wait(const tb_child *children, size_t count, double seconds)
{
    static int known_interrupt;
    double deadline = tb_now() + seconds;
    do {
        if (known_interrupt != tb_interrupt()) {
            known_interrupt = tb_interrupt();
            return false;
        }
        for (size_t i = 0; i < count; i++)
            if (children[i].id && next_event(&children[i]) != TB_CHILD_SILENT)
                return true;
    } while (WaitForSingleObject(tb_wake_event(), (DWORD)fmin(fmax(ceil(1e3 * (deadline - tb_now())), 0),
                                                              INT32_MAX)) == WAIT_OBJECT_0);
    return true;
}

/* Unlike exit(), this runs none of a driver's clean-up, which may hang. */
static void end_with(DWORD status)
{
    TerminateProcess(GetCurrentProcess(), status);
}

static LONG WINAPI end_on_exception(EXCEPTION_POINTERS *exception)
{
    end_with(exception->ExceptionRecord->ExceptionCode);
    return EXCEPTION_EXECUTE_HANDLER;
}

static void end_on_abort(int number)
{
    enum { STATUS_OF_ABORT = 3 };
    (void)number;
    end_with(STATUS_OF_ABORT);
}

static BOOL WINAPI ignore_key(DWORD event)
{
    return event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT;
}

void tb_child_attach(const char *last_argument)
{
    char *comma;
    parent_pipe = LongToHandle(strtol(last_argument, &comma, 10));
    if (*comma != ',' || !SetHandleInformation(parent_pipe, HANDLE_FLAG_INHERIT, 0))
        end_with(EXIT_FAILURE);
    parent_wake_event = LongToHandle(strtol(comma + 1, NULL, 10));
    SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
    SetUnhandledExceptionFilter(end_on_exception);
    signal(SIGABRT, end_on_abort);
    SetConsoleCtrlHandler(ignore_key, TRUE);
}

void tb_parent_send(const void *message, size_t bytes)
{
    DWORD count;
    if (!WriteFile(parent_pipe, message, (DWORD)bytes, &count, NULL))
        end_with(EXIT_FAILURE);
    SetEvent(parent_wake_event);
}

void tb_parent_receive(void *message, size_t bytes)
{
    DWORD count;
    if (!ReadFile(parent_pipe, message, (DWORD)bytes, &count, NULL))
        end_with(EXIT_SUCCESS);
}
