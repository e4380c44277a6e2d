/* Carries out the sequences of calls that core/sequence.h describes. */
#ifndef TB_API_SEQUENCE_H
#define TB_API_SEQUENCE_H

#include "api/dispatch.h"
#include "core/sequence.h"

/* What a pass over a sequence finds, before anything is enqueued. */
typedef struct {
    tb_sequence_scratch scratch;
    size_t call_count;
    tb_problem main_problem; /* the call with the most arithmetic; the first, among equals */
    tb_choice main_choice;   /* that call's config */
} tb_sequence_summary;

/* Builds nothing. */
clblas_status tb_sequence_explain(tb_context_state *context_state, const tb_prepared *prepared,
                                  const tb_call *call, tb_sequence_summary *summary);

typedef struct {
    /* An error ends the walk. */
    clblas_status (*visit)(const tb_problem *problem, const tb_config *config, void *context);
    void *context;
} tb_choice_visitor;

/* Shows the visitor each call whose program tb_sequence_prepare() would build. Makes no OpenCL call. */
clblas_status tb_sequence_visit(tb_context_state *context_state, const tb_prepared *prepared,
                                const tb_call *call, const tb_choice_visitor *visitor);

/* Builds the programs of all of its calls. */
clblas_status tb_sequence_prepare(tb_context_state *context_state, const tb_prepared *prepared,
                                  const tb_call *call);

/* Prepares all of the calls, and then enqueues them as one piece of work, in order on any queue. */
clblas_status tb_sequence_enqueue(tb_queue_state *queue_state, const tb_prepared *prepared,
                                  const tb_call *call, const tb_events *events);

#endif
