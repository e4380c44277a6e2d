#include "tuning/device/peers.h"

#include "base/options.h"
#include "base/text.h"
#include "ops/gemm/gemm.h"
#include "ops/matvec/matvec.h"
#include "platform/clock.h"
#include "platform/commands/child_process.h"
#include "platform/commands/signals.h"
#include "tuning/cli/rate.h"
#include "tuning/race/race.h"
#include "tuning/util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PEERS_FLAG "--race-peers"

enum { ROUNDS = 3, SIZE_UNIT = 64 };

typedef struct {
    uint64_t platform_index, device_index;
    clblas_type type;
    tb_shape_limits limits;
} message;

/* The child's side. */

static uint64_t round_size(double size)
{
    return SIZE_UNIT * (uint64_t)fmax(floor(size / SIZE_UNIT), 1);
}

static void describe(const tb_problem *problem, const tb_race_result results[2], const char *peer, char *line)
{
    char text[TB_PROBLEM_TEXT_BYTES], rates[2][TB_RATE_BYTES];
    tb_append(line, TB_PEER_LINE_BYTES, "%s", tb_problem_text(problem, text));
    if (results[0].ms && results[1].ms)
        tb_append(line, TB_PEER_LINE_BYTES, " runs at %s, %.2fx %s %s.",
                  tb_rate_text(problem, results[0].ms, rates[0]), results[1].ms / results[0].ms, peer,
                  tb_rate_text(problem, results[1].ms, rates[1]));
    else if (results[0].ms)
        tb_append(line, TB_PEER_LINE_BYTES, " runs at %s; %s speed is unknown, because %.200s.",
                  tb_rate_text(problem, results[0].ms, rates[0]), peer,
                  results[1].failure[0] ? results[1].failure : "it has no such call to compare");
    else
        tb_append(line, TB_PEER_LINE_BYTES, " failed: %.200s", results[0].failure);
}

static void race(const tb_target *target, tb_queue_state *queue_state, tb_problem *problem,
                 tb_contender *peer, const char *peer_name)
{
    tb_peer_time time = {""};
    tb_race_result results[2] = {{.ms = 0}, {.failure = "it is not installed"}};
    bool is_loaded = !peer->load || !peer->load(target, queue_state->context_state->context);
    tb_race_settings settings = {{&tb_tuneblas, peer}, is_loaded ? 2 : 1, .rounds = ROUNDS};
    if (!tb_problem_complete(problem))
        tb_race_run(&settings, problem, queue_state, results);
    describe(problem, results, peer_name, time.line);
    tb_parent_send(&time, sizeof time);
}

static void race_all(const message *m, const tb_target *target, tb_queue_state *queue_state)
{
    tb_problem problem;
    tb_problem_init(&problem, &tb_matvec_op);
    problem.field[TB_PRECISION] = m->type;
    problem.field[TB_MATVEC_N] = round_size(sqrt(m->limits.bytes / tb_type_of(m->type)->bytes));
    race(target, queue_state, &problem, &tb_device_copy, "a copy's");
    tb_problem_init(&problem, &tb_gemm_op);
    problem.field[TB_PRECISION] = m->type;
    for (size_t i = TB_GEMM_M; i <= TB_GEMM_K; i++)
        problem.field[i] = round_size(cbrt(2 * m->limits.flops));
    race(target, queue_state, &problem, &tb_clblast, "CLBlast's");
}

void tb_peers_serve_if_asked(int argc, char **argv)
{
    if (argc != 3 || strcmp(argv[1], PEERS_FLAG) != 0)
        return;
    message m;
    tb_child_attach(argv[2]);
    tb_parent_receive(&m, sizeof m);
    tb_target target = {.platform_index = m.platform_index, .device_index = m.device_index};
    cl_context context = NULL;
    cl_command_queue queue = NULL;
    tb_queue_state *queue_state = NULL;
    if (!tb_target_find(&target) && !tb_target_open(&target, &context, &queue) &&
        !tb_queue_state_open(queue, &queue_state))
        race_all(&m, &target, queue_state);
    _Exit(TB_EXIT_OK);
}

/* The parent's side. */

static void collect(const tb_child *child, double deadline, tb_peer_times *times)
{
    while (times->count < TB_PEER_RACES) {
        tb_peer_time *next = &times->times[times->count];
        tb_child_event event = tb_child_receive(child, next, sizeof *next);
        if (event == TB_CHILD_GONE) {
            snprintf(next->line, sizeof next->line, "A crash ended the comparison with peers.");
            times->count++;
            return;
        }
        times->count += event == TB_CHILD_MESSAGE;
        times->is_cut_short = event == TB_CHILD_SILENT && (tb_now() > deadline || tb_interrupt());
        if (times->is_cut_short)
            return;
        if (event == TB_CHILD_SILENT)
            tb_children_wait(child, 1, fmin(deadline - tb_now(), 0.1));
    }
}

void tb_race_peers(const tb_peer_request *request, double deadline, tb_peer_times *times)
{
    tb_child child = {0};
    char others[TB_OPTION_BYTES];
    bool has_others = tb_option_text(TB_OPTION_RESULTS, others);
    char *results = request->results ? tb_format("TUNEBLAS_RESULTS=%s%s%s", request->results,
                                                 has_others ? TB_PATH_LIST_SEPARATOR : "", others)
                                     : NULL;
    const char *arguments[] = {PEERS_FLAG, NULL}, *variables[] = {"TUNEBLAS_RECORD=", results, NULL};
    const message m = {request->target->platform_index, request->target->device_index, request->type,
                       request->limits};
    *times = (tb_peer_times){0};
    if (!tb_child_start(&child, arguments, variables, tb_option_is_set(TB_OPTION_LOG))) {
        tb_child_send(&child, &m, sizeof m);
        collect(&child, deadline, times);
        tb_child_stop(&child, NULL);
    }
    free(results);
}
