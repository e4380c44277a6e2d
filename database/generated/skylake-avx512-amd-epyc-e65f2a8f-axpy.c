/* Written by database/regenerate from the result files. Do not edit. */
#include "select/builtin.h"

static const char *const configs_0[] = {
    "cpu VECTOR_BYTES=32 PIECES=8",
    "cpu VECTOR_BYTES=32 PIECES=4",
    "cpu VECTOR_BYTES=16 PIECES=4",
    "cpu VECTOR_BYTES=16 PIECES=1",
    "cpu VECTOR_BYTES=32 PIECES=2",
    NULL};
static const char *const fields_0[] = {"precision", "n", "map", NULL};
static const uint64_t rows_0[] = {
32,19952623,0, 3, 0,1,2, 0,
32,19952623,1, 3, 3,4,1, 0,
};
static const char *const files_0[] = {
    "database/results/skylake-avx512-amd-epyc-4a7ed0700def8274.json",
    NULL};
const tb_builtin_table tb_builtin_e65f2a8f_axpy_0 = {
    .device = "skylake-avx512-AMD EPYC", .architecture = "CPU with 16-float vectors",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "axpy", .precision = 32,
    .configs = configs_0, .fields = fields_0, .rows = rows_0, .row_count = 2,
    .files = files_0,
};

static const char *const configs_1[] = {
    "cpu VECTOR_BYTES=32 PIECES=8",
    "cpu VECTOR_BYTES=32 PIECES=16",
    "cpu VECTOR_BYTES=64 PIECES=8",
    "cpu VECTOR_BYTES=64 PIECES=1",
    "cpu VECTOR_BYTES=64 PIECES=2",
    "cpu VECTOR_BYTES=16 PIECES=2",
    NULL};
static const char *const fields_1[] = {"precision", "n", "map", NULL};
static const uint64_t rows_1[] = {
64,19952623,0, 3, 0,1,2, 0,
64,19952623,1, 3, 3,4,5, 0,
};
static const char *const files_1[] = {
    "database/results/skylake-avx512-amd-epyc-4a7ed0700def8274.json",
    NULL};
const tb_builtin_table tb_builtin_e65f2a8f_axpy_1 = {
    .device = "skylake-avx512-AMD EPYC", .architecture = "CPU with 16-float vectors",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "axpy", .precision = 64,
    .configs = configs_1, .fields = fields_1, .rows = rows_1, .row_count = 2,
    .files = files_1,
};
