/* Written by database/regenerate from the result files. Do not edit. */
#include "select/builtin.h"

static const char *const configs_0[] = {
    "blocks LANES=16 BOX_BYTES=262144 PIECES=4 LONGER_RUNS=0 STREAMS=1",
    "blocks LANES=16 BOX_BYTES=262144 PIECES=4 LONGER_RUNS=2 STREAMS=1",
    "blocks LANES=16 BOX_BYTES=65536 PIECES=4 LONGER_RUNS=0 STREAMS=1",
    "blocks LANES=16 BOX_BYTES=16384 PIECES=4 LONGER_RUNS=0 STREAMS=1",
    "blocks LANES=16 BOX_BYTES=16384 PIECES=4 LONGER_RUNS=0 STREAMS=0",
    "blocks LANES=8 BOX_BYTES=16384 PIECES=4 LONGER_RUNS=0 STREAMS=0",
    NULL};
static const char *const fields_0[] = {"precision", "rank", "size1", "size2", "size3", "size4", "size5", "size6", "order", "align_x", "align_y", NULL};
static const uint64_t rows_0[] = {
32,3,128,32,2048,1,1,1,132,16,16, 3, 0,1,2, 0,
32,6,16,32,15,32,15,3,143652,16,16, 3, 3,4,5, 0,
};
static const char *const files_0[] = {
    "database/results/haswell-amd-epyc-e632031ffae35f4e.json",
    NULL};
const tb_builtin_table tb_builtin_4096fcb7_permute_0 = {
    .device = "haswell-AMD EPYC", .architecture = "CPU with 8-float vectors",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "permute", .precision = 32,
    .configs = configs_0, .fields = fields_0, .rows = rows_0, .row_count = 2,
    .files = files_0,
};

static const char *const configs_1[] = {
    "blocks LANES=8 BOX_BYTES=262144 PIECES=4 LONGER_RUNS=2 STREAMS=0",
    "blocks LANES=16 BOX_BYTES=262144 PIECES=4 LONGER_RUNS=0 STREAMS=0",
    "blocks LANES=16 BOX_BYTES=262144 PIECES=4 LONGER_RUNS=0 STREAMS=1",
    "blocks LANES=8 BOX_BYTES=262144 PIECES=4 LONGER_RUNS=0 STREAMS=0",
    "blocks LANES=8 BOX_BYTES=16384 PIECES=4 LONGER_RUNS=0 STREAMS=0",
    "blocks LANES=16 BOX_BYTES=262144 PIECES=4 LONGER_RUNS=2 STREAMS=1",
    "blocks LANES=16 BOX_BYTES=65536 PIECES=4 LONGER_RUNS=0 STREAMS=1",
    "blocks LANES=8 BOX_BYTES=65536 PIECES=4 LONGER_RUNS=0 STREAMS=0",
    "blocks LANES=16 BOX_BYTES=16384 PIECES=4 LONGER_RUNS=0 STREAMS=0",
    "blocks LANES=16 BOX_BYTES=65536 PIECES=4 LONGER_RUNS=0 STREAMS=0",
    "blocks LANES=16 BOX_BYTES=16384 PIECES=4 LONGER_RUNS=0 STREAMS=1",
    NULL};
static const char *const fields_1[] = {"precision", "rank", "size1", "size2", "size3", "size4", "size5", "order", "transposes", "align_x", "align_y", NULL};
static const uint64_t rows_1[] = {
32,2,1024,1024,1,1,1,21,1,16,16, 3, 0,1,2, 0,
32,2,2047,2045,1,1,1,21,1,4,4, 3, 0,3,4, 0,
32,2,4096,4096,1,1,1,21,1,16,16, 3, 5,2,6, 0,
32,3,3,50176,32,1,1,213,1,4,16, 3, 7,8,1, 0,
32,3,2048,49,64,1,1,213,1,16,4, 3, 4,7,9, 0,
32,3,3136,256,16,1,1,213,1,16,16, 3, 2,5,10, 0,
32,3,50176,3,32,1,1,213,1,16,4, 3, 8,3,0, 0,
32,5,32,15,15,15,32,54321,1,16,16, 3, 7,4,0, 0,
};
static const char *const files_1[] = {
    "database/results/haswell-amd-epyc-e632031ffae35f4e.json",
    NULL};
const tb_builtin_table tb_builtin_4096fcb7_permute_1 = {
    .device = "haswell-AMD EPYC", .architecture = "CPU with 8-float vectors",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "permute", .precision = 32,
    .configs = configs_1, .fields = fields_1, .rows = rows_1, .row_count = 8,
    .files = files_1,
};
