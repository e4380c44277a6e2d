/* Written by database/regenerate from the result files. Do not edit. */
#include "select/builtin.h"

static const char *const configs_0[] = {
    "strips GROUP_SIZE=64 ITEM_ROWS=4 ITEM_COLUMNS=4 ROW_THREADS=32 UNITS=16",
    "strips GROUP_SIZE=64 ITEM_ROWS=8 ITEM_COLUMNS=2 ROW_THREADS=32 UNITS=16",
    "strips GROUP_SIZE=64 ITEM_ROWS=4 ITEM_COLUMNS=2 ROW_THREADS=32 UNITS=16",
    "strips GROUP_SIZE=64 ITEM_ROWS=4 ITEM_COLUMNS=4 ROW_THREADS=64 UNITS=16",
    "strips GROUP_SIZE=64 ITEM_ROWS=8 ITEM_COLUMNS=2 ROW_THREADS=64 UNITS=16",
    "strips GROUP_SIZE=64 ITEM_ROWS=8 ITEM_COLUMNS=4 ROW_THREADS=64 UNITS=16",
    "strips GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=4 ROW_THREADS=32 UNITS=16",
    "strips GROUP_SIZE=128 ITEM_ROWS=4 ITEM_COLUMNS=8 ROW_THREADS=64 UNITS=16",
    "strips GROUP_SIZE=128 ITEM_ROWS=8 ITEM_COLUMNS=2 ROW_THREADS=32 UNITS=16",
    "strips GROUP_SIZE=256 ITEM_ROWS=8 ITEM_COLUMNS=1 ROW_THREADS=64 UNITS=16",
    "strips GROUP_SIZE=128 ITEM_ROWS=8 ITEM_COLUMNS=1 ROW_THREADS=32 UNITS=16",
    "strips GROUP_SIZE=128 ITEM_ROWS=4 ITEM_COLUMNS=8 ROW_THREADS=32 UNITS=16",
    "strips GROUP_SIZE=128 ITEM_ROWS=8 ITEM_COLUMNS=2 ROW_THREADS=16 UNITS=16",
    "strips GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=2 ROW_THREADS=16 UNITS=16",
    "dots GROUP_SIZE=256 ITEMS=4 BUFFERED=1 TERMS=8",
    "strips GROUP_SIZE=256 ITEM_ROWS=8 ITEM_COLUMNS=2 ROW_THREADS=256 UNITS=16",
    "strips GROUP_SIZE=128 ITEM_ROWS=8 ITEM_COLUMNS=2 ROW_THREADS=64 UNITS=8",
    "strips GROUP_SIZE=64 ITEM_ROWS=8 ITEM_COLUMNS=4 ROW_THREADS=64 UNITS=8",
    "strips GROUP_SIZE=64 ITEM_ROWS=8 ITEM_COLUMNS=2 ROW_THREADS=64 UNITS=8",
    NULL};
static const char *const fields_0[] = {"precision", "m", "n", "batch", "trans", NULL};
static const uint64_t rows_0[] = {
32,32,32,50000,0, 3, 0,1,2, 0,
32,32,32,50000,1, 3, 3,4,5, 0,
32,1500,1500,1,0, 3, 6,7,8, 0,
32,1500,1500,1,1, 3, 9,10,0, 0,
32,4096,4096,1,0, 5, 6,11,12,13,14, 0,
32,4096,4096,1,1, 3, 15,16,17, 0,
32,12000,12000,1,1, 3, 15,5,18, 0,
};
static const char *const files_0[] = {
    "database/results/nvidia-h100-80gb-hbm3-71cb66f1d27c206b.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_matvec_0 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "matvec", .precision = 32,
    .configs = configs_0, .fields = fields_0, .rows = rows_0, .row_count = 7,
    .files = files_0,
};

static const char *const configs_1[] = {
    "dots GROUP_SIZE=128 ITEMS=4 BUFFERED=1 TERMS=8",
    "strips GROUP_SIZE=128 ITEM_ROWS=8 ITEM_COLUMNS=4 ROW_THREADS=32 UNITS=16",
    "strips GROUP_SIZE=256 ITEM_ROWS=8 ITEM_COLUMNS=4 ROW_THREADS=32 UNITS=16",
    "strips GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=4 ROW_THREADS=32 UNITS=16",
    "strips GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=8 ROW_THREADS=32 UNITS=16",
    "strips GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=2 ROW_THREADS=32 UNITS=16",
    NULL};
static const char *const fields_1[] = {"precision", "m", "n", "kl", "ku", "storage", NULL};
static const uint64_t rows_1[] = {
32,1500,1500,75,75,1, 3, 0,1,2, 0,
32,12000,12000,600,600,1, 4, 3,4,5,0, 0,
};
static const char *const files_1[] = {
    "database/results/nvidia-h100-80gb-hbm3-71cb66f1d27c206b.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_matvec_1 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "matvec", .precision = 32,
    .configs = configs_1, .fields = fields_1, .rows = rows_1, .row_count = 2,
    .files = files_1,
};

static const char *const configs_2[] = {
    "squares GROUP_SIZE=512 ITEM_ROWS=8 ITEM_COLUMNS=2 BLOCK=128",
    "squares GROUP_SIZE=256 ITEM_ROWS=8 ITEM_COLUMNS=2 BLOCK=64",
    "squares GROUP_SIZE=512 ITEM_ROWS=8 ITEM_COLUMNS=1 BLOCK=128",
    "dots GROUP_SIZE=256 ITEMS=4 BUFFERED=1 TERMS=8",
    "squares GROUP_SIZE=256 ITEM_ROWS=8 ITEM_COLUMNS=2 BLOCK=128",
    "squares GROUP_SIZE=256 ITEM_ROWS=8 ITEM_COLUMNS=4 BLOCK=128",
    "squares GROUP_SIZE=256 ITEM_ROWS=8 ITEM_COLUMNS=4 BLOCK=256",
    NULL};
static const char *const fields_2[] = {"precision", "m", "n", "structure", "uplo", NULL};
static const uint64_t rows_2[] = {
32,1500,1500,1,1, 4, 0,1,2,3, 0,
32,12000,12000,1,1, 5, 4,5,0,6,3, 0,
};
static const char *const files_2[] = {
    "database/results/nvidia-h100-80gb-hbm3-71cb66f1d27c206b.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_matvec_2 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "matvec", .precision = 32,
    .configs = configs_2, .fields = fields_2, .rows = rows_2, .row_count = 2,
    .files = files_2,
};

static const char *const configs_3[] = {
    "squares GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=4 BLOCK=64",
    "squares GROUP_SIZE=256 ITEM_ROWS=8 ITEM_COLUMNS=4 BLOCK=128",
    "squares GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=4 BLOCK=128",
    "squares GROUP_SIZE=512 ITEM_ROWS=8 ITEM_COLUMNS=4 BLOCK=256",
    "dots GROUP_SIZE=256 ITEMS=4 BUFFERED=1 TERMS=8",
    "squares GROUP_SIZE=256 ITEM_ROWS=8 ITEM_COLUMNS=2 BLOCK=128",
    "squares GROUP_SIZE=128 ITEM_ROWS=8 ITEM_COLUMNS=2 BLOCK=128",
    "squares GROUP_SIZE=512 ITEM_ROWS=4 ITEM_COLUMNS=4 BLOCK=256",
    NULL};
static const char *const fields_3[] = {"precision", "m", "n", "structure", "storage", "uplo", NULL};
static const uint64_t rows_3[] = {
32,1500,1500,1,2,1, 5, 0,1,2,3,4, 0,
32,12000,12000,1,2,1, 5, 5,1,6,7,4, 0,
};
static const char *const files_3[] = {
    "database/results/nvidia-h100-80gb-hbm3-71cb66f1d27c206b.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_matvec_3 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "matvec", .precision = 32,
    .configs = configs_3, .fields = fields_3, .rows = rows_3, .row_count = 2,
    .files = files_3,
};

static const char *const configs_4[] = {
    "squares GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=4 BLOCK=64",
    "squares GROUP_SIZE=256 ITEM_ROWS=8 ITEM_COLUMNS=2 BLOCK=64",
    "squares GROUP_SIZE=128 ITEM_ROWS=4 ITEM_COLUMNS=2 BLOCK=32",
    "squares GROUP_SIZE=512 ITEM_ROWS=4 ITEM_COLUMNS=4 BLOCK=128",
    "squares GROUP_SIZE=512 ITEM_ROWS=8 ITEM_COLUMNS=4 BLOCK=256",
    "dots GROUP_SIZE=256 ITEMS=4 BUFFERED=1 TERMS=8",
    "blocked ",
    "squares GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=4 BLOCK=128",
    "squares GROUP_SIZE=256 ITEM_ROWS=8 ITEM_COLUMNS=4 BLOCK=128",
    "squares GROUP_SIZE=256 ITEM_ROWS=8 ITEM_COLUMNS=2 BLOCK=128",
    "squares GROUP_SIZE=512 ITEM_ROWS=4 ITEM_COLUMNS=8 BLOCK=256",
    NULL};
static const char *const fields_4[] = {"precision", "m", "n", "structure", "uplo", NULL};
static const uint64_t rows_4[] = {
32,1500,1500,3,1, 7, 0,1,2,3,4,5,6, 0,
32,12000,12000,3,1, 5, 7,8,9,10,6, 0,
};
static const char *const files_4[] = {
    "database/results/nvidia-h100-80gb-hbm3-71cb66f1d27c206b.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_matvec_4 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "matvec", .precision = 32,
    .configs = configs_4, .fields = fields_4, .rows = rows_4, .row_count = 2,
    .files = files_4,
};

static const char *const configs_5[] = {
    "strips GROUP_SIZE=64 ITEM_ROWS=2 ITEM_COLUMNS=4 ROW_THREADS=32 UNITS=16",
    "strips GROUP_SIZE=64 ITEM_ROWS=4 ITEM_COLUMNS=1 ROW_THREADS=32 UNITS=16",
    "strips GROUP_SIZE=64 ITEM_ROWS=4 ITEM_COLUMNS=2 ROW_THREADS=32 UNITS=16",
    "strips GROUP_SIZE=64 ITEM_ROWS=2 ITEM_COLUMNS=8 ROW_THREADS=64 UNITS=16",
    "strips GROUP_SIZE=64 ITEM_ROWS=4 ITEM_COLUMNS=4 ROW_THREADS=64 UNITS=16",
    "strips GROUP_SIZE=128 ITEM_ROWS=4 ITEM_COLUMNS=2 ROW_THREADS=128 UNITS=16",
    "strips GROUP_SIZE=128 ITEM_ROWS=2 ITEM_COLUMNS=8 ROW_THREADS=64 UNITS=16",
    "strips GROUP_SIZE=128 ITEM_ROWS=4 ITEM_COLUMNS=8 ROW_THREADS=64 UNITS=16",
    "strips GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=2 ROW_THREADS=32 UNITS=16",
    "strips GROUP_SIZE=128 ITEM_ROWS=4 ITEM_COLUMNS=4 ROW_THREADS=128 UNITS=16",
    "dots GROUP_SIZE=256 ITEMS=4 BUFFERED=1 TERMS=32",
    "strips GROUP_SIZE=128 ITEM_ROWS=4 ITEM_COLUMNS=2 ROW_THREADS=64 UNITS=16",
    "strips GROUP_SIZE=256 ITEM_ROWS=2 ITEM_COLUMNS=4 ROW_THREADS=32 UNITS=16",
    "strips GROUP_SIZE=64 ITEM_ROWS=2 ITEM_COLUMNS=16 ROW_THREADS=32 UNITS=16",
    "strips GROUP_SIZE=256 ITEM_ROWS=2 ITEM_COLUMNS=4 ROW_THREADS=16 UNITS=16",
    "strips GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=4 ROW_THREADS=32 UNITS=0",
    "strips GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=4 ROW_THREADS=256 UNITS=16",
    "strips GROUP_SIZE=128 ITEM_ROWS=4 ITEM_COLUMNS=4 ROW_THREADS=64 UNITS=8",
    "strips GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=4 ROW_THREADS=128 UNITS=16",
    "strips GROUP_SIZE=256 ITEM_ROWS=2 ITEM_COLUMNS=8 ROW_THREADS=128 UNITS=8",
    NULL};
static const char *const fields_5[] = {"precision", "m", "n", "batch", "trans", NULL};
static const uint64_t rows_5[] = {
64,32,32,50000,0, 3, 0,1,2, 0,
64,32,32,50000,1, 3, 3,4,5, 0,
64,1500,1500,1,0, 3, 6,7,8, 0,
64,1500,1500,1,1, 3, 9,10,11, 0,
64,4096,4096,1,0, 5, 12,6,13,14,15, 0,
64,4096,4096,1,1, 3, 16,17,18, 0,
64,12000,12000,1,1, 3, 16,18,19, 0,
};
static const char *const files_5[] = {
    "database/results/nvidia-h100-80gb-hbm3-803f576ccdfc658d.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_matvec_5 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "matvec", .precision = 64,
    .configs = configs_5, .fields = fields_5, .rows = rows_5, .row_count = 7,
    .files = files_5,
};

static const char *const configs_6[] = {
    "dots GROUP_SIZE=512 ITEMS=8 BUFFERED=1 TERMS=16",
    "dots GROUP_SIZE=256 ITEMS=8 BUFFERED=1 TERMS=16",
    "strips GROUP_SIZE=128 ITEM_ROWS=4 ITEM_COLUMNS=8 ROW_THREADS=32 UNITS=16",
    "strips GROUP_SIZE=256 ITEM_ROWS=2 ITEM_COLUMNS=4 ROW_THREADS=32 UNITS=16",
    "dots GROUP_SIZE=256 ITEMS=2 BUFFERED=1 TERMS=16",
    "strips GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=2 ROW_THREADS=32 UNITS=16",
    NULL};
static const char *const fields_6[] = {"precision", "m", "n", "kl", "ku", "storage", NULL};
static const uint64_t rows_6[] = {
64,1500,1500,75,75,1, 3, 0,1,2, 0,
64,12000,12000,600,600,1, 3, 3,4,5, 0,
};
static const char *const files_6[] = {
    "database/results/nvidia-h100-80gb-hbm3-803f576ccdfc658d.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_matvec_6 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "matvec", .precision = 64,
    .configs = configs_6, .fields = fields_6, .rows = rows_6, .row_count = 2,
    .files = files_6,
};

static const char *const configs_7[] = {
    "squares GROUP_SIZE=512 ITEM_ROWS=4 ITEM_COLUMNS=4 BLOCK=128",
    "squares GROUP_SIZE=512 ITEM_ROWS=4 ITEM_COLUMNS=8 BLOCK=128",
    "squares GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=8 BLOCK=128",
    "dots GROUP_SIZE=256 ITEMS=4 BUFFERED=1 TERMS=8",
    "squares GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=2 BLOCK=128",
    "squares GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=4 BLOCK=128",
    "squares GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=8 BLOCK=256",
    NULL};
static const char *const fields_7[] = {"precision", "m", "n", "structure", "uplo", NULL};
static const uint64_t rows_7[] = {
64,1500,1500,1,1, 4, 0,1,2,3, 0,
64,12000,12000,1,1, 5, 4,2,5,6,3, 0,
};
static const char *const files_7[] = {
    "database/results/nvidia-h100-80gb-hbm3-803f576ccdfc658d.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_matvec_7 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "matvec", .precision = 64,
    .configs = configs_7, .fields = fields_7, .rows = rows_7, .row_count = 2,
    .files = files_7,
};

static const char *const configs_8[] = {
    "squares GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=2 BLOCK=64",
    "squares GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=4 BLOCK=64",
    "squares GROUP_SIZE=512 ITEM_ROWS=4 ITEM_COLUMNS=4 BLOCK=128",
    "squares GROUP_SIZE=512 ITEM_ROWS=4 ITEM_COLUMNS=4 BLOCK=256",
    "dots GROUP_SIZE=256 ITEMS=4 BUFFERED=1 TERMS=8",
    "squares GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=2 BLOCK=128",
    "squares GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=8 BLOCK=128",
    "squares GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=4 BLOCK=128",
    NULL};
static const char *const fields_8[] = {"precision", "m", "n", "structure", "storage", "uplo", NULL};
static const uint64_t rows_8[] = {
64,1500,1500,1,2,1, 5, 0,1,2,3,4, 0,
64,12000,12000,1,2,1, 4, 5,6,7,4, 0,
};
static const char *const files_8[] = {
    "database/results/nvidia-h100-80gb-hbm3-803f576ccdfc658d.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_matvec_8 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "matvec", .precision = 64,
    .configs = configs_8, .fields = fields_8, .rows = rows_8, .row_count = 2,
    .files = files_8,
};

static const char *const configs_9[] = {
    "squares GROUP_SIZE=512 ITEM_ROWS=2 ITEM_COLUMNS=16 BLOCK=128",
    "squares GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=8 BLOCK=128",
    "squares GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=2 BLOCK=64",
    "squares GROUP_SIZE=512 ITEM_ROWS=4 ITEM_COLUMNS=8 BLOCK=256",
    "dots GROUP_SIZE=256 ITEMS=4 BUFFERED=1 TERMS=8",
    "blocked ",
    "squares GROUP_SIZE=256 ITEM_ROWS=4 ITEM_COLUMNS=2 BLOCK=128",
    "squares GROUP_SIZE=128 ITEM_ROWS=4 ITEM_COLUMNS=8 BLOCK=128",
    "squares GROUP_SIZE=256 ITEM_ROWS=2 ITEM_COLUMNS=16 BLOCK=256",
    NULL};
static const char *const fields_9[] = {"precision", "m", "n", "structure", "uplo", NULL};
static const uint64_t rows_9[] = {
64,1500,1500,3,1, 6, 0,1,2,3,4,5, 0,
64,12000,12000,3,1, 5, 6,1,7,8,5, 0,
};
static const char *const files_9[] = {
    "database/results/nvidia-h100-80gb-hbm3-803f576ccdfc658d.json",
    NULL};
const tb_builtin_table tb_builtin_36204293_matvec_9 = {
    .device = "NVIDIA H100 80GB HBM3", .architecture = "SM9.0",
    .provenance = TB_PROVENANCE_CURRENT, .operation = "matvec", .precision = 64,
    .configs = configs_9, .fields = fields_9, .rows = rows_9, .row_count = 2,
    .files = files_9,
};
