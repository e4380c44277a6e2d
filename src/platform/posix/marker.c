/* The file has one byte for each attempt. */
#include "platform/marker.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static int open_locked(const char *path, int flags, int lock, struct stat *facts)
{
    int file = open(path, flags | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK, S_IRUSR | S_IWUSR);
    if (file >= 0 && flock(file, lock | LOCK_NB) == 0 && fstat(file, facts) == 0 && facts->st_nlink > 0 &&
        facts->st_uid == geteuid())
        return file;
    tb_marker_close(file);
    return TB_NO_MARKER;
}

int tb_marker_open(const char *path)
{
    struct stat facts;
    struct rlimit limit;
    int file = open_locked(path, O_WRONLY | O_APPEND | O_CREAT, LOCK_EX, &facts);
    /* Passing the process's limit on file sizes would end it with SIGXFSZ. */
    if (file < 0 || (getrlimit(RLIMIT_FSIZE, &limit) == 0 && (rlim_t)facts.st_size < limit.rlim_cur &&
                     write(file, "x", 1) == 1))
        return file;
    if (facts.st_size == 0)
        unlink(path);
    close(file);
    return TB_NO_MARKER;
}

void tb_marker_close(int marker)
{
    if (marker >= 0)
        close(marker);
}

uint64_t tb_marker_attempts(const char *path, uint64_t *seconds)
{
    struct stat facts;
    int file = open_locked(path, O_RDONLY, LOCK_SH, &facts);
    *seconds = file < 0 ? 0 : (uint64_t)llabs(time(NULL) - facts.st_mtime);
    tb_marker_close(file);
    return file < 0 ? 0 : (uint64_t)facts.st_size;
}
