/* Operations and their problems. A problem is a row of integers that its operation's field table explains,
 * so that the tuner, the result files and selection need no knowledge of any one operation. */
#ifndef TB_PROBLEM_H
#define TB_PROBLEM_H

#include "core/types.h"

enum { TB_MAX_FIELDS = 40, TB_PROBLEM_TEXT_BYTES = 512 };

/* A set of fields is a uint64_t with a bit for each. */
#define TB_FIELD_BIT(field) (UINT64_C(1) << (field))

/* Every operation's first field: a clblas_type. */
enum { TB_PRECISION = 0 };

typedef enum {
    TB_FIELD_KIND,         /* a tuning result applies only where this is equal */
    TB_FIELD_OPERAND_TYPE, /* a kind too; its value is 0 or a clblas_type, which may be a quantised one */
    TB_FIELD_VARIANT,      /* compiled into programs; a result applies to other values, less well */
    TB_FIELD_SIZE          /* never compiled into programs; a result applies to nearby values */
} tb_field_role;

typedef struct {
    const char *name; /* its flag and CSV column; upper-cased, its macro in kernels unless it is a size */
    tb_field_role role;
    uint64_t absent; /* its default, where a file or a command line leaves it out */
    uint64_t max;
    double weight; /* in the distance between problems: for a mismatch, or for each doubling of a size */
    const char *meaning;
} tb_field;

static inline bool tb_field_is_operand_type(const tb_field *field)
{
    return field->role == TB_FIELD_OPERAND_TYPE;
}

static inline bool tb_field_is_kind(const tb_field *field)
{
    return field->role == TB_FIELD_KIND || tb_field_is_operand_type(field);
}

#define TB_PRECISION_FIELD                                                                                   \
    {                                                                                                        \
        "precision", TB_FIELD_KIND, CLBLAS_F32, INT32_MAX, 0, TB_TYPE_NAMES "or a code such as 32"           \
    }

typedef struct tb_op tb_op;
typedef struct tb_family tb_family;
typedef struct tb_call tb_call;
typedef struct tb_sequence tb_sequence;
typedef struct tb_spread tb_spread;
typedef struct tb_verifier tb_verifier;

/* Fields past the operation's count are zero. */
typedef struct {
    const tb_op *op;
    uint64_t field[TB_MAX_FIELDS];
} tb_problem;

enum { TB_MAX_LIST = 8 };

/* A flag or column whose list of numbers sets several fields at once, after those given singly. */
typedef struct {
    const char *name, *meaning;
    clblas_status (*set)(tb_problem *problem, const uint64_t *values, size_t count);
} tb_list_field;

/* A BLAS routine that an operation serves: a name for some values of its fields. Commands and lists take it
 * wherever they take an operation. */
typedef struct {
    const char *name;
    struct {
        size_t field; /* never TB_PRECISION, which ends the list */
        uint64_t value;
    } settings[4];
} tb_routine;

/* What selection should know before it looks at tuning results. All zeros means nothing. */
typedef struct {
    /* The fields of a permission that does not pay. The results for the problem without them serve it. */
    uint64_t unused_permissions;
    /* NULL, or a family whose default goes ahead of the results, whose winners would exceed the limit. */
    const tb_family *first;
} tb_advice;

/* All that the rest of the library and the commands know about an operation. */
struct tb_op {
    const char *name;          /* in commands: "gemm" */
    const char *kernel_family; /* in result files and their names: "xgemm" */
    clblas_operation code;     /* for clblas_explain(), or 0 if its descriptor is not public */
    const char *example;       /* the flags for a typical problem, for --help */
    const tb_field *fields;
    size_t field_count;
    const tb_list_field *lists; /* optional; the first gives the sizes */
    size_t list_count;
    const tb_routine *routines; /* optional; a problem goes by the name of the first that it matches */
    size_t routine_count;
    const tb_family *const *families; /* best first; the last one fits any device */
    size_t family_count;
    /* Optional: a bit for each variant field that the default configs for a CPU take into account. On a CPU,
     * the defaults are preferred to a built-in result that differs in such a field, or by more than a factor
     * of 2 in a size. */
    uint64_t cpu_default_fields;
    bool has_adaptive_gpu_defaults; /* the same holds on a GPU */
    unsigned operand_count;         /* the buffers of a call, which its kernels take in the same order */

    /* Checks a descriptor, and sets the call's problem, operands and kernel arguments; see core/call.h. */
    clblas_status (*form)(const void *desc, tb_call *call);
    /* See tb_problem_complete(). */
    clblas_status (*complete)(tb_problem *problem);
    /* Optional. Whether a field has the value that `complete` derives for it. */
    bool (*is_derived)(const tb_problem *problem, size_t field);
    /* Optional. False if a result for the first problem must not serve the second, however near they are. */
    bool (*carries_over)(const tb_problem *tuned, const tb_problem *problem, bool is_built_in_for_gpu);
    /* Optional. Problems are column-major, and this turns one into its row-major equivalent, or back. */
    void (*swap_layout)(tb_problem *problem);
    /* Optional. For a problem that permits a method such as splitting: how to use that within this limit. */
    tb_advice (*advise)(const tb_device *device, const tb_problem *problem, size_t scratch_limit);
    /* Floating-point operations (0 where memory sets the speed), and the fewest bytes read and written. */
    double (*flops)(const tb_problem *problem);
    double (*bytes)(const tb_problem *problem);
    /* Its test operands and its reference; see verify/test_case.h. */
    const tb_verifier *verifier;
    /* The shapes that a whole device is tuned on; see core/spread.h. */
    const tb_spread *spread;
};

#define OPERATION(name, tuner) extern const tb_op tb_##name##_op;
#include "core/operations.def"
#undef OPERATION

extern const tb_op *const tb_ops[];
extern const size_t tb_op_count;

/* By name or by kernel_family; NULL if there is none. */
const tb_op *tb_op_find(const char *name);

/* The field's index, or -1. */
int tb_op_field(const tb_op *op, const char *name);

/* Gives every field its `absent` value. */
void tb_problem_init(tb_problem *problem, const tb_op *op);

/* Like tb_problem_init(), for the operation or routine of this name. False if there is none. */
bool tb_problem_init_named(tb_problem *problem, const char *name);

/* The name of the problem's routine, or else of its operation. */
const char *tb_problem_name(const tb_problem *problem);

/* Checks a problem that came from a file or a command line, with an error that names the field, and derives
 * what was left out (such as the alignment class) for operands without padding. */
clblas_status tb_problem_complete(tb_problem *problem);

/* For `complete` hooks. If the field's alignment class is 0, it becomes `packed`, the class of operands
 * without padding. A class below `least` or above `packed` is refused. */
clblas_status tb_complete_alignment(tb_problem *problem, size_t field, unsigned least, uint64_t packed);

bool tb_problem_equal(const tb_problem *a, const tb_problem *b);

/* For sorting: negative, 0 or positive. */
int tb_problem_order(const tb_problem *a, const tb_problem *b);

bool tb_problem_same_kind(const tb_problem *a, const tb_problem *b);

/* 0 for equal problems; INFINITY where a result for one says nothing about the other. */
double tb_problem_distance(const tb_problem *a, const tb_problem *b);

/* "gemm fp32 m=64 n=64 k=64 trans_a=1": fields at their usual value are left out. Returns `text`. */
const char *tb_problem_text(const tb_problem *problem, char text[TB_PROBLEM_TEXT_BYTES]);

/* Adds " m=64" or " a_type=q4_0" to such a text. */
void tb_append_field(char text[TB_PROBLEM_TEXT_BYTES], const tb_problem *problem, size_t index);

static inline const tb_type *tb_problem_type(const tb_problem *problem)
{
    return tb_type_of(problem->field[TB_PRECISION]);
}

#endif
