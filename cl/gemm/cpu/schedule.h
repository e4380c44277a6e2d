/* How the CPU families divide their work. Host and kernels both include this file. */
#ifndef TB_GEMM_CPU_SCHEDULE_H
#define TB_GEMM_CPU_SCHEDULE_H

/* Register tiles of Y that are packed together: enough for whole cache lines. */
#define TB_CPU_STRIP_TILES 8

/* Rows belong to X and columns to Y (sides.h). Each side's tiles are dealt evenly to its blocks. */
typedef struct {
    tb_word row_tiles, row_blocks;
    tb_word column_tiles, column_blocks;
    tb_word slices, slice_depth; /* each slice of k has its own work-groups */
    tb_word step_depth;          /* the part of k that is packed at once */
    tb_word y_start, sums_start; /* in local memory, in vectors */
    tb_word sum_groups;          /* of sum_slices, for each product */
} tb_cpu_schedule;

#endif
