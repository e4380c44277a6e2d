/* oneDNN 2's forward convolution in fp32, loaded at run time, with its bias, residual and activation fused.
 * It chooses the layouts of its tensors, as it would within a network, and the copies to and from them are
 * not timed. The declarations and codes are those of its documented C interface. */
#include "base/array.h"
#include "bench/peers/conv.h"
#include "ops/conv/conv.h"
#include "platform/commands/this_process.h"
#include "tuning/util/memory.h"

#include <string.h>

enum {
    ENGINE_CPU = 1,
    STREAM_IN_ORDER = 1,
    DATA_F32 = 3,
    FORMAT_ANY = 1,
    INFERENCE = 96,
    ALGORITHM_AUTO = 3
};
enum { ARGUMENT_SOURCE = 1, ARGUMENT_RESULT = 17, ARGUMENT_WEIGHTS = 33, ARGUMENT_BIAS = 41 };
enum { QUERY_SOURCE = 129, QUERY_WEIGHTS = 131, QUERY_RESULT = 133, MOST_AXES = 12 };

/* By clblas_activation. */
static const int activations[] = {0, 31, 48, 207, 223};

/* Room for its dnnl_memory_desc_t and dnnl_convolution_desc_t. */
typedef struct {
    int64_t words[128];
} layout;
typedef struct {
    int64_t words[1024];
} operation;

typedef struct {
    int role;
    void *memory;
} argument;

typedef int destructor(void *object);

static struct {
    const int *(*version)(void);
    int (*create_engine)(void **engine, int kind, size_t index);
    int (*create_stream)(void **stream, void *engine, unsigned flags);
    int (*layout_by_strides)(layout *l, int rank, const int64_t *lengths, int type, const int64_t *strides);
    int (*layout_by_tag)(layout *l, int rank, const int64_t *lengths, int type, int tag);
    int (*describe)(operation *o, int kind, int algorithm, const layout *image, const layout *weights,
                    const layout *bias, const layout *output, const int64_t *stride, const int64_t *gaps,
                    const int64_t *pad_before, const int64_t *pad_after);
    int (*create_steps)(void **steps);
    int (*append_sum)(void *steps, float scale);
    int (*append_activation)(void *steps, float scale, int algorithm, float alpha, float beta);
    int (*create_attributes)(void **attributes);
    int (*set_steps)(void *attributes, void *steps);
    int (*create_plan)(void **plan, const operation *o, void *attributes, void *engine, void *hint);
    int (*create_reorder_plan)(void **plan, const layout *from, void *from_engine, const layout *to,
                               void *to_engine, void *attributes);
    const layout *(*chosen_layout)(void *plan, int query, int index);
    int (*create_memory)(void **memory, const layout *l, void *engine, intptr_t address);
    int (*create_primitive)(void **primitive, void *plan);
    int (*execute)(void *primitive, void *stream, int count, const argument *arguments);
    destructor *destroy_steps, *destroy_attributes, *destroy_plan, *destroy_memory, *destroy_primitive;
    void *engine, *stream;
} dnnl;

static const intptr_t ALLOCATE = -1;

/* A copy between two layouts, or the convolution. */
typedef struct {
    void *primitive;
    argument arguments[4];
    int argument_count;
} command;

static struct {
    command convolution, return_output;
    struct {
        destructor *destroy;
        void *object;
    } * objects; /* all that are alive */
    size_t object_count;
    int error; /* the first since the problem began */
} state;

/* Notes the code of a call that has made *object. After an error, later calls fail on its NULL. */
static void *keep(int code, void *const *object, destructor *destroy)
{
    state.error = state.error ? state.error : code;
    if (code)
        return NULL;
    TB_APPEND(state.objects, state.object_count)->destroy = destroy;
    return state.objects[state.object_count - 1].object = *object;
}

static void note(int code)
{
    state.error = state.error ? state.error : code;
}

static void release_all(void)
{
    for (; state.object_count; state.object_count--)
        state.objects[state.object_count - 1].destroy(state.objects[state.object_count - 1].object);
    state.error = 0;
}

static void *memory_at(const layout *l, intptr_t address)
{
    void *memory = NULL;
    return keep(dnnl.create_memory(&memory, l, dnnl.engine, address), &memory, dnnl.destroy_memory);
}

static void *primitive_of(void *plan)
{
    void *primitive = NULL;
    return keep(dnnl.create_primitive(&primitive, plan), &primitive, dnnl.destroy_primitive);
}

static int run(const command *c)
{
    return dnnl.execute(c->primitive, dnnl.stream, c->argument_count, c->arguments);
}

static command reorder(const layout *from, void *source, const layout *to, void *target)
{
    void *plan = NULL;
    keep(dnnl.create_reorder_plan(&plan, from, dnnl.engine, to, dnnl.engine, NULL), &plan, dnnl.destroy_plan);
    return (command){primitive_of(plan), {{ARGUMENT_SOURCE, source}, {ARGUMENT_RESULT, target}}, 2};
}

/* A tensor's own layout, and one that leaves the choice open. Grouped weights have an axis for the group. */
static void lay_out(const tb_peer_conv *conv, int index, layout *own, layout *any)
{
    const tb_peer_tensor *t = &conv->tensors[index];
    int has_group = index == TB_PEER_WEIGHTS && conv->groups > 1, rank = 2 + (int)conv->rank + has_group;
    int64_t lengths[MOST_AXES] = {conv->groups}, strides[MOST_AXES] = {0};
    memcpy(lengths + has_group, t->lengths, sizeof t->lengths);
    memcpy(strides + has_group, t->strides, sizeof t->strides);
    if (has_group) {
        lengths[1] /= conv->groups;
        strides[0] = lengths[1] * strides[1];
    }
    note(dnnl.layout_by_strides(own, rank, lengths, DATA_F32, strides));
    note(dnnl.layout_by_tag(any, rank, lengths, DATA_F32, FORMAT_ANY));
}

/* The residual is added as the output's old contents. */
static void *epilogue_of(const uint64_t *f)
{
    void *steps = NULL, *attributes = NULL;
    keep(dnnl.create_steps(&steps), &steps, dnnl.destroy_steps);
    keep(dnnl.create_attributes(&attributes), &attributes, dnnl.destroy_attributes);
    if (f[TB_CONV_RESIDUAL])
        note(dnnl.append_sum(steps, 1));
    if (f[TB_CONV_ACTIVATION])
        note(dnnl.append_activation(steps, 1, activations[f[TB_CONV_ACTIVATION]],
                                    f[TB_CONV_ACTIVATION] == CLBLAS_ACTIVATION_SILU, 0));
    note(dnnl.set_steps(attributes, steps));
    return attributes;
}

static void *plan_for(const tb_peer_conv *conv, const uint64_t *f, const layout *any, const layout *bias)
{
    static operation o;
    int64_t gaps[3] = {conv->dilation[0] - 1, conv->dilation[1] - 1, conv->dilation[2] - 1};
    void *plan = NULL;
    note(dnnl.describe(&o, INFERENCE, ALGORITHM_AUTO, &any[TB_PEER_IMAGE], &any[TB_PEER_WEIGHTS],
                       f[TB_CONV_BIAS] ? bias : NULL, &any[TB_PEER_OUTPUT], conv->stride, gaps,
                       conv->pad_before, conv->pad_after));
    if (state.error)
        return NULL;
    return keep(dnnl.create_plan(&plan, &o, epilogue_of(f), dnnl.engine, NULL), &plan, dnnl.destroy_plan);
}

static clblas_status choose(const tb_contender_call *call, size_t rank, bool *has_next)
{
    static const int queries[] = {QUERY_SOURCE, QUERY_WEIGHTS, QUERY_RESULT};
    static const int roles[] = {ARGUMENT_SOURCE, ARGUMENT_WEIGHTS, ARGUMENT_RESULT};
    const uint64_t *f = call->test->problem.field;
    const tb_peer_conv conv = tb_peer_conv_of(call);
    layout own[TB_PEER_CONV_TENSORS], any[TB_PEER_CONV_TENSORS], bias;
    (void)rank;
    *has_next = false;
    release_all();
    for (int i = 0; i < TB_PEER_CONV_TENSORS; i++)
        lay_out(&conv, i, &own[i], &any[i]);
    note(dnnl.layout_by_strides(&bias, 1, conv.tensors[TB_PEER_WEIGHTS].lengths, DATA_F32, NULL));
    void *plan = plan_for(&conv, f, any, &bias);
    state.convolution =
        (command){primitive_of(plan), .argument_count = TB_PEER_CONV_TENSORS + f[TB_CONV_BIAS]};
    for (int i = 0; i < TB_PEER_CONV_TENSORS && !state.error; i++) {
        const layout *chosen = dnnl.chosen_layout(plan, queries[i], 0);
        void *theirs = memory_at(chosen, ALLOCATE),
             *ours = memory_at(&own[i], (intptr_t)conv.tensors[i].address);
        state.convolution.arguments[i] = (argument){roles[i], theirs};
        if (i == TB_PEER_OUTPUT)
            state.return_output = reorder(chosen, theirs, &own[i], ours);
        if (i == TB_PEER_OUTPUT && f[TB_CONV_RESIDUAL])
            ours = memory_at(&own[i], (intptr_t)call->operands[call->test->operand_count - 1]);
        const command fill = reorder(&own[i], ours, chosen, theirs);
        note(run(&fill));
    }
    if (f[TB_CONV_BIAS])
        state.convolution.arguments[TB_PEER_CONV_TENSORS] =
            (argument){ARGUMENT_BIAS, memory_at(&bias, (intptr_t)call->operands[TB_PEER_CONV_TENSORS])};
    return tb_check_code(state.error, "oneDNN's set-up");
}

static clblas_status enqueue(const tb_contender_call *call)
{
    (void)call;
    return tb_check_code(run(&state.convolution), "oneDNN's convolution");
}

static clblas_status publish(void)
{
    return tb_check_code(run(&state.return_output), "oneDNN's reorder");
}

static clblas_status load(const tb_target *target, cl_context context)
{
    (void)context;
    const tb_symbol symbols[] = {{"dnnl_version", &dnnl.version},
                                 {"dnnl_engine_create", &dnnl.create_engine},
                                 {"dnnl_stream_create", &dnnl.create_stream},
                                 {"dnnl_memory_desc_init_by_strides", &dnnl.layout_by_strides},
                                 {"dnnl_memory_desc_init_by_tag", &dnnl.layout_by_tag},
                                 {"dnnl_dilated_convolution_forward_desc_init", &dnnl.describe},
                                 {"dnnl_post_ops_create", &dnnl.create_steps},
                                 {"dnnl_post_ops_append_sum", &dnnl.append_sum},
                                 {"dnnl_post_ops_append_eltwise", &dnnl.append_activation},
                                 {"dnnl_primitive_attr_create", &dnnl.create_attributes},
                                 {"dnnl_primitive_attr_set_post_ops", &dnnl.set_steps},
                                 {"dnnl_primitive_desc_create", &dnnl.create_plan},
                                 {"dnnl_reorder_primitive_desc_create", &dnnl.create_reorder_plan},
                                 {"dnnl_primitive_desc_query_md", &dnnl.chosen_layout},
                                 {"dnnl_memory_create", &dnnl.create_memory},
                                 {"dnnl_primitive_create", &dnnl.create_primitive},
                                 {"dnnl_primitive_execute", &dnnl.execute},
                                 {"dnnl_post_ops_destroy", &dnnl.destroy_steps},
                                 {"dnnl_primitive_attr_destroy", &dnnl.destroy_attributes},
                                 {"dnnl_primitive_desc_destroy", &dnnl.destroy_plan},
                                 {"dnnl_memory_destroy", &dnnl.destroy_memory},
                                 {"dnnl_primitive_destroy", &dnnl.destroy_primitive}};
    if (!tb_device_is_cpu(&target->device))
        return tb_fail(CLBLAS_UNSUPPORTED, "the device is not a CPU");
    /* Its idle threads spin for about a millisecond, and so stop before the next contender's turn. */
    tb_environment_set("GOMP_SPINCOUNT", "50000");
    clblas_status status = tb_load_library("libdnnl.so.2", symbols, TB_COUNT(symbols), &tb_onednn.library);
    if (status ||
        (status = tb_check_code(dnnl.create_engine(&dnnl.engine, ENGINE_CPU, 0), "dnnl_engine_create")))
        return status;
    tb_print(stderr, "oneDNN's version is %d.%d\n", dnnl.version()[0], dnnl.version()[1]);
    return tb_check_code(dnnl.create_stream(&dnnl.stream, dnnl.engine, STREAM_IN_ORDER),
                         "dnnl_stream_create");
}

static const char *function_name(const tb_problem *problem)
{
    const uint64_t *f = problem->field;
    bool is_offered = f[TB_PRECISION] == CLBLAS_F32 && f[TB_CONV_PASS] == TB_PASS_FORWARD;
    return is_offered && tb_peer_takes_conv(problem) ? "dnnl_primitive_execute" : NULL;
}

tb_contender tb_onednn = {"onednn",         .memory = &tb_host_memory, .load = load,
                          .choose = choose, .publish = publish,        .has_fixed_operands = true};

static const tb_adaptor adaptors[] = {{&tb_conv_op, function_name, .enqueue = enqueue}};
TB_REGISTER_ADAPTORS(tb_onednn, adaptors)
