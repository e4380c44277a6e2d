#include "tuning/prepare/prepare.h"

#include "base/array.h"
#include "base/options.h"
#include "base/sizes.h"
#include "platform/clock.h"
#include "platform/commands/signals.h"
#include "platform/commands/terminal.h"
#include "platform/commands/threads.h"
#include "platform/marker.h"
#include "tuning/cli/progress_bar.h"
#include "tuning/prepare/builder.h"
#include "tuning/util/memory.h"

#include <math.h>

enum { START_SECONDS = 120, DEFAULT_TIMEOUT = 600, LINE_BYTES = 128 };

/* Between redrawing the bar on a terminal, and between lines anywhere else. */
static const double BAR_SECONDS = 0.1, LINE_SECONDS = 2;

typedef enum { STARTING, BUILDING, IDLE } builder_state;

typedef struct {
    builder_state state;
    size_t program;  /* while it builds: the index in the list */
    size_t requests; /* those that it has been sent for that program */
    bool was_cached;
    double deadline;
} builder;

typedef struct {
    const tb_target *target;
    const tb_prepare_settings *settings;
    tb_prepare_summary *summary;
    tb_program_list list;
    size_t next; /* the first program that no builder has been given */
    tb_child children[TB_MOST_BUILDERS];
    builder builders[TB_MOST_BUILDERS];
    size_t most_builders;
    tb_cache_key *passed; /* the programs that should be in the cache */
    size_t passed_count;
    char start_failure[TB_BUILD_FAILURE_BYTES];
    double start, last_shown;
} preparation;

static size_t finished_count(const preparation *p)
{
    return p->passed_count + p->summary->failed;
}

static void show_progress(preparation *p)
{
    double elapsed = tb_now() - p->start;
    bool is_terminal = tb_stderr_is_terminal();
    if (!p->settings->shows_progress || elapsed < p->last_shown + (is_terminal ? BAR_SECONDS : LINE_SECONDS))
        return;
    p->last_shown = elapsed;
    char line[LINE_BYTES];
    snprintf(line, sizeof line, "%zu of %zu programs, %.0f s", finished_count(p), p->list.count, elapsed);
    if (is_terminal)
        tb_progress_bar_draw((double)finished_count(p) / (double)p->list.count, line);
    else
        fprintf(stderr, "%s\n", line);
}

static void clear_progress(const preparation *p)
{
    if (p->settings->shows_progress && tb_stderr_is_terminal())
        tb_progress_bar_clear();
}

static tb_cache_key key_of(const preparation *p, size_t program)
{
    const tb_program_spec *spec = &p->list.programs[program].spec;
    return tb_cache_key_of(&p->target->device, spec->source, spec->options);
}

static bool is_cached(tb_cache_key key)
{
    tb_cache_entry entry = {0};
    bool is_there = tb_cache_get(key, &entry);
    free(entry.data);
    return is_there && entry.is_right;
}

/* A program's first launches come before its self-check, after which its binary is stored. */
static void send_next_request(preparation *p, size_t index)
{
    builder *b = &p->builders[index];
    const tb_listed_program *program = &p->list.programs[b->program];
    bool only_launches = b->requests < program->first_launch_count;
    tb_builder_request(&p->children[index],
                       only_launches ? &program->first_launches[b->requests].call : &program->call,
                       only_launches);
    b->requests++;
    b->deadline = tb_now() + (p->settings->timeout > 0 ? p->settings->timeout : DEFAULT_TIMEOUT);
}

/* A program that is cached already goes to a builder too: loading it refills the driver's own cache. */
static void hand_out_programs(preparation *p)
{
    for (size_t i = 0; i < p->most_builders && p->next < p->list.count; i++) {
        if (!p->children[i].id || p->builders[i].state != IDLE)
            continue;
        p->builders[i] = (builder){BUILDING, p->next, .was_cached = is_cached(key_of(p, p->next))};
        p->next++;
        send_next_request(p, i);
    }
}

static void note_start_failure(preparation *p, const char *why)
{
    snprintf(p->start_failure, sizeof p->start_failure, "%s", why);
}

/* Once a builder has failed to start, perhaps for lack of memory, those that run must do. Returns how many
 * do. NVIDIA's driver makes the contexts of several processes in turns, so that none is ready before all are.
 * There builders start one after another, and the first ones work meanwhile. */
static size_t start_builders(preparation *p)
{
    size_t running = 0, wanted = p->list.count - finished_count(p);
    bool is_one_starting = false;
    for (size_t i = 0; i < p->most_builders; i++) {
        running += p->children[i].id != 0;
        is_one_starting |= p->children[i].id && p->builders[i].state == STARTING;
    }
    for (size_t i = 0; i < p->most_builders && running < wanted && !*p->start_failure; i++) {
        if (p->children[i].id || (is_one_starting && p->target->device.ptx_arch))
            continue;
        is_one_starting = true;
        p->builders[i] = (builder){STARTING, .deadline = tb_now() + START_SECONDS};
        if (tb_builder_start(&p->children[i], p->target))
            note_start_failure(p, clblas_last_error());
        else
            running++;
    }
    return running;
}

/* The builder is stopped, because a kernel that failed may have ended its context. */
static void handle_failure(preparation *p, size_t index, const char *why)
{
    const builder *b = &p->builders[index];
    char end[TB_CHILD_END_BYTES], problem[TB_PROBLEM_TEXT_BYTES], config[TB_CONFIG_TEXT_BYTES];
    tb_child_stop(&p->children[index], end);
    why = why ? why : end;
    if (b->state == STARTING)
        note_start_failure(p, why);
    if (b->state != BUILDING)
        return;
    const tb_configured_problem *call = &p->list.programs[b->program].call;
    p->summary->failed++;
    tb_program_list_drop(&p->list, b->program);
    clear_progress(p);
    if (p->settings->shows_progress)
        tb_print(stderr, "%s %s failed for %s: %s\n", call->config.family->name,
                 tb_config_text(&call->config, config), tb_problem_text(&call->problem, problem), why);
}

static void handle_reply(preparation *p, size_t index, const tb_builder_reply *reply)
{
    builder *b = &p->builders[index];
    /* A first launch may fail for lack of memory. The self-check tells whether the program is at fault. */
    if (b->state == BUILDING && b->requests <= p->list.programs[b->program].first_launch_count &&
        reply->status != CL_BUILD_PROGRAM_FAILURE) {
        send_next_request(p, index);
        return;
    }
    if (reply->status) {
        handle_failure(p, index, reply->failure);
        return;
    }
    if (b->state == BUILDING) {
        *TB_APPEND(p->passed, p->passed_count) = key_of(p, b->program);
        p->summary->cached_before += b->was_cached;
        p->summary->built += !b->was_cached;
    }
    *b = (builder){IDLE, .deadline = INFINITY};
}

static void poll_builder(preparation *p, size_t index)
{
    tb_builder_reply reply;
    tb_child_event event = tb_child_receive(&p->children[index], &reply, sizeof reply);
    if (event == TB_CHILD_MESSAGE)
        handle_reply(p, index, &reply);
    else if (event == TB_CHILD_GONE)
        handle_failure(p, index, NULL);
    else if (tb_now() > p->builders[index].deadline)
        handle_failure(p, index, "it took too long, and was stopped");
}

static bool must_stop(const preparation *p)
{
    return tb_interrupt() || (p->settings->seconds > 0 && tb_now() > p->start + p->settings->seconds);
}

static clblas_status build_listed(preparation *p)
{
    while (finished_count(p) < p->list.count && !must_stop(p)) {
        if (!start_builders(p))
            return tb_fail(CL_OUT_OF_RESOURCES, "no process could be started to build: %s", p->start_failure);
        hand_out_programs(p);
        tb_children_wait(p->children, p->most_builders, BAR_SECONDS);
        for (size_t i = 0; i < p->most_builders; i++)
            if (p->children[i].id)
                poll_builder(p, i);
        show_progress(p);
    }
    return CLBLAS_SUCCESS;
}

/* A self-check that is cut off here has not crashed, so later calls must not find its marker. */
static void stop_builders(preparation *p)
{
    for (size_t i = 0; i < p->most_builders; i++)
        tb_child_kill(&p->children[i]);
    for (size_t i = 0; i < p->most_builders; i++) {
        bool was_building = p->children[i].id && p->builders[i].state == BUILDING;
        tb_child_stop(&p->children[i], NULL);
        if (was_building)
            tb_cache_end_check(key_of(p, p->builders[i].program), TB_NO_MARKER, true);
    }
}

static clblas_status check_cache_is_usable(void)
{
    char folder[TB_PATH_BYTES];
    if (!tb_cache_is_on())
        return tb_fail(CLBLAS_UNSUPPORTED, "the cache is off, by TUNEBLAS_DISABLE or TUNEBLAS_CACHE_LIMIT");
    if (!tb_cache_folder(folder))
        return tb_fail(CLBLAS_BAD_FILE, "there is no folder for the cache: set TUNEBLAS_CACHE_DIR");
    return tb_cache_is_writable()
               ? CLBLAS_SUCCESS
               : tb_fail(CLBLAS_BAD_FILE, "the cache cannot be written: %s", clblas_last_error());
}

static clblas_status check_all_are_kept(const preparation *p)
{
    size_t kept = 0;
    for (size_t i = 0; i < p->passed_count; i++)
        kept += is_cached(p->passed[i]);
    if (kept == p->passed_count)
        return CLBLAS_SUCCESS;
    return tb_fail(CLBLAS_BAD_FILE,
                   "the cache kept only %zu of %zu programs: the disk is full, or TUNEBLAS_CACHE_LIMIT (%zu "
                   "bytes) is too low. With TUNEBLAS_LOG=1 the cause is shown",
                   kept, p->passed_count, tb_option_bytes(TB_OPTION_CACHE_LIMIT));
}

static clblas_status build_with_fallbacks(preparation *p, tb_call_source source)
{
    clblas_status status = source.add_calls(&p->list, source.context);
    if (status)
        return status;
    if (p->settings->shows_progress)
        tb_print(stderr, "Preparing %zu program%s for %s, %zu at once\n", p->list.count,
                 p->list.count == 1 ? "" : "s", p->target->device.name,
                 (size_t)tb_min(p->most_builders, p->list.count));
    /* A call that has no config left is an error, but only once all the others are served. */
    char *error = NULL;
    clblas_status listed = CLBLAS_SUCCESS;
    while (!status && finished_count(p) < p->list.count && !must_stop(p)) {
        size_t failed_before = p->summary->failed;
        status = build_listed(p);
        if (!status && !listed && p->summary->failed > failed_before &&
            (listed = source.add_calls(&p->list, source.context)))
            error = tb_format("%s", clblas_last_error());
    }
    if (!status && listed)
        status = tb_fail(listed, "%s", error);
    free(error);
    return status;
}

clblas_status tb_prepare_calls(const tb_target *target, tb_call_source source,
                               const tb_prepare_settings *settings, tb_prepare_summary *summary)
{
    *summary = (tb_prepare_summary){0};
    clblas_status status = tb_options_check();
    if (status || (status = check_cache_is_usable()))
        return status;
    preparation p = {target, settings, summary, .start = tb_now()};
    p.most_builders = tb_min(settings->jobs ? settings->jobs : tb_core_count(), TB_MOST_BUILDERS);
    tb_program_list_init(&p.list, &target->device);
    tb_catch_interrupts();
    status = build_with_fallbacks(&p, source);
    stop_builders(&p);
    clear_progress(&p);
    summary->left = p.list.count - finished_count(&p);
    if (!status)
        status = check_all_are_kept(&p);
    tb_program_list_close(&p.list);
    free(p.passed);
    return status;
}

typedef struct {
    const tb_configured_problem *calls;
    size_t count;
} call_array;

static clblas_status add_array(tb_program_list *list, const void *context)
{
    const call_array *array = context;
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < array->count && !status; i++)
        status = tb_program_list_add(list, &array->calls[i]);
    return status;
}

clblas_status tb_prepare_configs(const tb_target *target, const tb_configured_problem *calls, size_t count,
                                 const tb_prepare_settings *settings, tb_prepare_summary *summary)
{
    return tb_prepare_calls(target, (tb_call_source){add_array, &(call_array){calls, count}}, settings,
                            summary);
}
