/* A contender is a library, or a yardstick such as a copy, that can run test cases. */
#ifndef TB_CONTENDER_H
#define TB_CONTENDER_H

#include "platform/commands/dynamic_library.h"
#include "tuning/cli/target.h"
#include "verify/test_case.h"

/* A scalar in the type of a call's sums. */
typedef union {
    float fp32;
    double fp64;
    cl_float2 c32;
    cl_double2 c64;
} tb_typed_scalar;

tb_typed_scalar tb_scalar_in_type(const tb_type *type, const double value[2]);

typedef struct tb_adaptor tb_adaptor;

/* All that a contender needs to make a test case's call, which is column-major. */
typedef struct {
    const tb_test_case *test; /* with the problem, and the descriptor that names the OpenCL buffers */
    const tb_type *type;
    cl_command_queue queue;
    tb_typed_scalar alpha, beta;
    /* For a library with its own memory: the first element of each of test->operands there. */
    void *operands[TB_MAX_BUFFERS];
    const tb_adaptor *adaptor;
    void (*function)(void); /* the one that the adaptor names, which casts it to its true type */
} tb_contender_call;

/* Makes one operation's calls with another library. */
struct tb_adaptor {
    const tb_op *op;
    /* The name of the library's function, or NULL if it has none for this problem. In the name, ? stands for
     * the type's letter in BLAS (s, d, c or z) and @ for its capital. Either rules out the other types. */
    const char *(*function_name)(const tb_problem *problem);
    /* This is timed. It starts the call, and need not wait for it. */
    clblas_status (*enqueue)(const tb_contender_call *call);
    bool scalars_on_device; /* for cuBLAS: scalar arguments and results are device pointers */
    bool counts_from_one;   /* its last operand is an index, as in Fortran */
};

/* The memory of a library that does not take OpenCL buffers. */
typedef struct {
    clblas_status (*allocate)(size_t bytes, void **address);
    void (*release)(void *address);
    clblas_status (*copy)(void *to, const void *from, size_t bytes, int direction);
    clblas_status (*finish)(void); /* waits for the library's calls and copies */
} tb_peer_memory;

/* The directions of a copy, numbered as in CUDA. */
enum { TB_HOST_TO_PEER = 1, TB_PEER_TO_HOST, TB_PEER_TO_PEER };

/* All members but the name are optional. */
typedef struct {
    const char *name;
    bool is_tuneblas;
    const tb_peer_memory *memory;
    /* Loads what it needs, or says why it cannot run on this device. */
    clblas_status (*load)(const tb_target *target, cl_context context);
    /* Turns the problem into another that it runs instead. False if it has none for this one. */
    bool (*substitute)(tb_problem *problem);
    /* Called, untimed, before its first call on a test case, to take the algorithm of this rank in speed. It
     * leaves the operands as they are. If the result is then too inexact and it has set `has_next`, it is
     * asked for the next rank. */
    clblas_status (*choose)(const tb_contender_call *call, size_t rank, bool *has_next);
    /* Called, untimed, after its first call, to move a result from a place of its own into the operand. */
    clblas_status (*publish)(void);
    /* Called, untimed, before a series of its calls. */
    clblas_status (*begin_turn)(const tb_contender_call *call);
    /* For a contender that takes every operation. The others have adaptors. */
    clblas_status (*enqueue)(const tb_contender_call *call);
    tb_adaptor first_adaptor; /* which needs no tb_add_adaptors() */
    bool has_fixed_operands;  /* its calls use the addresses that `choose` saw */
    bool computes_nothing;    /* and so has no result to verify */

    void *library; /* set by `load` */
    tb_adaptor *adaptors;
    size_t adaptor_count;
} tb_contender;

/* TuneBLAS as it is; without its entries for exact shapes; and without the call's bias and activation. */
extern tb_contender tb_tuneblas, tb_tuneblas_no_exact, tb_tuneblas_plain;
extern tb_contender tb_clblast, tb_device_copy;

void tb_add_adaptors(tb_contender *contender, const tb_adaptor *adaptors, size_t count);

/* Whether the contender has a call for the problem. If so, `own` gets the problem that it would run. */
bool tb_contender_offers(const tb_contender *contender, const tb_problem *problem, tb_problem *own);

/* Sets up the call of a test case that a loaded contender offers, but for its `operands`. */
clblas_status tb_contender_bind(const tb_contender *contender, const tb_test_case *test,
                                cl_command_queue queue, tb_contender_call *call);

static inline clblas_status tb_contender_enqueue(const tb_contender *contender, const tb_contender_call *call)
{
    return call->adaptor ? call->adaptor->enqueue(call) : contender->enqueue(call);
}

/* For `load`: opens a library, and finds some of its symbols. `library` may be NULL. */
clblas_status tb_load_library(const char *name, const tb_symbol *symbols, size_t count, void **library);

/* An error that names the function, unless the code that it returned is 0. */
clblas_status tb_check_code(int code, const char *function);

/* Whether the problem has a bias or an activation, which no other library fuses. */
bool tb_has_epilogue(const tb_problem *problem);

#endif
