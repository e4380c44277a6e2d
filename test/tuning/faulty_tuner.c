/* tuner_xgemm with one family, whose candidates misbehave on request, on a driver that can too.
 *
 *   CANDIDATES   words NAME or NAME:EFFORT, the incumbent first. Effort multiplies a kernel's work.
 *   POISON       from its Nth trial on, every clFinish of a worker fails.
 *   LOCKS        "nfs" for file locks with the rules of NFS, or "none" for a file system that has none.
 *   WITNESS      a file, which gets a line whenever a check overlaps another one or, on a CPU, a build. */
#include "base/status.h"
#include "base/text.h"
#include "cl/gemm/arguments.h"
#include "ops/gemm/gemm.h"
#include "platform/commands/this_process.h"
#include "test/tuning/faults.h"
#include "tuning/trial/protocol.h"
#include "tuning/tuner/tuner.h"
#include "verify/device.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef _WIN32
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/resource.h>
#include <unistd.h>
#endif

extern const char tb_test_tuning_faulty[];

enum { FAULT, EFFORT, BUILD, PARAM_COUNT, MOST_CANDIDATES = 32 };

static const tb_param params[PARAM_COUNT] = {
    {"FAULT", TB_VALUES(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13), true, "what the kernel gets wrong"},
    {"EFFORT", TB_VALUES(1, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59), true, "how often it does its work"},
    {"BUILD", TB_VALUES(0, 1, 2, 3), false, "what the compiler gets wrong"},
};

static const struct {
    const char *name;
    int fault, build;
} kinds[] = {
    {"right", RIGHT, 0},
    {"nan", WRITES_NAN, 0},
    {"nothing", WRITES_NOTHING, 0},
    {"past-the-end", WRITES_PAST_THE_END, 0},
    {"skips-a-term", SKIPS_A_TERM, 0},
    {"reads-c", ALWAYS_READS_C, 0},
    {"right-once", RIGHT_ONLY_ONCE, 0},
    {"spoils-input", SPOILS_ITS_INPUT, 0},
    {"whole-tiles", WHOLE_TILES_ONLY, 0},
    {"even-sizes", EVEN_SIZES_ONLY, 0},
    {"ignores-ld", IGNORES_LD, 0},
    {"ignores-beta", IGNORES_BETA, 0},
    {"crashes", CRASHES, 0},
    {"hangs", HANGS, 0},
    {"build-fails", RIGHT, BUILD_FAILS},
    {"build-crashes", RIGHT, BUILD_CRASHES},
    {"build-hangs", RIGHT, BUILD_HANGS},
};

static int candidates[MOST_CANDIDATES][PARAM_COUNT];
static size_t candidate_count;
static long trials_left_before_poison = -1;

static void read_candidates(const char *text)
{
    char *words = strdup(text ? text : "right"), *rest = NULL;
    for (char *word = strtok_r(words, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) {
        const char *name = tb_next_field(&word, ":");
        size_t i = 0;
        while (i < TB_COUNT(kinds) && strcmp(kinds[i].name, name) != 0)
            i++;
        if (i == TB_COUNT(kinds) || candidate_count == MOST_CANDIDATES)
            abort();
        int values[] = {kinds[i].fault, word ? (int)strtol(word, NULL, 10) : 1, kinds[i].build};
        memcpy(candidates[candidate_count++], values, sizeof values);
    }
    free(words);
}

static bool handles(const tb_problem *problem)
{
    return problem->field[TB_PRECISION] == CLBLAS_F32;
}

static const char *why_invalid(const tb_device *device, const tb_problem *problem, const int *values)
{
    (void)device, (void)problem;
    for (size_t i = 0; i < candidate_count; i++)
        if (!memcmp(candidates[i], values, sizeof candidates[i]))
            return NULL;
    return "it is not in CANDIDATES";
}

static bool suggest(const tb_device *device, const tb_problem *problem, int *values)
{
    (void)device, (void)problem;
    memcpy(values, candidates[0], sizeof candidates[0]);
    return true;
}

static void plan(const tb_device *device, const tb_problem *problem, const int *values, tb_plan *made)
{
    (void)problem;
    *made = (tb_plan){
        .launch_count = 1,
        .launches = {{.groups = 1,
                      .group_size =
                          tb_device_is_cpu(device) ? 1 : tb_min(tb_device_group_limit(device), 256)}},
        .schedule_bytes = sizeof(faulty_schedule),
        .schedule = {values[FAULT], values[EFFORT]}};
}

static const tb_family faulty = {
    .name = "faulty",
    .revision = 1,
    .source = tb_test_tuning_faulty,
    .kernels = {"gemm"},
    .params = params,
    .param_count = PARAM_COUNT,
    .ignored_fields = UINT32_MAX << TB_GEMM_ALIGN_A & ~(UINT32_MAX << TB_GEMM_WIDE),
    .handles = handles,
    .why_invalid = why_invalid,
    .suggest = suggest,
    .plan = plan,
};

#ifndef _WIN32 /* Windows cannot put a function in front of another, so there only the kernels misbehave. */

/* Close the result to leave. */
static int enter_witnessed(int lock)
{
    const char *path = getenv("WITNESS");
    int file = path ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC) : -1;
    if (file < 0)
        return file;
    dprintf(file, "%s\n", flock(file, lock | LOCK_NB) ? "overlap" : "alone");
    usleep(20000);
    return file;
}

int flock(int fd, int operation)
{
    __typeof__(flock) *real = dlsym(RTLD_NEXT, "flock");
    const char *locks = getenv("LOCKS");
    bool needs_writing = (operation & LOCK_EX) && (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY;
    if (!locks || (!strcmp(locks, "nfs") && !needs_writing))
        return real(fd, operation);
    close(creat("refused_lock", 0666));
    errno = strcmp(locks, "nfs") ? ENOLCK : EBADF;
    return -1;
}

cl_int clBuildProgram(cl_program program, cl_uint num_devices, const cl_device_id *device_list,
                      const char *options, void(CL_CALLBACK *pfn_notify)(cl_program, void *), void *user_data)
{
    __typeof__(clBuildProgram) *real = dlsym(RTLD_NEXT, "clBuildProgram");
    const char *fault = options ? strstr(options, "BUILD=") : NULL;
    long build = fault ? strtol(fault + strlen("BUILD="), NULL, 10) : 0;
    if (build == BUILD_CRASHES)
        raise(SIGKILL);
    if (build == BUILD_HANGS)
        pause();
    cl_device_type type = 0;
    clGetDeviceInfo(device_list[0], CL_DEVICE_TYPE, sizeof type, &type, NULL);
    int witness = fault && (type & CL_DEVICE_TYPE_CPU) ? enter_witnessed(LOCK_SH) : -1;
    cl_int status = real(program, num_devices, device_list, options, pfn_notify, user_data);
    if (witness >= 0)
        close(witness);
    return status;
}

cl_int clFinish(cl_command_queue command_queue)
{
    __typeof__(clFinish) *real = dlsym(RTLD_NEXT, "clFinish");
    cl_int status = real(command_queue);
    return trials_left_before_poison == 0 ? CL_OUT_OF_RESOURCES : status;
}

/* These two stand in front of the library's own. */
clblas_status tb_test_reset(const tb_test_case *test, tb_queue_state *queue_state)
{
    __typeof__(tb_test_reset) *real = dlsym(RTLD_NEXT, "tb_test_reset");
    trials_left_before_poison -= trials_left_before_poison > 0;
    return real(test, queue_state);
}

clblas_status tb_test_check(const tb_test_case *test, tb_queue_state *queue_state)
{
    __typeof__(tb_test_check) *real = dlsym(RTLD_NEXT, "tb_test_check");
    int witness = enter_witnessed(LOCK_EX);
    clblas_status status = real(test, queue_state);
    if (witness >= 0)
        close(witness);
    return status;
}

/* Tests fill the tuner's disk with a limit on file sizes, which is not meant for the driver's cache. */
static void lift_file_limit(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_FSIZE, &limit);
}

#endif

int main(int argc, char **argv)
{
    tb_program_start(&argc, &argv);
    static const tb_family *const families[] = {&faulty};
    static tb_op op;

    op = tb_gemm_op;
    op.families = families;
    op.family_count = TB_COUNT(families);

    read_candidates(getenv("CANDIDATES"));
    const char *poison = getenv("POISON");
    if (poison)
        trials_left_before_poison = strtol(poison, NULL, 10);
#ifndef _WIN32
    if (argc > 1 && !strcmp(argv[1], TB_WORKER_FLAG))
        lift_file_limit();
#endif
    return tb_tuner_main(&op, argc, argv);
}
