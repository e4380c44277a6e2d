#include "tuning/learn/variants.h"

#include "base/array.h"
#include "base/hash.h"
#include "tuning/learn/learn.h"
#include "tuning/util/memory.h"

enum { VARIANT_DRAWS = 20000, PADDING_TRIES = 50 };

static tb_variant *find_variant(const tb_shape_source *source, const tb_problem *problem)
{
    uint64_t hash = tb_fields_hash(problem, TB_FIELD_VARIANT);
    for (size_t i = 0; i < source->variant_count; i++)
        if (source->variants[i].hash == hash)
            return &source->variants[i];
    return NULL;
}

static int by_uses(const void *first, const void *second)
{
    const tb_variant *a = first, *b = second;
    return a->uses != b->uses ? TB_ORDER(b->uses, a->uses) : TB_ORDER(a->hash, b->hash);
}

static void rank_variants(tb_shape_source *source)
{
    tb_random random = {0};
    tb_problem problem;
    for (int i = 0;
         i < VARIANT_DRAWS && tb_draw_shape(&random, source->op, source->type, source->limits, &problem);
         i++) {
        tb_variant *variant = find_variant(source, &problem);
        if (!variant)
            variant = TB_APPEND(source->variants, source->variant_count);
        *variant = (tb_variant){tb_fields_hash(&problem, TB_FIELD_VARIANT), variant->uses + 1};
    }
    if (source->variants)
        qsort(source->variants, source->variant_count, sizeof *source->variants, by_uses);
}

void tb_shape_source_start(tb_shape_source *source, uint64_t seed, size_t variants)
{
    tb_shape_source_close(source);
    /* Hashed, because the generator's streams from neighbouring states may overlap. */
    source->random = (tb_random){tb_hash(&seed, sizeof seed, 0)};
    if (variants > 0)
        rank_variants(source);
    source->variant_count = variants < source->variant_count ? variants : source->variant_count;
}

void tb_shape_source_close(tb_shape_source *source)
{
    free(source->variants);
    source->variants = NULL;
    source->variant_count = 0;
}

/* A size that is 1 by default, such as a batch, is a count and does not affect alignment. */
static bool is_ragged_length(const tb_problem *problem, size_t i)
{
    const tb_field *field = &problem->op->fields[i];
    return field->role == TB_FIELD_SIZE && field->absent != 1 && problem->field[i] > 16 &&
           problem->field[i] % 8 != 0;
}

/* Lengthens the problem's ragged sizes a little, until it is of one of the variants. False if it never is. */
static bool pad_to_variant(tb_shape_source *source, tb_problem *problem)
{
    const tb_problem drawn = *problem;
    const tb_op *op = drawn.op;
    for (int attempt = 0; attempt < PADDING_TRIES && !find_variant(source, problem); attempt++) {
        *problem = drawn;
        for (size_t i = 0; i < op->field_count; i++)
            if (op->is_derived && op->is_derived(&drawn, i))
                problem->field[i] = op->fields[i].absent;
            else if (is_ragged_length(&drawn, i))
                problem->field[i] += tb_random_below(&source->random, 8);
        if (tb_problem_complete(problem))
            *problem = drawn;
    }
    return find_variant(source, problem) != NULL;
}

const char *tb_shape_source_next(tb_shape_source *source, tb_problem *problem)
{
    for (;;) {
        const char *name = tb_draw_shape(&source->random, source->op, source->type, source->limits, problem);
        if (!name || source->variant_count == 0 || pad_to_variant(source, problem))
            return name;
    }
}
