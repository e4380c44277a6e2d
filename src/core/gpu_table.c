/* Only NVIDIA's row has been measured. The others follow the winners among the results that CLBlast's users
 * have published, cut down until the vendor's compiler spills no registers (`make test-vendors`). */
#include "core/gpu_table.h"

#include "base/sizes.h"
#include "base/status.h"

#include <string.h>

enum { NVIDIA, GCN, CDNA, RDNA, INTEL_GEN, INTEL_XE, ADRENO, MALI_T, MALI_G, APPLE, OTHER };

// clang-format off
static const tb_gpu_row rows[] = {
    [NVIDIA] = {"NVIDIA", "a work-item has 255 registers, and 128 sums in each won on an H100",
        {.threads = 128, .sums = 128, .step = 16, .buffers = 2},
        .most_group = 1024, .registers = 255, .least_sub_group = 32, .units_per_core = 1, .rates = {100, 10}},
    [GCN] = {"AMD GCN", "published winners have 256 work-items of 32 sums, a wavefront for each SIMD",
        {.threads = 256, .sums = 32, .step = 8, .buffers = 2},
        .most_group = 256, .registers = 255, .least_sub_group = 64, .units_per_core = 1, .rates = {40, 10}},
    [CDNA] = {"AMD CDNA", "its vector units are GCN's, where 256 work-items of 32 sums won",
        {.threads = 256, .sums = 32, .step = 8, .buffers = 2},
        .most_group = 256, .registers = 255, .least_sub_group = 64, .units_per_core = 1, .rates = {100, 500},
        .is_headless = true},
    [RDNA] = {"AMD RDNA", "published winners have 128 work-items of 64 sums or more, and use local memory",
        {.threads = 128, .sums = 64, .step = 8, .buffers = 2},
        .most_group = 256, .registers = 255, .least_sub_group = 32, .units_per_core = 1, .rates = {100, 10}},
    [INTEL_GEN] = {"Intel up to Gen11", "most published winners use no local memory, and 32 sums do not spill",
        {.threads = 128, .sums = 32, .step = 2, .buffers = 0, .shuffles = true,
         .limits_int8_unrolling = true},
        .most_group = 256, .registers = 96, .least_sub_group = 8, .units_per_core = 8, .rates = {5, 5}},
    [INTEL_XE] = {"Intel Xe", "shuffles cost nothing there, and 32 sums do not spill",
        {.threads = 128, .sums = 32, .step = 8, .buffers = 2, .shuffles = true,
         .limits_int8_unrolling = true},
        .most_group = 256, .registers = 96, .least_sub_group = 8, .units_per_core = 16, .rates = {8, 10}},
    [ADRENO] = {"Adreno", "12 of 15 published winners use no local memory, and a required group size is slow",
        {.threads = 128, .sums = 32, .step = 4, .buffers = 0, .omits_size = true},
        .most_group = 128, .registers = 160, .least_sub_group = 16, .units_per_core = 1, .rates = {10, 2}},
    [MALI_T] = {"Mali-T", "published winners have 64 work-items, the most that every kernel is sure to get",
        {.threads = 64, .sums = 32, .step = 4, .buffers = 1},
        .most_group = 64, .registers = 64, .least_sub_group = 1, .units_per_core = 1, .rates = {2, 2}},
    [MALI_G] = {"Mali-G", "no published winner uses local memory, and a work-item has only 64 registers",
        {.threads = 64, .sums = 32, .step = 2, .buffers = 0},
        .most_group = 128, .registers = 64, .least_sub_group = 4, .units_per_core = 1, .rates = {5, 2}},
    [APPLE] = {"Apple", "published winners have 128 to 256 work-items of 8 to 32 sums",
        {.threads = 256, .sums = 16, .step = 8, .buffers = 2},
        .most_group = 256, .registers = 128, .least_sub_group = 32, .units_per_core = 1, .rates = {100, 30}},
    [OTHER] = {"other", "32 sums in each of 128 work-items suit most GPUs",
        {.threads = 128, .sums = 32, .step = 8, .buffers = 2},
        .most_group = 1024, .registers = 255, .least_sub_group = 4, .units_per_core = 1, .rates = {2, 2}},
};

/* The first line whose vendor and model both match decides. Each is a list of parts of the device's vendor,
 * name or board, in lower case, with # for a digit. AMD's own driver gives "gfx1030" or "Ellesmere", Mesa
 * adds the chip's code name to the product's, and Apple's driver gives only the product. */
#define AMD "advanced micro devices|amd|radeon"
static const struct {
    const char *vendor, *model;
    int row;
} lines[] = {
    {AMD, "gfx908|gfx90a|gfx94#|gfx95#|arcturus|aldebaran|instinct mi###", CDNA},
    {AMD, "gfx1###|navi|sienna_cichlid|navy_flounder|dimgrey_cavefish|beige_goby|yellow_carp|vangogh|rembrandt|"
          "raphael|mendocino|phoenix|rx ####|radeon pro 5###|radeon pro w####", RDNA},
    {AMD, NULL, GCN},
    {"intel", " xe|arc(tm)|uhd graphics 7##|intel(r) graphics|data center|gen12", INTEL_XE},
    {"intel", NULL, INTEL_GEN},
    {"qualcomm|adreno|freedreno", NULL, ADRENO},
    {"mali-t", NULL, MALI_T},
    {"mali-g|immortalis", NULL, MALI_G},
    {"apple m#|apple a##", NULL, APPLE},
};
// clang-format on

static bool starts_like(const char *text, const char *part, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        int letter = text[i] >= 'A' && text[i] <= 'Z' ? text[i] - 'A' + 'a' : text[i];
        if (part[i] == '#' ? letter < '0' || letter > '9' : letter != part[i])
            return false;
    }
    return true;
}

static bool has_part(const char *text, const char *parts)
{
    for (size_t length; *parts; parts += length + (parts[length] == '|')) {
        length = strcspn(parts, "|");
        for (const char *at = text; *at; at++)
            if (starts_like(at, parts, length))
                return true;
    }
    return false;
}

static bool matches(const tb_device *device, const char *parts)
{
    return !parts || has_part(device->vendor, parts) || has_part(device->name, parts) ||
           has_part(device->board, parts);
}

/* A search asks for a device's row with each of millions of configs, so the last answer is kept. */
static int find_row(const tb_device *device)
{
    static _Thread_local struct {
        char name[TB_NAME_BYTES], vendor[TB_NAME_BYTES], board[TB_NAME_BYTES];
        int row;
    } last = {.row = OTHER};
    if (!strcmp(last.name, device->name) && !strcmp(last.vendor, device->vendor) &&
        !strcmp(last.board, device->board))
        return last.row;
    size_t i = 0;
    while (i < TB_COUNT(lines) && !(matches(device, lines[i].vendor) && matches(device, lines[i].model)))
        i++;
    memcpy(last.name, device->name, TB_NAME_BYTES);
    memcpy(last.vendor, device->vendor, TB_NAME_BYTES);
    memcpy(last.board, device->board, TB_NAME_BYTES);
    return last.row = i < TB_COUNT(lines) ? lines[i].row : OTHER;
}

const tb_gpu_row *tb_gpu_row_of(const tb_device *device)
{
    return &rows[device->ptx_arch ? NVIDIA : device->type & CL_DEVICE_TYPE_CPU ? OTHER : find_row(device)];
}

uint64_t tb_gpu_cores(const tb_device *device)
{
    return tb_ceil_div(device->compute_units, (uint64_t)tb_gpu_row_of(device)->units_per_core);
}

bool tb_gpu_is_known(const tb_device *device)
{
    return tb_gpu_row_of(device) != &rows[OTHER];
}
