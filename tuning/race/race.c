#include "tuning/race/race.h"

#include "api/entry.h"
#include "platform/commands/threads.h"
#include "tuning/race/mirror.h"
#include "tuning/timing/timing.h"
#include "tuning/util/memory.h"
#include "verify/device.h"

#include <stdlib.h>
#include <string.h>

/* Long enough for the idle threads of the previous contender to go to sleep. */
static const double CPU_PAUSE_SECONDS = 0.004;

/* Enough of an output to hold all of its different elements, unless its columns are very long. */
enum { ELEMENTS_FOR_ERRORS = 1 << 19 };

/* A contender's state in one race. */
typedef struct {
    const tb_contender *contender;
    tb_queue_state *queue_state;
    tb_test_case own_test; /* if it substitutes another problem */
    tb_contender_call call;
    tb_mirror mirror;
    tb_rotation rotation;
    tb_race_result *result;
    const tb_race_result *same_as; /* a contender that makes the very same launches, and is timed for both */
} participant;

/* A call that updates its output gets an alpha of -1: libraries skip a scaling by 1, and repeating one by any
 * other size would end in zeros or infinities. */
static tb_test_options options_for(const tb_race_settings *settings, const tb_problem *problem)
{
    const tb_verifier *verifier = problem->op->verifier;
    tb_test_options options = TB_PLAIN_OPTIONS;
    options.beta[0] = verifier->options & TB_TAKES_BETA ? settings->beta : 0;
    tb_test_case test;
    if (!tb_test_open(&test, problem, &options) && tb_test_updates_output(&test) &&
        (verifier->options & TB_TAKES_ALPHA) && !verifier->follow_alpha)
        options.alpha[0] = -1;
    tb_test_close(&test);
    return options;
}

/* Keeps the message at once, because another contender's failure would replace it. */
static clblas_status noted(const participant *p, clblas_status status)
{
    if (status)
        snprintf(p->result->failure, sizeof p->result->failure, "%s", clblas_last_error());
    return status;
}

static clblas_status enqueue(void *context)
{
    participant *p = context;
    tb_mirror_rotate(&p->mirror, &p->rotation, tb_rotation_advance(&p->rotation), &p->call);
    return noted(p, tb_contender_enqueue(p->contender, &p->call));
}

static clblas_status finish(void *context)
{
    const participant *p = context;
    const tb_peer_memory *memory = p->contender->memory;
    return noted(p, memory ? memory->finish() : tb_check_cl(clFinish(p->call.queue), "clFinish"));
}

static clblas_status activate(const tb_contender *contender, const tb_contender_call *call)
{
    return contender->begin_turn ? contender->begin_turn(call) : CLBLAS_SUCCESS;
}

/* Outputs that are updated in place drift towards zero or infinity, which changes a device's speed. So every
 * contender's turn starts from the same values. */
static clblas_status begin_turn(void *context)
{
    const participant *p = context;
    clblas_status status = activate(p->contender, &p->call);
    if (!status && tb_test_updates_output(p->call.test))
        status = p->contender->memory ? tb_mirror_restore(&p->mirror, &p->call)
                                      : tb_test_reset(p->call.test, p->queue_state);
    if (noted(p, status) || (status = finish(context)))
        return status;
    if (tb_device_is_cpu(&p->queue_state->context_state->device))
        tb_sleep(CPU_PAUSE_SECONDS);
    return CLBLAS_SUCCESS;
}

static clblas_status verify_algorithm(participant *p, const tb_test_case *test, size_t rank, bool *has_next)
{
    const tb_contender *contender = p->contender;
    cl_command_queue queue = p->queue_state->queue;
    clblas_status status = tb_contender_bind(contender, test, queue, &p->call);
    if (status || (status = tb_test_reset(test, p->queue_state)) ||
        (contender->memory && (status = tb_mirror_open(&p->mirror, contender->memory, &p->call))) ||
        (contender->choose && (status = contender->choose(&p->call, rank, has_next))) ||
        (status = activate(contender, &p->call)) || (status = enqueue(p)) || (status = finish(p)) ||
        (contender->publish && (status = contender->publish())) ||
        (contender->memory && (status = tb_mirror_return_outputs(&p->mirror, &p->call))) ||
        (!contender->computes_nothing && (status = tb_test_check(test, p->queue_state))))
        return status;
    /* After the call, so that a fallback shows. */
    p->result->choice.struct_size = sizeof p->result->choice;
    return contender->is_tuneblas ? tb_explain(test->problem.op, test->desc, queue, &p->result->choice)
                                  : CLBLAS_SUCCESS;
}

static clblas_status verify(participant *p, const tb_test_case *test)
{
    for (size_t rank = 0;; rank++) {
        bool has_next = false;
        clblas_status status = verify_algorithm(p, test, rank, &has_next);
        if (!status || !has_next)
            return status;
        fprintf(stderr, "%s goes on to its next fastest algorithm: %s\n", p->contender->name,
                clblas_last_error());
        *p->result->failure = 0;
        tb_mirror_close(&p->mirror);
    }
}

/* Returns whether the contender has the call, and has made it correctly. */
static bool admit(participant *p, const tb_race_settings *settings, const tb_test_case *test)
{
    tb_problem own;
    if (!tb_contender_offers(p->contender, &test->problem, &own))
        return false;
    if (tb_problem_equal(&own, &test->problem))
        return !noted(p, verify(p, test));
    /* A substitute of another operation has nothing to do with this one's scalars. */
    tb_test_options options = p->contender->is_tuneblas ? options_for(settings, &own) : TB_PLAIN_OPTIONS;
    return !noted(p, tb_test_load(&p->own_test, &own, &options, p->queue_state)) &&
           !noted(p, verify(p, &p->own_test));
}

/* A sequence's choice describes only its largest call, so two that agree may still differ. */
static bool makes_same_launches(const participant *a, const participant *b)
{
    const tb_op *op = a->call.test->problem.op;
    const clblas_choice *first = &a->result->choice, *second = &b->result->choice;
    for (size_t i = 0; i < op->family_count; i++)
        if (op->families[i]->sequence &&
            tb_family_serves(op->families[i], &a->queue_state->context_state->device, &a->call.test->problem))
            return false;
    return a->contender->is_tuneblas && b->contender->is_tuneblas && a->call.test == b->call.test &&
           !strcmp(first->family, second->family) && !strcmp(first->parameters, second->parameters);
}

static clblas_status measure_errors(const participant *p)
{
    const tb_test_operand *output = p->call.test->operands;
    while (!(output->tensor.access & TB_WRITTEN))
        output++;
    return tb_test_read_errors(output, p->queue_state->queue, ELEMENTS_FOR_ERRORS, &p->result->errors);
}

static clblas_status start_rotation(participant *p)
{
    if (p->contender->has_fixed_operands)
        return tb_fail(CLBLAS_UNSUPPORTED, "its operands have fixed addresses, so it cannot take --rotate");
    clblas_status status = tb_rotation_open(&p->rotation, p->call.test, p->queue_state);
    return status || !p->contender->memory ? status : tb_mirror_copy_weights(&p->mirror, &p->rotation);
}

static void verify_and_time(const tb_race_settings *settings, const tb_test_case *test,
                            participant *participants)
{
    tb_timed timed[TB_MAX_CONTENDERS];
    size_t count = 0;
    bool rotates = settings->rotates || tb_test_has_weights(test);
    participant *end = participants + settings->contender_count;
    for (participant *p = participants; p < end; p++) {
        if (!admit(p, settings, test) ||
            (settings->measures_errors && !p->contender->computes_nothing && noted(p, measure_errors(p))))
            continue;
        const participant *first = count ? timed[0].context : NULL;
        if (first && makes_same_launches(first, p))
            p->same_as = first->result;
        else if (!rotates || !noted(p, start_rotation(p)))
            timed[count++] = (tb_timed){enqueue, p, .finish = finish, .begin_turn = begin_turn};
    }
    if (count)
        tb_time_in_turns(timed, count, settings->rounds);
    for (size_t i = 0; i < count; i++)
        ((participant *)timed[i].context)->result->ms = timed[i].status ? 0 : timed[i].ms;
    for (participant *p = participants; p < end; p++)
        if (p->same_as)
            p->result->ms = p->same_as->ms;
}

void tb_race_run(const tb_race_settings *settings, const tb_problem *problem, tb_queue_state *queue_state,
                 tb_race_result *results)
{
    participant *participants = tb_allocate(settings->contender_count, sizeof *participants);
    for (size_t i = 0; i < settings->contender_count; i++) {
        results[i] = (tb_race_result){0};
        participants[i] = (participant){settings->contenders[i], queue_state, .result = &results[i]};
    }
    tb_test_case test;
    tb_test_options options = options_for(settings, problem);
    if (!noted(participants, tb_test_load(&test, problem, &options, queue_state)))
        verify_and_time(settings, &test, participants);
    clFinish(queue_state->queue);
    for (size_t i = 0; i < settings->contender_count; i++) {
        tb_rotation_close(&participants[i].rotation);
        tb_mirror_close(&participants[i].mirror);
        tb_test_close(&participants[i].own_test);
    }
    tb_test_close(&test);
    free(participants);
}

clblas_status tb_race_list_programs(const tb_race_settings *settings, const tb_problem *problem,
                                    tb_program_list *list)
{
    clblas_status status = CLBLAS_SUCCESS;
    for (size_t i = 0; i < settings->contender_count && !status; i++) {
        const tb_contender *contender = settings->contenders[i];
        tb_configured_problem own = {0};
        if (contender->is_tuneblas && tb_contender_offers(contender, problem, &own.problem) &&
            !(status = activate(contender, NULL)))
            status = tb_program_list_add(list, &own);
    }
    return status;
}
