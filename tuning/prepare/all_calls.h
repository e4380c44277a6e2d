/* The programs that a device can choose for an operation and type, whatever the sizes. */
#ifndef TB_ALL_CALLS_H
#define TB_ALL_CALLS_H

#include "tuning/prepare/program_list.h"

typedef struct {
    tb_problem base;        /* not completed; its sizes do not matter */
    uint64_t fixed_fields;  /* a bit for each field that keeps its value in `base` */
    uint64_t varied_fields; /* a bit for each that takes every value, beside the usual ones */
    bool is_one_routine;    /* that of `base`, and not all of the operation's */
} tb_call_range;

/* BLAS's own arguments, such as the transposes, take every value. Operands are aligned, and options such as a
 * bias are as in `base`. Returns how many calls stood for the range, which is 0 if the device serves none. */
size_t tb_program_list_add_range(tb_program_list *list, const tb_call_range *range);

#endif
