/* The declarations and codes are those of cuDNN's documented C interface, so that a build needs no CUDA. */
#include "bench/peers/cudnn_backend.h"

#include "base/array.h"
#include "base/sizes.h"
#include "bench/peers/cuda.h"
#include "tuning/util/memory.h"

/* cudnnBackendDescriptorType_t */
enum { CONVOLUTION = 1, ENGINE, CONFIG, HEURISTICS, PLAN, GRAPH = 15, VARIANT_PACK, TENSOR };
/* cudnnBackendAttributeType_t */
enum {
    HANDLE,
    DATA_TYPE,
    INT64 = 3,
    FLOAT,
    DOUBLE,
    POINTER,
    CONV_MODE,
    HEUR_MODE,
    NOTE = 11,
    DESCRIPTOR = 15
};
/* cudnnBackendAttributeName_t */
enum { CONV_COMPUTE_TYPE = 100, CONV_KIND, CONV_DILATION, CONV_STRIDE, CONV_AFTER, CONV_BEFORE, CONV_RANK };
enum { HEURISTICS_MODE = 200, HEURISTICS_GRAPH, HEURISTICS_RESULTS };
enum { CONFIG_ENGINE = 300, PLAN_HANDLE = 400, PLAN_CONFIG, PLAN_WORKSPACE_BYTES };
enum { GRAPH_HANDLE = 800, GRAPH_OPERATIONS };
enum { TENSOR_ALIGNMENT = 900, TENSOR_TYPE, TENSOR_LENGTHS, TENSOR_STRIDES, TENSOR_ID = 906 };
enum { PACK_IDS = 1000, PACK_POINTERS, PACK_WORKSPACE = 1003 };
enum { ENGINE_INDEX = 1301, ENGINE_NOTES = 1303 };
/* Values of attributes */
enum { DATA_FLOAT, DATA_DOUBLE, DATA_HALF, DATA_BFLOAT16 = 9 };
enum { CROSS_CORRELATION = 1, MODE_FALLBACK = 2, MODE_A = 3 };
enum { NOTE_TENSOR_CORE, NOTE_NARROWS_INPUTS, NOTE_NARROWS_SUMS, MOST_NOTES = 16 };

enum { MOST_CONFIGS = 32, MESSAGE_BYTES = 300 };

/* Each pass's type of descriptor and its attributes, by the tensor that it writes. */
static const struct {
    int type, alpha, beta, convolution, tensors[TB_PEER_CONV_TENSORS];
} passes[] = {[TB_PEER_OUTPUT] = {10, 700, 701, 702, {704, 703, 705}},
              [TB_PEER_IMAGE] = {12, 706, 707, 708, {710, 709, 711}},
              [TB_PEER_WEIGHTS] = {11, 712, 713, 714, {716, 715, 717}}};

static const int64_t tensor_ids[TB_PEER_CONV_TENSORS] = {'x', 'w', 'y'};

static struct {
    int (*create_handle)(void **handle);
    int (*set_stream)(void *handle, void *stream);
    int (*create)(int type, void **descriptor);
    int (*destroy)(void *descriptor);
    int (*set)(void *descriptor, int name, int type, int64_t count, const void *values);
    int (*get)(void *descriptor, int name, int type, int64_t room, int64_t *count, void *values);
    int (*finalize)(void *descriptor);
    int (*execute)(void *handle, void *plan, void *variant_pack);
    void (*last_error)(char *message, size_t bytes);
    void *handle;
    void **descriptors; /* all that are alive */
    size_t descriptor_count;
} cudnn;

typedef struct {
    int name, type;
    int64_t count;
    const void *values;
} attribute;

static clblas_status check(int code, const char *what)
{
    char message[MESSAGE_BYTES] = "";
    if (!code)
        return CLBLAS_SUCCESS;
    cudnn.last_error(message, sizeof message);
    return tb_fail(CLBLAS_UNSUPPORTED, "cuDNN returned %d for %s: %s", code, what, message);
}

clblas_status tb_cudnn_load(void **library)
{
    const tb_symbol symbols[] = {
        {"cudnnCreate", &cudnn.create_handle},           {"cudnnSetStream", &cudnn.set_stream},
        {"cudnnBackendCreateDescriptor", &cudnn.create}, {"cudnnBackendDestroyDescriptor", &cudnn.destroy},
        {"cudnnBackendSetAttribute", &cudnn.set},        {"cudnnBackendGetAttribute", &cudnn.get},
        {"cudnnBackendFinalize", &cudnn.finalize},       {"cudnnBackendExecute", &cudnn.execute},
        {"cudnnGetLastErrorString", &cudnn.last_error}};
    clblas_status status = tb_load_library("libcudnn.so.9", symbols, TB_COUNT(symbols), library);
    if (status || (status = check(cudnn.create_handle(&cudnn.handle), "its handle")))
        return status;
    return check(cudnn.set_stream(cudnn.handle, tb_cuda_stream), "its stream");
}

/* NULL on a failure, which the descriptor's first use then reports. */
static void *create(int type)
{
    void *descriptor = NULL;
    if (!cudnn.create(type, &descriptor))
        *TB_APPEND(cudnn.descriptors, cudnn.descriptor_count) = descriptor;
    return descriptor;
}

void tb_cudnn_release_all(void)
{
    while (cudnn.descriptor_count)
        cudnn.destroy(cudnn.descriptors[--cudnn.descriptor_count]);
}

/* The attributes end with one that has no name. */
static clblas_status describe(int type, const char *what, const attribute *attributes, void **descriptor)
{
    int code = 0;
    *descriptor = create(type);
    for (const attribute *a = attributes; a->name && !code; a++)
        code = cudnn.set(*descriptor, a->name, a->type, a->count, a->values);
    return check(code ? code : cudnn.finalize(*descriptor), what);
}

static int data_type(const tb_type *type)
{
    if (tb_type_is_widened(type))
        return type->code == CLBLAS_F16 ? DATA_HALF : DATA_BFLOAT16;
    return type->is_double ? DATA_DOUBLE : DATA_FLOAT;
}

static clblas_status describe_tensor(const tb_peer_conv *conv, size_t index, void **descriptor)
{
    const tb_peer_tensor *tensor = &conv->tensors[index];
    int type = data_type(conv->type);
    int64_t alignment = (uintptr_t)tensor->address % 32 ? TB_FULL_ALIGNMENT : 32;
    const attribute attributes[] = {{TENSOR_TYPE, DATA_TYPE, 1, &type},
                                    {TENSOR_LENGTHS, INT64, 2 + conv->rank, tensor->lengths},
                                    {TENSOR_STRIDES, INT64, 2 + conv->rank, tensor->strides},
                                    {TENSOR_ID, INT64, 1, &tensor_ids[index]},
                                    {TENSOR_ALIGNMENT, INT64, 1, &alignment},
                                    {0}};
    return describe(TENSOR, "a tensor", attributes, descriptor);
}

static clblas_status describe_convolution(const tb_peer_conv *conv, void **descriptor)
{
    int type = data_type(conv->type->accumulator), kind = CROSS_CORRELATION;
    const attribute attributes[] = {{CONV_COMPUTE_TYPE, DATA_TYPE, 1, &type},
                                    {CONV_KIND, CONV_MODE, 1, &kind},
                                    {CONV_RANK, INT64, 1, &conv->rank},
                                    {CONV_BEFORE, INT64, conv->rank, conv->pad_before},
                                    {CONV_AFTER, INT64, conv->rank, conv->pad_after},
                                    {CONV_DILATION, INT64, conv->rank, conv->dilation},
                                    {CONV_STRIDE, INT64, conv->rank, conv->stride},
                                    {0}};
    return describe(CONVOLUTION, "the convolution", attributes, descriptor);
}

static clblas_status describe_graph(const tb_peer_conv *conv, void **graph)
{
    void *tensors[TB_PEER_CONV_TENSORS], *convolution, *operation;
    clblas_status status = describe_convolution(conv, &convolution);
    for (size_t i = 0; i < TB_PEER_CONV_TENSORS && !status; i++)
        status = describe_tensor(conv, i, &tensors[i]);
    tb_typed_scalar alpha = tb_scalar_in_type(conv->type, (double[]){1, 0});
    tb_typed_scalar beta = tb_scalar_in_type(conv->type, (double[]){conv->beta, 0});
    int scalar = conv->type->is_double ? DOUBLE : FLOAT, pass = conv->written;
    const attribute of_operation[] = {{passes[pass].tensors[0], DESCRIPTOR, 1, &tensors[0]},
                                      {passes[pass].tensors[1], DESCRIPTOR, 1, &tensors[1]},
                                      {passes[pass].tensors[2], DESCRIPTOR, 1, &tensors[2]},
                                      {passes[pass].convolution, DESCRIPTOR, 1, &convolution},
                                      {passes[pass].alpha, scalar, 1, &alpha},
                                      {passes[pass].beta, scalar, 1, &beta},
                                      {0}};
    const attribute of_graph[] = {
        {GRAPH_OPERATIONS, DESCRIPTOR, 1, &operation}, {GRAPH_HANDLE, HANDLE, 1, &cudnn.handle}, {0}};
    if (status || (status = describe(passes[pass].type, "the operation", of_operation, &operation)))
        return status;
    return describe(GRAPH, "the graph", of_graph, graph);
}

/* On the tensor cores, fp32 means TF32. */
static bool is_precise(const tb_peer_conv *conv, void *engine)
{
    int notes[MOST_NOTES];
    int64_t count = 0;
    bool needs_fp32 = conv->type->code == CLBLAS_F32 && !conv->allows_tf32;
    if (cudnn.get(engine, ENGINE_NOTES, NOTE, MOST_NOTES, &count, notes))
        return false;
    for (int64_t i = 0; i < count; i++)
        if (notes[i] == NOTE_NARROWS_INPUTS || notes[i] == NOTE_NARROWS_SUMS ||
            (notes[i] == NOTE_TENSOR_CORE && needs_fp32))
            return false;
    return true;
}

/* The heuristics also name engines that turn out not to support the problem. */
static bool make_plan(const tb_peer_conv *conv, void *config, tb_cudnn_plan *plan)
{
    void *engine = create(ENGINE);
    int64_t count = 0;
    const attribute attributes[] = {
        {PLAN_HANDLE, HANDLE, 1, &cudnn.handle}, {PLAN_CONFIG, DESCRIPTOR, 1, &config}, {0}};
    return !cudnn.get(config, CONFIG_ENGINE, DESCRIPTOR, 1, &count, (void *)&engine) &&
           !cudnn.get(engine, ENGINE_INDEX, INT64, 1, &count, &plan->engine) && is_precise(conv, engine) &&
           !describe(PLAN, "a plan", attributes, &plan->descriptor) &&
           !cudnn.get(plan->descriptor, PLAN_WORKSPACE_BYTES, INT64, 1, &count, &plan->workspace_bytes);
}

static clblas_status add_plans(const tb_peer_conv *conv, void *graph, int mode, tb_cudnn_plan *plans,
                               size_t *count)
{
    void *heuristics, *configs[MOST_CONFIGS];
    const attribute attributes[] = {
        {HEURISTICS_GRAPH, DESCRIPTOR, 1, &graph}, {HEURISTICS_MODE, HEUR_MODE, 1, &mode}, {0}};
    clblas_status status = describe(HEURISTICS, "the heuristics", attributes, &heuristics);
    for (size_t i = 0; i < MOST_CONFIGS; i++)
        configs[i] = create(CONFIG);
    int64_t found = 0;
    if (!status)
        status = check(
            cudnn.get(heuristics, HEURISTICS_RESULTS, DESCRIPTOR, MOST_CONFIGS, &found, (void *)configs),
            "the heuristics' results");
    for (int64_t i = 0; i < found && i < MOST_CONFIGS && *count < TB_CUDNN_MOST_PLANS && !status; i++)
        *count += make_plan(conv, configs[i], &plans[*count]);
    return status;
}

clblas_status tb_cudnn_list_plans(const tb_peer_conv *conv, tb_cudnn_plan plans[TB_CUDNN_MOST_PLANS],
                                  size_t *count)
{
    void *graph = NULL;
    *count = 0;
    clblas_status status = describe_graph(conv, &graph);
    if (status || (status = add_plans(conv, graph, MODE_A, plans, count)))
        return status;
    if (*count < TB_CUDNN_MOST_PLANS)
        add_plans(conv, graph, MODE_FALLBACK, plans, count);
    return *count ? CLBLAS_SUCCESS : tb_fail(CLBLAS_UNSUPPORTED, "cuDNN has no engine for this problem");
}

clblas_status tb_cudnn_bind(void *const tensors[TB_PEER_CONV_TENSORS], void *workspace, void **arguments)
{
    const attribute attributes[] = {{PACK_IDS, INT64, TB_PEER_CONV_TENSORS, tensor_ids},
                                    {PACK_POINTERS, POINTER, TB_PEER_CONV_TENSORS, tensors},
                                    {PACK_WORKSPACE, POINTER, 1, &workspace},
                                    {0}};
    return describe(VARIANT_PACK, "the arguments", attributes, arguments);
}

clblas_status tb_cudnn_execute(const tb_cudnn_plan *plan, void *arguments)
{
    return check(cudnn.execute(cudnn.handle, plan->descriptor, arguments), "a call");
}
