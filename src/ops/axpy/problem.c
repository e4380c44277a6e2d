/* The axpy operation's fields, routines and families. */
#include "base/bits.h"
#include "ops/axpy/axpy.h"

#include "core/spread.h"

static const tb_field fields[TB_AXPY_FIELD_COUNT] = {
    TB_VECTOR_FIELDS,
    {"map", TB_FIELD_VARIANT, TB_MAP_AXPY, TB_MAP_ROTM, 4,
     "0: axpy, 1: scal, 2: copy, 3: swap, 4: had, 5: rot, 6: rotm"},
    {"listed", TB_FIELD_VARIANT, 0, 1, 1, "1: a batch of axpy with listed offsets"},
    {"batch", TB_FIELD_SIZE, 1, UINT64_C(1) << 40, 1, "vectors in a listed batch"},
};

static const tb_routine routines[] = {
    {"axpy", {{TB_AXPY_MAP, TB_MAP_AXPY}, {TB_AXPY_LISTED, 0}}},
    {"axpy_batched", {{TB_AXPY_MAP, TB_MAP_AXPY}, {TB_AXPY_LISTED, 1}}},
    {"scal", {{TB_AXPY_MAP, TB_MAP_SCAL}}},
    {"copy", {{TB_AXPY_MAP, TB_MAP_COPY}}},
    {"swap", {{TB_AXPY_MAP, TB_MAP_SWAP}}},
    {"had", {{TB_AXPY_MAP, TB_MAP_HAD}}},
    {"rot", {{TB_AXPY_MAP, TB_MAP_ROT}}},
    {"rotm", {{TB_AXPY_MAP, TB_MAP_ROTM}}},
};

static const tb_family *const families[] = {&tb_axpy_cpu, &tb_axpy_stream};

static clblas_status complete(tb_problem *problem)
{
    uint64_t *field = problem->field;
    if (!field[TB_VECTOR_N] || !field[TB_AXPY_BATCH])
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s is 0, but must be at least 1",
                       field[TB_VECTOR_N] ? "batch" : "n");
    field[TB_AXPY_LISTED] |= field[TB_AXPY_BATCH] > 1;
    if (field[TB_AXPY_LISTED] && field[TB_AXPY_MAP] != TB_MAP_AXPY)
        return tb_fail(CLBLAS_INVALID_ARGUMENT, "%s has no batch; only axpy has", tb_problem_name(problem));
    return field[TB_AXPY_MAP] == TB_MAP_ROTM ? tb_check_real_type(problem) : CLBLAS_SUCCESS;
}

static double bytes(const tb_problem *problem)
{
    const uint64_t *field = problem->field;
    int passes =
        tb_bit_count(TB_MAP_READS(field[TB_AXPY_MAP])) + tb_bit_count(TB_MAP_WRITES(field[TB_AXPY_MAP]));
    return passes * (double)field[TB_VECTOR_N] * (double)field[TB_AXPY_BATCH] *
           tb_problem_type(problem)->bytes;
}

static const tb_shape_class shape_classes[] = {
    {"axpy", 50, {{TB_VECTOR_N, 1 << 12, 1 << 25}}, .ragged = 0.2},
    {"others", 35, {{TB_VECTOR_N, 1 << 12, 1 << 25}, {TB_AXPY_MAP, TB_MAP_SCAL, TB_MAP_ROT}}, .ragged = 0.2},
    {"strided", 15, {{TB_VECTOR_N, 1 << 12, 1 << 22}, {TB_VECTOR_STRIDED, 1, 1}}, .ragged = 0.2},
};

static const tb_spread spread = {shape_classes, TB_COUNT(shape_classes), .weight = 2};

const tb_op tb_axpy_op = {
    .name = "axpy",
    .kernel_family = "xaxpy",
    .example = "-n 16777216",
    .fields = fields,
    .field_count = TB_COUNT(fields),
    .routines = routines,
    .routine_count = TB_COUNT(routines),
    .families = families,
    .family_count = TB_COUNT(families),
    .operand_count = TB_AXPY_OPERAND_COUNT,
    .form = tb_axpy_form,
    .complete = complete,
    .flops = tb_no_flops,
    .bytes = bytes,
    .verifier = &tb_axpy_verifier,
    .spread = &spread,
};
