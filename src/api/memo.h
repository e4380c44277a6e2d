/* A cache, for each context, of the configs and plans that have been chosen. Its size is bounded. */
#ifndef TB_MEMO_H
#define TB_MEMO_H

#include "runtime/queue_state.h"
#include "select/select.h"

/* All that a repeated call needs in order to launch. */
typedef struct {
    const tb_family *family;
    tb_program *program; /* NULL for a sequence */
    tb_plan plan;
    uint64_t expiry; /* from this call number on, choose again: a suspended program is back */
} tb_prepared;

/* False if nothing is remembered from the current tb_settings_epoch(). */
bool tb_memo_get(tb_context_state *context_state, const tb_request *request, tb_prepared *prepared);

/* `epoch` is tb_settings_epoch() from before the choice was made. This may evict another choice. */
void tb_memo_put(tb_context_state *context_state, const tb_request *request, uint64_t epoch,
                 const tb_prepared *prepared);

#endif
