/* Written by database/regenerate from the result files. Do not edit. */
#include "select/builtin.h"

static const char *const configs_0[] = {
    "cpu VECTOR_BYTES=64 BLOCK=4096 PIECES=8",
    "cpu VECTOR_BYTES=64 BLOCK=4096 PIECES=16",
    "cpu VECTOR_BYTES=64 BLOCK=1024 PIECES=8",
    "cpu VECTOR_BYTES=64 BLOCK=1024 PIECES=16",
    "cpu VECTOR_BYTES=64 BLOCK=2048 PIECES=4",
    NULL};
static const char *const fields_0[] = {"precision", "m", "n", "structure", "rank", "uplo", NULL};
static const uint64_t rows_0[] = {
32,6000,6000,0,1,0, 3, 0,1,2, 0,
32,6000,6000,1,2,1, 3, 2,3,4, 0,
};
static const char *const files_0[] = {
    "database/results/skylake-avx512-amd-epyc-ad207064b6a054bf.json",
    NULL};
const tb_builtin_table tb_builtin_e65f2a8f_rank_update_0 = {
    .device = "skylake-avx512-AMD EPYC", .architecture = "CPU with 16-float vectors",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "rank_update", .precision = 32,
    .configs = configs_0, .fields = fields_0, .rows = rows_0, .row_count = 2,
    .files = files_0,
};

static const char *const configs_1[] = {
    "cpu VECTOR_BYTES=64 BLOCK=2048 PIECES=8",
    "cpu VECTOR_BYTES=64 BLOCK=512 PIECES=8",
    "cpu VECTOR_BYTES=64 BLOCK=4096 PIECES=16",
    "cpu VECTOR_BYTES=64 BLOCK=512 PIECES=16",
    "cpu VECTOR_BYTES=64 BLOCK=2048 PIECES=16",
    NULL};
static const char *const fields_1[] = {"precision", "m", "n", "structure", "rank", "uplo", NULL};
static const uint64_t rows_1[] = {
64,6000,6000,0,1,0, 3, 0,1,2, 0,
64,6000,6000,1,2,1, 3, 0,3,4, 0,
};
static const char *const files_1[] = {
    "database/results/skylake-avx512-amd-epyc-ad207064b6a054bf.json",
    NULL};
const tb_builtin_table tb_builtin_e65f2a8f_rank_update_1 = {
    .device = "skylake-avx512-AMD EPYC", .architecture = "CPU with 16-float vectors",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "rank_update", .precision = 64,
    .configs = configs_1, .fields = fields_1, .rows = rows_1, .row_count = 2,
    .files = files_1,
};
