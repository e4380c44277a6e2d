#include "platform/commands/child_process.h"

#include "base/array.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The child's end of the socket pair. */
enum { PARENT_SOCKET = 3 };

static bool is_overridden(const char *entry, const char *const *variables)
{
    while (*variables && strncmp(entry, *variables, strcspn(*variables, "=") + 1) != 0)
        variables++;
    return *variables;
}

/* Only the array is allocated. */
static const char **make_environment(const char *const *variables)
{
    size_t inherited = 0, count = 0;
    while (environ[inherited])
        inherited++;
    while (variables[count])
        count++;
    const char **entries = (const char **)calloc(inherited + count + 1, sizeof *entries);
    if (!entries)
        return NULL;
    memcpy((void *)entries, (const void *)variables, count * sizeof *entries);
    for (size_t i = 0; i < inherited; i++)
        if (!is_overridden(environ[i], variables))
            entries[count++] = environ[i];
    return entries;
}

/* In a process group of its own, a child misses Ctrl-C, and can be killed with the linker that its driver
 * runs. */
static int spawn(pid_t *pid, const char **arguments, const char **environment, int socket, bool shows_output)
{
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, PARENT_SOCKET);
    if (!shows_output)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int error =
        posix_spawn(pid, "/proc/self/exe", &actions, &attributes, (char **)arguments, (char **)environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

clblas_status tb_child_start(tb_child *child, const char *const *arguments, const char *const *variables,
                             bool shows_output)
{
    char parent[24];
    const char *words[TB_MAX_CHILD_ARGUMENTS + 3] = {program_invocation_name};
    size_t count = 1;
    while (*arguments && count <= TB_MAX_CHILD_ARGUMENTS)
        words[count++] = *arguments++;
    snprintf(parent, sizeof parent, "%d", getpid());
    words[count] = parent;

    int sockets[2];
    pid_t pid = 0;
    *child = (tb_child){0};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, sockets))
        return tb_fail(CL_OUT_OF_RESOURCES, "%s", strerror(errno));
    const char **environment = make_environment(variables);
    int error = environment ? spawn(&pid, words, environment, sockets[1], shows_output) : ENOMEM;
    free((void *)environment);
    close(sockets[1]);
    if (error) {
        close(sockets[0]);
        return tb_fail(CL_OUT_OF_RESOURCES, "%s", strerror(error));
    }
    *child = (tb_child){pid, sockets[0]};
    return CLBLAS_SUCCESS;
}

void tb_child_kill(const tb_child *child)
{
    if (child->id)
        kill(-(pid_t)child->id, SIGKILL);
}

void tb_child_stop(tb_child *child, char how[TB_CHILD_END_BYTES])
{
    int status = 0;
    if (!child->id)
        return;
    tb_child_kill(child);
    while (waitpid((pid_t)child->id, &status, 0) < 0 && errno == EINTR)
        continue;
    close((int)child->channel);
    *child = (tb_child){0};
    if (how && WIFSIGNALED(status))
        snprintf(how, TB_CHILD_END_BYTES, "%s", strsignal(WTERMSIG(status)));
    else if (how)
        snprintf(how, TB_CHILD_END_BYTES, "exit status %d", WEXITSTATUS(status));
}

void tb_child_send(const tb_child *child, const void *message, size_t bytes)
{
    send((int)child->channel, message, bytes, MSG_NOSIGNAL);
}

tb_child_event tb_child_receive(const tb_child *child, void *message, size_t bytes)
{
    ssize_t received = recv((int)child->channel, message, bytes, MSG_DONTWAIT);
    if (received > 0)
        return TB_CHILD_MESSAGE;
    return received < 0 && (errno == EAGAIN || errno == EINTR) ? TB_CHILD_SILENT : TB_CHILD_GONE;
}

bool tb_children_wait(const tb_child *children, size_t count, double seconds)
{
    struct pollfd sockets[count + 1];
    for (size_t i = 0; i < count; i++)
        sockets[i] = (struct pollfd){children[i].id ? (int)children[i].channel : -1, POLLIN, 0};
    return poll(sockets, count, (int)fmax(ceil(1e3 * seconds), 0)) >= 0;
}

void tb_child_attach(const char *last_argument)
{
    /* The parent may have died before the request. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) || getppid() != strtol(last_argument, NULL, 10))
        _exit(EXIT_FAILURE);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}

void tb_parent_send(const void *message, size_t bytes)
{
    if (send(PARENT_SOCKET, message, bytes, MSG_NOSIGNAL) < 0)
        _exit(EXIT_FAILURE);
}

void tb_parent_receive(void *message, size_t bytes)
{
    if (recv(PARENT_SOCKET, message, bytes, 0) != (ssize_t)bytes)
        _exit(EXIT_SUCCESS);
}
