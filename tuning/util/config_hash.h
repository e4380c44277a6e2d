/* Configs and problems as keys. */
#ifndef TB_CONFIG_HASH_H
#define TB_CONFIG_HASH_H

#include "base/hash.h"
#include "results/results.h"

static inline uint64_t tb_hash_config(const tb_config *config, uint64_t seed)
{
    return tb_hash(config->values, sizeof config->values, tb_hash_text(config->family->name, seed));
}

static inline uint64_t tb_hash_problem(const tb_problem *problem, uint64_t seed)
{
    return tb_hash(problem->field, sizeof problem->field, tb_hash_text(problem->op->name, seed));
}

/* Equal for sections that are about one problem on one device. */
static inline uint64_t tb_hash_section(const tb_section *section)
{
    char device[TB_NAME_BYTES];
    return tb_hash_problem(&section->problem, tb_hash_text(tb_device_key(&section->device, device), 0));
}

#endif
