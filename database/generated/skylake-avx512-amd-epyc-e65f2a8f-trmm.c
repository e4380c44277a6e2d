/* Written by database/regenerate from the result files. Do not edit. */
#include "select/builtin.h"

static const char *const configs_0[] = {
    "cpu VECTOR_BYTES=64 TILE_VECTORS=2 ORDER=128 PIECES=2",
    "cpu VECTOR_BYTES=64 TILE_VECTORS=3 ORDER=64 PIECES=2",
    "cpu VECTOR_BYTES=64 TILE_VECTORS=3 ORDER=64 PIECES=1",
    NULL};
static const char *const fields_0[] = {"precision", "m", "n", "uplo", NULL};
static const uint64_t rows_0[] = {
32,64,3000,1, 3, 0,1,2, 0,
};
static const char *const files_0[] = {
    "database/results/skylake-avx512-amd-epyc-fec4bf581e30622a.json",
    NULL};
const tb_builtin_table tb_builtin_e65f2a8f_trmm_0 = {
    .device = "skylake-avx512-AMD EPYC", .architecture = "CPU with 16-float vectors",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "trmm", .precision = 32,
    .configs = configs_0, .fields = fields_0, .rows = rows_0, .row_count = 1,
    .files = files_0,
};

static const char *const configs_1[] = {
    "cpu VECTOR_BYTES=64 TILE_VECTORS=4 ORDER=128 PIECES=2",
    "cpu VECTOR_BYTES=64 TILE_VECTORS=4 ORDER=128 PIECES=8",
    "cpu VECTOR_BYTES=64 TILE_VECTORS=4 ORDER=64 PIECES=4",
    NULL};
static const char *const fields_1[] = {"precision", "m", "n", "side", "uplo", NULL};
static const uint64_t rows_1[] = {
32,3000,64,1,1, 3, 0,1,2, 0,
};
static const char *const files_1[] = {
    "database/results/skylake-avx512-amd-epyc-fec4bf581e30622a.json",
    NULL};
const tb_builtin_table tb_builtin_e65f2a8f_trmm_1 = {
    .device = "skylake-avx512-AMD EPYC", .architecture = "CPU with 16-float vectors",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "trmm", .precision = 32,
    .configs = configs_1, .fields = fields_1, .rows = rows_1, .row_count = 1,
    .files = files_1,
};

static const char *const configs_2[] = {
    "cpu VECTOR_BYTES=64 TILE_VECTORS=1 ORDER=128 PIECES=4",
    "cpu VECTOR_BYTES=64 TILE_VECTORS=2 ORDER=128 PIECES=8",
    "cpu VECTOR_BYTES=64 TILE_VECTORS=1 ORDER=128 PIECES=2",
    NULL};
static const char *const fields_2[] = {"precision", "m", "n", "uplo", NULL};
static const uint64_t rows_2[] = {
64,64,3000,1, 3, 0,1,2, 0,
};
static const char *const files_2[] = {
    "database/results/skylake-avx512-amd-epyc-fec4bf581e30622a.json",
    NULL};
const tb_builtin_table tb_builtin_e65f2a8f_trmm_2 = {
    .device = "skylake-avx512-AMD EPYC", .architecture = "CPU with 16-float vectors",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "trmm", .precision = 64,
    .configs = configs_2, .fields = fields_2, .rows = rows_2, .row_count = 1,
    .files = files_2,
};

static const char *const configs_3[] = {
    "cpu VECTOR_BYTES=64 TILE_VECTORS=4 ORDER=64 PIECES=1",
    "cpu VECTOR_BYTES=64 TILE_VECTORS=3 ORDER=128 PIECES=2",
    "cpu VECTOR_BYTES=64 TILE_VECTORS=4 ORDER=128 PIECES=1",
    NULL};
static const char *const fields_3[] = {"precision", "m", "n", "side", "uplo", NULL};
static const uint64_t rows_3[] = {
64,3000,64,1,1, 3, 0,1,2, 0,
};
static const char *const files_3[] = {
    "database/results/skylake-avx512-amd-epyc-fec4bf581e30622a.json",
    NULL};
const tb_builtin_table tb_builtin_e65f2a8f_trmm_3 = {
    .device = "skylake-avx512-AMD EPYC", .architecture = "CPU with 16-float vectors",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "trmm", .precision = 64,
    .configs = configs_3, .fields = fields_3, .rows = rows_3, .row_count = 1,
    .files = files_3,
};
