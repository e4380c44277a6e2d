#include "api/memo.h"

#include "base/options.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SETS = 512, WAYS = 8 };

typedef struct {
    tb_problem problem;
    size_t scratch_limit;
    bool has_write_only_output;
    uint64_t epoch;
    tb_prepared prepared;
} entry;

typedef struct {
    uint64_t hashes[WAYS];
    unsigned next_victim;
    entry entries[WAYS];
} set;

/* With a seed, XXH3 would take twice as long over a convolution's fields. */
static uint64_t hash_of(const tb_request *request)
{
    const tb_problem *problem = request->problem;
    return XXH3_64bits(problem->field, problem->op->field_count * sizeof problem->field[0]) ^
           XXH3_64bits(&request->scratch_limit, sizeof request->scratch_limit);
}

static entry *find(set *s, uint64_t hash, const tb_request *request)
{
    for (size_t way = 0; way < WAYS; way++)
        if (s->hashes[way] == hash && s->entries[way].scratch_limit == request->scratch_limit &&
            s->entries[way].has_write_only_output == request->has_write_only_output &&
            tb_problem_equal(request->problem, &s->entries[way].problem))
            return &s->entries[way];
    return NULL;
}

bool tb_memo_get(tb_context_state *context_state, const tb_request *request, tb_prepared *prepared)
{
    uint64_t hash = hash_of(request);
    tb_mutex_lock(&context_state->memo_lock);
    set *sets = context_state->memo;
    const entry *found = sets ? find(&sets[hash % SETS], hash, request) : NULL;
    bool is_current = found && found->epoch == tb_settings_epoch();
    if (is_current)
        *prepared = found->prepared;
    tb_mutex_unlock(&context_state->memo_lock);
    return is_current;
}

void tb_memo_put(tb_context_state *context_state, const tb_request *request, uint64_t epoch,
                 const tb_prepared *prepared)
{
    uint64_t hash = hash_of(request);
    tb_mutex_lock(&context_state->memo_lock);
    if (!context_state->memo)
        context_state->memo = calloc(SETS, sizeof(set));
    if (context_state->memo) {
        set *s = (set *)context_state->memo + hash % SETS;
        entry *slot = find(s, hash, request);
        if (!slot) {
            unsigned way = s->next_victim++ % WAYS;
            s->hashes[way] = hash;
            slot = &s->entries[way];
        }
        *slot = (entry){*request->problem, request->scratch_limit, request->has_write_only_output, epoch,
                        *prepared};
    }
    tb_mutex_unlock(&context_state->memo_lock);
}
