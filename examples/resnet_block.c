/* A bottleneck block of ResNet-50, channels last, checked against plain loops:
 *
 *     y = relu(x + expand(relu(filter(relu(reduce(x))))))
 *
 * The last layer adds the shortcut as its residual, in place. The input arrives channels first, as frameworks
 * keep it, and is permuted.
 *
 *     cc resnet_block.c $(pkg-config --cflags --libs tuneblas) -lm */
#include "example.h"

#include <math.h>

enum { BATCH = 2, SIDE = 14, PIXELS = SIDE * SIDE, WIDE = 256, NARROW = 64 };

typedef struct {
    float *host;
    cl_mem buffer;
} tensor;

typedef struct {
    int inputs, outputs, side; /* channels, and the filter's side */
    tensor weights, bias;
} layer;

static session device;

/* Random in (-scale, scale). */
static tensor make_tensor(size_t count, float scale)
{
    static unsigned state = 1;
    tensor t = {calloc(count, sizeof(float)), NULL};
    check(t.host ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "making a tensor");
    for (size_t i = 0; i < count; i++) {
        state = state * 1664525U + 1013904223U;
        t.host[i] = scale * ((float)(state >> 8) / (1 << 23) - 1);
    }
    t.buffer = upload(device, t.host, count * sizeof(float));
    return t;
}

static layer make_layer(int inputs, int outputs, int side)
{
    int depth = side * side * inputs;
    return (layer){inputs, outputs, side, make_tensor(outputs * depth, sqrtf(6.0F / depth)),
                   make_tensor(outputs, 0.1F)};
}

static void convolve(const layer *l, cl_mem image, cl_mem residual, cl_mem output)
{
    size_t side = l->side;
    const clblas_conv conv = {
        .struct_size = sizeof conv,
        .layout = CLBLAS_CHANNELS_LAST,
        .rank = 2,
        .batch = BATCH,
        .groups = 1,
        .channels = l->inputs,
        .input = {SIDE, SIDE},
        .filter = {side, side},
        .stride = {1, 1},
        .dilation = {1, 1},
        .pad_before = {side / 2, side / 2},
        .pad_after = {side / 2, side / 2},
    };
    const clblas_conv_desc desc = {
        .struct_size = sizeof desc,
        .type = CLBLAS_F32,
        .activation = CLBLAS_ACTIVATION_RELU,
        .conv = &conv,
        .filters = l->outputs,
        .image = image,
        .weights = l->weights.buffer,
        .bias = l->bias.buffer,
        .residual = residual,
        .output = output,
    };
    check(clblas_conv_forward(&desc, device.queue, 0, NULL, NULL), "clblas_conv_forward");
}

static void to_channels_last(cl_mem first, cl_mem last)
{
    const size_t lengths[] = {BATCH, WIDE, PIXELS};
    const size_t first_strides[] = {WIDE * PIXELS, PIXELS, 1}, last_strides[] = {WIDE * PIXELS, 1, WIDE};
    check(clblas_permute_scale(CLBLAS_F32, 3, lengths, 1, first, 0, first_strides, last, 0, last_strides,
                               device.queue, 0, NULL, NULL),
          "clblas_permute_scale");
}

/* output = relu(output + bias + the convolution) */
static void convolve_on_host(const layer *l, const float *image, float *output)
{
    for (int i = 0; i < BATCH * PIXELS * l->outputs; i++) {
        int filter = i % l->outputs, pixel = i / l->outputs, taps = l->side * l->side;
        double sum = output[i] + l->bias.host[filter];
        for (int tap = 0; tap < taps; tap++) {
            int y = pixel % PIXELS / SIDE + tap / l->side - l->side / 2,
                x = pixel % SIDE + tap % l->side - l->side / 2;
            for (int c = 0; c < l->inputs && y >= 0 && y < SIDE && x >= 0 && x < SIDE; c++)
                sum += (double)image[(pixel - pixel % PIXELS + y * SIDE + x) * l->inputs + c] *
                       l->weights.host[(filter * taps + tap) * l->inputs + c];
        }
        output[i] = (float)fmax(sum, 0);
    }
}

int main(void)
{
    enum { COUNT = BATCH * PIXELS * WIDE };
    static float result[COUNT];
    device = open_session();
    layer reduce = make_layer(WIDE, NARROW, 1), filter = make_layer(NARROW, NARROW, 3),
          expand = make_layer(NARROW, WIDE, 1);
    tensor x = make_tensor(COUNT, 1), y = make_tensor(COUNT, 0);
    tensor reduced = make_tensor(BATCH * PIXELS * NARROW, 0),
           filtered = make_tensor(BATCH * PIXELS * NARROW, 0);

    to_channels_last(x.buffer, y.buffer);
    convolve(&reduce, y.buffer, NULL, reduced.buffer);
    convolve(&filter, reduced.buffer, NULL, filtered.buffer);
    convolve(&expand, filtered.buffer, y.buffer, y.buffer);
    download(device, y.buffer, result, sizeof result);

    for (int i = 0; i < COUNT; i++)
        y.host[i] = x.host[(i / WIDE / PIXELS * WIDE + i % WIDE) * PIXELS + i / WIDE % PIXELS];
    convolve_on_host(&reduce, y.host, reduced.host);
    convolve_on_host(&filter, reduced.host, filtered.host);
    convolve_on_host(&expand, filtered.host, y.host);
    int wrong = 0;
    for (int i = 0; i < COUNT; i++)
        wrong += !(fabsf(result[i] - y.host[i]) <= 1e-4F);
    printf("The block is %s: %d of %d outputs are further than 0.0001 from the host's.\n",
           wrong ? "WRONG" : "correct", wrong, COUNT);

    const tensor all[] = {x,
                          y,
                          reduced,
                          filtered,
                          reduce.weights,
                          reduce.bias,
                          filter.weights,
                          filter.bias,
                          expand.weights,
                          expand.bias};
    for (size_t i = 0; i < sizeof all / sizeof *all; i++) {
        clReleaseMemObject(all[i].buffer);
        free(all[i].host);
    }
    close_session(device);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
