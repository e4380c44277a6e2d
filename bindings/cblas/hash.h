/* The 64-bit FNV-1a hash. */
#ifndef TUNEBLAS_CBLAS_HASH_H
#define TUNEBLAS_CBLAS_HASH_H

#include <stdint.h>
#include <string.h>

#define OFFLOAD_HASH_START UINT64_C(0xcbf29ce484222325)

static inline uint64_t offload_hash(uint64_t hash, const void *data, size_t bytes)
{
    for (size_t i = 0; i < bytes; i++)
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult) */
        hash = (hash ^ ((const unsigned char *)data)[i]) * UINT64_C(0x100000001b3);
    return hash;
}

/* NULL counts as the empty text. */
static inline uint64_t offload_hash_text(uint64_t hash, const char *text)
{
    return offload_hash(hash, text ? text : "", text ? strlen(text) + 1 : 1);
}

#endif
