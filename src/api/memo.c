#include "api/memo.h"

#include "base/options.h"

#include <stdlib.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { SETS = 512, WAYS = 8 };

typedef struct {
    tb_problem problem;
    size_t scratch_limit;
    uint64_t epoch;
    tb_prepared prepared;
} entry;

typedef struct {
    uint64_t hashes[WAYS];
    unsigned next_victim;
    entry entries[WAYS];
} set;

/* With a seed, XXH3 would take twice as long over a convolution's fields. */
static uint64_t hash_of(const tb_problem *problem, size_t scratch_limit)
{
    return XXH3_64bits(problem->field, problem->op->field_count * sizeof problem->field[0]) ^
           XXH3_64bits(&scratch_limit, sizeof scratch_limit);
}

static entry *find(set *s, uint64_t hash, const tb_problem *problem, size_t scratch_limit)
{
    for (size_t way = 0; way < WAYS; way++)
        if (s->hashes[way] == hash && s->entries[way].scratch_limit == scratch_limit &&
            tb_problem_equal(problem, &s->entries[way].problem))
            return &s->entries[way];
    return NULL;
}

bool tb_memo_get(tb_context_state *context_state, const tb_problem *problem, size_t scratch_limit,
                 tb_prepared *prepared)
{
    uint64_t hash = hash_of(problem, scratch_limit);
    tb_mutex_lock(&context_state->memo_lock);
    set *sets = context_state->memo;
    const entry *found = sets ? find(&sets[hash % SETS], hash, problem, scratch_limit) : NULL;
    bool is_current = found && found->epoch == tb_settings_epoch();
    if (is_current)
        *prepared = found->prepared;
    tb_mutex_unlock(&context_state->memo_lock);
    return is_current;
}

void tb_memo_put(tb_context_state *context_state, const tb_problem *problem, size_t scratch_limit,
                 uint64_t epoch, const tb_prepared *prepared)
{
    uint64_t hash = hash_of(problem, scratch_limit);
    tb_mutex_lock(&context_state->memo_lock);
    if (!context_state->memo)
        context_state->memo = calloc(SETS, sizeof(set));
    if (context_state->memo) {
        set *s = (set *)context_state->memo + hash % SETS;
        entry *slot = find(s, hash, problem, scratch_limit);
        if (!slot) {
            unsigned way = s->next_victim++ % WAYS;
            s->hashes[way] = hash;
            slot = &s->entries[way];
        }
        *slot = (entry){*problem, scratch_limit, epoch, *prepared};
    }
    tb_mutex_unlock(&context_state->memo_lock);
}
