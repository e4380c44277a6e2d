/* Written by database/regenerate from the result files. Do not edit. */
#include "select/builtin.h"

static const char *const configs_0[] = {
    "cpu VECTOR_BYTES=32 PIECES=2 FUSED=1",
    "cpu VECTOR_BYTES=64 PIECES=1 FUSED=1",
    "cpu VECTOR_BYTES=32 PIECES=4 FUSED=1",
    "cpu VECTOR_BYTES=64 PIECES=8 FUSED=1",
    "cpu VECTOR_BYTES=64 PIECES=16 FUSED=1",
    "cpu VECTOR_BYTES=32 PIECES=4 FUSED=0",
    "cpu VECTOR_BYTES=64 PIECES=4 FUSED=1",
    "cpu VECTOR_BYTES=32 PIECES=8 FUSED=0",
    NULL};
static const char *const fields_0[] = {"precision", "n", "reduction", "absolute", NULL};
static const uint64_t rows_0[] = {
32,19952623,0,0, 3, 0,1,2, 0,
32,19952623,1,0, 3, 1,3,4, 0,
32,19952623,2,1, 3, 1,3,5, 0,
32,19952623,3,1, 3, 6,2,7, 0,
};
static const char *const files_0[] = {
    "database/results/skylake-avx512-amd-epyc-17c185e5d054d2ea.json",
    NULL};
const tb_builtin_table tb_builtin_e65f2a8f_dot_0 = {
    .device = "skylake-avx512-AMD EPYC", .architecture = "CPU with 16-float vectors",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "dot", .precision = 32,
    .configs = configs_0, .fields = fields_0, .rows = rows_0, .row_count = 4,
    .files = files_0,
};

static const char *const configs_1[] = {
    "cpu VECTOR_BYTES=16 PIECES=8 FUSED=1",
    "cpu VECTOR_BYTES=16 PIECES=1 FUSED=1",
    "cpu VECTOR_BYTES=64 PIECES=1 FUSED=1",
    "cpu VECTOR_BYTES=32 PIECES=8 FUSED=1",
    "cpu VECTOR_BYTES=32 PIECES=4 FUSED=1",
    "cpu VECTOR_BYTES=16 PIECES=16 FUSED=0",
    "cpu VECTOR_BYTES=32 PIECES=16 FUSED=1",
    "cpu VECTOR_BYTES=64 PIECES=8 FUSED=1",
    NULL};
static const char *const fields_1[] = {"precision", "n", "reduction", "absolute", NULL};
static const uint64_t rows_1[] = {
64,19952623,0,0, 3, 0,1,2, 0,
64,19952623,1,0, 3, 3,4,5, 0,
64,19952623,2,1, 3, 4,2,6, 0,
64,19952623,3,1, 3, 2,6,7, 0,
};
static const char *const files_1[] = {
    "database/results/skylake-avx512-amd-epyc-17c185e5d054d2ea.json",
    NULL};
const tb_builtin_table tb_builtin_e65f2a8f_dot_1 = {
    .device = "skylake-avx512-AMD EPYC", .architecture = "CPU with 16-float vectors",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "dot", .precision = 64,
    .configs = configs_1, .fields = fields_1, .rows = rows_1, .row_count = 4,
    .files = files_1,
};
