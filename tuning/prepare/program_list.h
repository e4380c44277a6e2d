/* The distinct programs that some calls need on a device. Listing them makes no OpenCL call. */
#ifndef TB_PROGRAM_LIST_H
#define TB_PROGRAM_LIST_H

#include "base/hash_map.h"
#include "core/family.h"
#include "runtime/queue_state.h"

typedef struct {
    tb_problem problem; /* completed */
    tb_config config;   /* legal for it; without a family, the one that the library chooses */
} tb_configured_problem;

/* What PoCL compiles a kernel for, at the first such launch. */
typedef struct {
    unsigned kernel;
    size_t group_size;
    bool is_large;
} tb_launch_class;

/* A class of launches that the self-check does not make, and the smallest call that does. */
typedef struct {
    tb_launch_class launch;
    tb_configured_problem call;
} tb_first_launch;

typedef struct {
    tb_configured_problem call; /* the first that needs it */
    tb_program_spec spec;
    tb_first_launch *first_launches; /* only under PoCL */
    size_t first_launch_count;
    tb_launch_class *checked_launches;
    size_t checked_launch_count;
} tb_listed_program;

typedef struct {
    tb_listed_program *programs; /* in the order in which they are first needed */
    size_t count;
    size_t call_count; /* those that have been added, inner ones too */
    size_t call_limit; /* unless 0, a sequence is cut off with an error at this call_count */
    tb_hash_map by_spec;
    tb_context_state chooser; /* has the device and the failed programs, but no OpenCL context */
} tb_program_list;

void tb_program_list_init(tb_program_list *list, const tb_device *device);
void tb_program_list_close(tb_program_list *list);

/* Adds the call's program, or those of its inner calls. Fails as the call would if no config serves it. */
clblas_status tb_program_list_add(tb_program_list *list, const tb_configured_problem *call);

/* Calls that are added from now on get the config that they would fall back to if this program failed. */
void tb_program_list_drop(tb_program_list *list, size_t index);

#endif
