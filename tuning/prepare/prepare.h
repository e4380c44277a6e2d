/* Fills the disk cache with the programs that some calls need, in parallel processes. The command's main()
 * must call tb_builder_serve_if_asked(), as tb_worker_serve_if_asked() does. */
#ifndef TB_PREPARE_H
#define TB_PREPARE_H

#include "tuning/cli/target.h"
#include "tuning/prepare/program_list.h"

enum { TB_MOST_BUILDERS = 256 };

/* Zero gives each its default. */
typedef struct {
    uint64_t jobs;       /* processes; one for each core */
    double timeout;      /* seconds for one program; 600 */
    double seconds;      /* for everything, after which the rest is left unbuilt; no limit */
    bool shows_progress; /* and the programs that fail, on stderr */
} tb_prepare_settings;

/* Counts of programs. Those that are left were cut off by Ctrl-C or by the settings' seconds. */
typedef struct {
    size_t built, cached_before, failed, left;
} tb_prepare_summary;

/* Adds calls with tb_program_list_add(). After a program has failed it is asked again, for the fallbacks. */
typedef struct {
    clblas_status (*add_calls)(tb_program_list *list, const void *context);
    const void *context;
} tb_call_source;

/* Fails if the source does, if no builder starts, or if the cache cannot keep the programs. */
clblas_status tb_prepare_calls(const tb_target *target, tb_call_source source,
                               const tb_prepare_settings *settings, tb_prepare_summary *summary);

/* The same for an array of calls. */
clblas_status tb_prepare_configs(const tb_target *target, const tb_configured_problem *calls, size_t count,
                                 const tb_prepare_settings *settings, tb_prepare_summary *summary);

#endif
