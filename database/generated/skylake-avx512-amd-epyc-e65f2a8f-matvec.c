/* Written by database/regenerate from the result files. Do not edit. */
#include "select/builtin.h"

static const char *const configs_0[] = {
    "cpu VECTOR_BYTES=64 BLOCK=2048 COLUMNS=8 SPLIT=1 PIECES=16",
    "cpu VECTOR_BYTES=64 BLOCK=2048 COLUMNS=8 SPLIT=1 PIECES=8",
    "cpu VECTOR_BYTES=64 BLOCK=4096 COLUMNS=8 SPLIT=1 PIECES=2",
    "cpu VECTOR_BYTES=64 BLOCK=1024 COLUMNS=8 SPLIT=1 PIECES=4",
    NULL};
static const char *const fields_0[] = {"precision", "m", "n", "trans", NULL};
static const uint64_t rows_0[] = {
32,6000,6000,0, 3, 0,1,2, 0,
32,6000,6000,1, 3, 2,1,3, 0,
};
static const char *const files_0[] = {
    "database/results/skylake-avx512-amd-epyc-7620ea256e23003b.json",
    NULL};
const tb_builtin_table tb_builtin_e65f2a8f_matvec_0 = {
    .device = "skylake-avx512-AMD EPYC", .architecture = "CPU with 16-float vectors",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "matvec", .precision = 32,
    .configs = configs_0, .fields = fields_0, .rows = rows_0, .row_count = 2,
    .files = files_0,
};

static const char *const configs_1[] = {
    "cpu VECTOR_BYTES=64 BLOCK=4096 COLUMNS=8 SPLIT=1 PIECES=2",
    "cpu VECTOR_BYTES=64 BLOCK=2048 COLUMNS=8 SPLIT=1 PIECES=2",
    "cpu VECTOR_BYTES=64 BLOCK=1024 COLUMNS=8 SPLIT=1 PIECES=16",
    "cpu VECTOR_BYTES=64 BLOCK=4096 COLUMNS=8 SPLIT=1 PIECES=1",
    NULL};
static const char *const fields_1[] = {"precision", "m", "n", "structure", "uplo", NULL};
static const uint64_t rows_1[] = {
32,6000,6000,1,1, 4, 0,1,2,3, 0,
};
static const char *const files_1[] = {
    "database/results/skylake-avx512-amd-epyc-7620ea256e23003b.json",
    NULL};
const tb_builtin_table tb_builtin_e65f2a8f_matvec_1 = {
    .device = "skylake-avx512-AMD EPYC", .architecture = "CPU with 16-float vectors",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "matvec", .precision = 32,
    .configs = configs_1, .fields = fields_1, .rows = rows_1, .row_count = 1,
    .files = files_1,
};

static const char *const configs_2[] = {
    "cpu VECTOR_BYTES=64 BLOCK=2048 COLUMNS=8 SPLIT=1 PIECES=2",
    "cpu VECTOR_BYTES=64 BLOCK=4096 COLUMNS=8 SPLIT=1 PIECES=2",
    "cpu VECTOR_BYTES=64 BLOCK=1024 COLUMNS=8 SPLIT=1 PIECES=4",
    "cpu VECTOR_BYTES=64 BLOCK=4096 COLUMNS=8 SPLIT=1 PIECES=1",
    "cpu VECTOR_BYTES=64 BLOCK=4096 COLUMNS=8 SPLIT=1 PIECES=4",
    "cpu VECTOR_BYTES=64 BLOCK=4096 COLUMNS=4 SPLIT=1 PIECES=2",
    NULL};
static const char *const fields_2[] = {"precision", "m", "n", "trans", NULL};
static const uint64_t rows_2[] = {
64,6000,6000,0, 3, 0,1,2, 0,
64,6000,6000,1, 3, 3,4,5, 0,
};
static const char *const files_2[] = {
    "database/results/skylake-avx512-amd-epyc-7620ea256e23003b.json",
    NULL};
const tb_builtin_table tb_builtin_e65f2a8f_matvec_2 = {
    .device = "skylake-avx512-AMD EPYC", .architecture = "CPU with 16-float vectors",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "matvec", .precision = 64,
    .configs = configs_2, .fields = fields_2, .rows = rows_2, .row_count = 2,
    .files = files_2,
};

static const char *const configs_3[] = {
    "cpu VECTOR_BYTES=64 BLOCK=2048 COLUMNS=8 SPLIT=1 PIECES=2",
    "cpu VECTOR_BYTES=64 BLOCK=2048 COLUMNS=8 SPLIT=1 PIECES=4",
    "cpu VECTOR_BYTES=64 BLOCK=1024 COLUMNS=8 SPLIT=1 PIECES=16",
    "cpu VECTOR_BYTES=64 BLOCK=4096 COLUMNS=4 SPLIT=1 PIECES=1",
    NULL};
static const char *const fields_3[] = {"precision", "m", "n", "structure", "uplo", NULL};
static const uint64_t rows_3[] = {
64,6000,6000,1,1, 4, 0,1,2,3, 0,
};
static const char *const files_3[] = {
    "database/results/skylake-avx512-amd-epyc-7620ea256e23003b.json",
    NULL};
const tb_builtin_table tb_builtin_e65f2a8f_matvec_3 = {
    .device = "skylake-avx512-AMD EPYC", .architecture = "CPU with 16-float vectors",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "matvec", .precision = 64,
    .configs = configs_3, .fields = fields_3, .rows = rows_3, .row_count = 1,
    .files = files_3,
};
