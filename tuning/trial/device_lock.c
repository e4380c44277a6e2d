#include "tuning/trial/device_lock.h"

#include "tuning/util/map.h"
#include "tuning/util/util.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

enum { DEVICE_UUID_KHR = 0x106a, UUID_BYTES = 16 };

/* Schedulers renumber GPUs for each job, so a UUID is better than an index. All CPU devices are one. */
static uint64_t identity(const tb_target *target)
{
    unsigned char uuid[UUID_BYTES];
    if (tb_device_is_cpu(&target->device))
        return 0;
    if (clGetDeviceInfo(target->id, DEVICE_UUID_KHR, sizeof uuid, uuid, NULL) == CL_SUCCESS)
        return tb_hash(uuid, sizeof uuid, 0);
    return tb_hash_text(target->device.name, target->device_index);
}

static clblas_status open_file(uint64_t device, const char *suffix, int *file)
{
    const int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    char *path = tb_format("%s/tuneblas-%016" PRIx64 ".%s", tb_temporary_folder(), device, suffix);
    /* In a sticky folder, O_CREAT is refused on another user's file. */
    *file = open(path, flags | O_CREAT | O_EXCL, 0444);
    if (*file >= 0)
        fchmod(*file, 0444);
    else if (errno == EEXIST)
        *file = open(path, flags);
    clblas_status status = *file < 0 ? tb_fail(CLBLAS_BAD_FILE, "%s: %s", path, strerror(errno)) : 0;
    free(path);
    return status;
}

clblas_status tb_device_lock_open(tb_device_lock *lock, const tb_target *target)
{
    uint64_t device = identity(target);
    clblas_status status = open_file(device, "turn", &lock->turn);
    return status ? status : open_file(device, "lock", &lock->device);
}

static void lock_file(int file, int operation)
{
    while (flock(file, operation) && errno == EINTR)
        continue;
}

void tb_device_lock_take(const tb_device_lock *lock, bool is_shared)
{
    lock_file(lock->turn, LOCK_EX);
    lock_file(lock->device, is_shared ? LOCK_SH : LOCK_EX);
    lock_file(lock->turn, LOCK_UN);
}

void tb_device_lock_release(const tb_device_lock *lock)
{
    lock_file(lock->device, LOCK_UN);
}
