#include "platform/commands/child_process.h"

#include "base/array.h"
#include "base/sizes.h"
#include "platform/commands/this_process.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#else
#include <pthread.h>
#endif

extern char **environ; // NOLINT(readability-redundant-declaration): macOS does not declare it

/* The child's end of the socket pair. macOS has only stream sockets, so each message follows its length. */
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
#ifdef __linux__
    const char *program = "/proc/self/exe"; /* even if an upgrade has replaced the file */
#else
    const char *program = arguments[0];
#endif
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, socket, PARENT_SOCKET);
    if (!shows_output)
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
    int error = posix_spawn(pid, program, &actions, &attributes, (char **)arguments, (char **)environment);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return error;
}

/* Both ends get numbers above PARENT_SOCKET, since dup2() onto the same number keeps close-on-exec. */
static bool open_sockets(int sockets[2])
{
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, pair))
        return false;
    for (size_t i = 0; i < 2; i++) {
#ifdef __APPLE__
        /* With its usual 8 KB, sending a long message would wait until the other process reads. */
        const int room = 2 * TB_MAX_MESSAGE_BYTES;
        setsockopt(pair[i], SOL_SOCKET, SO_SNDBUF, &room, sizeof room);
        setsockopt(pair[i], SOL_SOCKET, SO_RCVBUF, &room, sizeof room);
        setsockopt(pair[i], SOL_SOCKET, SO_NOSIGPIPE, &(int){1}, sizeof(int));
#endif
        sockets[i] = fcntl(pair[i], F_DUPFD_CLOEXEC, PARENT_SOCKET + 1);
        close(pair[i]);
    }
    if (sockets[0] >= 0 && sockets[1] >= 0)
        return true;
    close(sockets[sockets[0] < 0]);
    return false;
}

clblas_status tb_child_start(tb_child *child, const char *const *arguments, const char *const *variables,
                             bool shows_output)
{
    char parent[24], program[TB_PATH_BYTES] = "tuneblas";
    tb_program_path(program);
    const char *words[TB_MAX_CHILD_ARGUMENTS + 3] = {program};
    size_t count = 1;
    while (*arguments && count <= TB_MAX_CHILD_ARGUMENTS)
        words[count++] = *arguments++;
    snprintf(parent, sizeof parent, "%d", getpid());
    words[count] = parent;

    int sockets[2];
    pid_t pid = 0;
    *child = (tb_child){0};
    if (!open_sockets(sockets))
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

static bool send_bytes(int socket, const void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t sent = send(socket, (const char *)data + done, bytes - done, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        done += sent < 0 ? 0 : (size_t)sent;
    }
    return true;
}

static bool receive_bytes(int socket, void *data, size_t bytes)
{
    for (size_t done = 0; done < bytes;) {
        ssize_t received = recv(socket, (char *)data + done, bytes - done, 0);
        if (received == 0 || (received < 0 && errno != EINTR))
            return false;
        done += received < 0 ? 0 : (size_t)received;
    }
    return true;
}

/* One write holds both, so that the parent never waits for the rest of a short message. */
static bool send_message(int socket, const void *message, size_t bytes)
{
    char *framed = malloc(sizeof bytes + bytes);
    if (!framed)
        return false;
    memcpy(framed, &bytes, sizeof bytes);
    memcpy(framed + sizeof bytes, message, bytes);
    bool is_sent = send_bytes(socket, framed, sizeof bytes + bytes);
    free(framed);
    return is_sent;
}

static bool receive_message(int socket, void *message, size_t room)
{
    size_t bytes;
    return receive_bytes(socket, &bytes, sizeof bytes) && bytes <= room &&
           receive_bytes(socket, message, bytes);
}

void tb_child_send(const tb_child *child, const void *message, size_t bytes)
{
    send_message((int)child->channel, message, bytes);
}

tb_child_event tb_child_receive(const tb_child *child, void *message, size_t bytes)
{
    char first;
    ssize_t found = recv((int)child->channel, &first, 1, MSG_DONTWAIT | MSG_PEEK);
    if (found < 0 && (errno == EAGAIN || errno == EINTR))
        return TB_CHILD_SILENT;
    return found > 0 && receive_message((int)child->channel, message, bytes) ? TB_CHILD_MESSAGE
                                                                             : TB_CHILD_GONE;
}

bool tb_children_wait(const tb_child *children, size_t count, double seconds)
{
    struct pollfd sockets[TB_MAX_CHILDREN];
    count = tb_min(count, TB_MAX_CHILDREN);
    for (size_t i = 0; i < count; i++)
        sockets[i] = (struct pollfd){children[i].id ? (int)children[i].channel : -1, POLLIN, 0};
    return poll(sockets, count, (int)fmax(ceil(1e3 * seconds), 0)) >= 0;
}

#ifdef __linux__
static bool die_with_parent(void)
{
    return prctl(PR_SET_PDEATHSIG, SIGKILL) == 0;
}
#else
/* An orphan gets process 1 as its parent. */
static void *watch_parent(void *unused)
{
    (void)unused;
    for (pid_t parent = getppid(); getppid() == parent && parent != 1;)
        poll(NULL, 0, 200);
    kill(0, SIGKILL);
    return NULL;
}

static bool die_with_parent(void)
{
    pthread_t thread;
    return pthread_create(&thread, NULL, watch_parent, NULL) == 0;
}
#endif

void tb_child_attach(const char *last_argument)
{
    /* The parent may have died before the request. */
    if (!die_with_parent() || getppid() != strtol(last_argument, NULL, 10))
        _exit(EXIT_FAILURE);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0});
}

void tb_parent_send(const void *message, size_t bytes)
{
    if (!send_message(PARENT_SOCKET, message, bytes))
        _exit(EXIT_FAILURE);
}

void tb_parent_receive(void *message, size_t bytes)
{
    if (!receive_message(PARENT_SOCKET, message, bytes))
        _exit(EXIT_SUCCESS);
}
