/* Written by database/regenerate from the result files. Do not edit. */
#include "select/builtin.h"

static const char *const configs_0[] = {
    "blocked BLOCK=1024",
    "blocked BLOCK=4096",
    "blocked BLOCK=2048",
    NULL};
static const char *const fields_0[] = {"precision", "n", "uplo", NULL};
static const uint64_t rows_0[] = {
32,6000,1, 3, 0,1,2, 0,
};
static const char *const files_0[] = {
    "database/results/skylake-avx512-amd-epyc-0b358c395f4b174c.json",
    NULL};
const tb_builtin_table tb_builtin_e65f2a8f_trsv_0 = {
    .device = "skylake-avx512-AMD EPYC", .architecture = "CPU with 16-float vectors",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "trsv", .precision = 32,
    .configs = configs_0, .fields = fields_0, .rows = rows_0, .row_count = 1,
    .files = files_0,
};

static const char *const configs_1[] = {
    "blocked BLOCK=2048",
    "blocked BLOCK=4096",
    "blocked BLOCK=1024",
    NULL};
static const char *const fields_1[] = {"precision", "n", "uplo", NULL};
static const uint64_t rows_1[] = {
64,6000,1, 3, 0,1,2, 0,
};
static const char *const files_1[] = {
    "database/results/skylake-avx512-amd-epyc-0b358c395f4b174c.json",
    NULL};
const tb_builtin_table tb_builtin_e65f2a8f_trsv_1 = {
    .device = "skylake-avx512-AMD EPYC", .architecture = "CPU with 16-float vectors",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "trsv", .precision = 64,
    .configs = configs_1, .fields = fields_1, .rows = rows_1, .row_count = 1,
    .files = files_1,
};
