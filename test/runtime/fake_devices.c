#include "test/runtime/fake_devices.h"

#include "base/status.h"
#include "base/text.h"
#include "test/support/test.h"

#include <string.h>

enum {
    KIB = 1024,
    NV_CAPABILITY_MAJOR = 0x4000,
    NV_CAPABILITY_MINOR = 0x4001,
    NV_KERNEL_EXEC_TIMEOUT = 0x4005,
    AMD_BOARD_NAME = 0x4038,
    INTEL_SUB_GROUP_SIZES = 0x4108
};

// clang-format off
#define GPU CL_DEVICE_TYPE_GPU
#define ROCM(units) "Advanced Micro Devices, Inc.", "AMD Accelerated Parallel Processing", \
    GPU, 0x1002, units, 256, {1024, 1024, 1024}, 64 * KIB, .fp64 = true
#define NEO(units, group) "Intel(R) Corporation", "Intel(R) OpenCL Graphics", \
    GPU, 0x8086, units, group, {group, group, group}, 64 * KIB
#define RUSTICL(vendor, id, units) vendor, "rusticl", GPU, id, units, 1024, {1024, 1024, 1024}, 64 * KIB, \
    .khronos_shuffles = true
#define MACOS(vendor, units) vendor, "Apple", GPU, 0x1027f00, units, 256, {256, 256, 256}, 32 * KIB
#define MALI(units, group) "ARM", "ARM Platform", GPU, 0x72110000, units, group, {group, group, group}, 32 * KIB
#define NVIDIA(units) "NVIDIA Corporation", "NVIDIA CUDA", GPU, 0x10de, units, 1024, {1024, 1024, 64}, 48 * KIB, \
    .fp64 = true, .row = "NVIDIA"

const tb_fake_device tb_fake_devices[] = {
    {"gfx908:sramecc+:xnack-", ROCM(120), .board = "AMD Instinct MI100", .row = "AMD CDNA", .is_run = true},
    {"gfx90a:sramecc+:xnack-", ROCM(104), .board = "AMD Instinct MI210", .row = "AMD CDNA", .target = "gfx90a"},
    {"gfx906:sramecc-:xnack-", ROCM(60), .board = "AMD Radeon VII", .row = "AMD GCN", .target = "gfx906"},
    {"gfx90c", ROCM(8), .board = "AMD Radeon(TM) Graphics", .row = "AMD GCN"},
    {"Ellesmere", ROCM(36), .board = "Radeon RX 580 Series", .row = "AMD GCN"},
    {"Hawaii", ROCM(44), .board = "AMD FirePro W9100", .row = "AMD GCN"},
    {"gfx1010:xnack-", ROCM(20), .board = "AMD Radeon RX 5700 XT", .row = "AMD RDNA"},
    {"gfx1030", ROCM(36), .board = "AMD Radeon RX 6800 XT", .row = "AMD RDNA", .target = "gfx1030"},
    {"gfx1100", ROCM(48), .board = "Radeon RX 7900 XTX", .row = "AMD RDNA", .target = "gfx1100"},
    {"gfx1201", ROCM(32), .board = "", .row = "AMD RDNA"},
    {"AMD Radeon RX 6700 XT (radeonsi, navi22, LLVM 17.0.6, DRM 3.57, 6.8.0)", RUSTICL("AMD", 0x1002, 40), .row = "AMD RDNA"},
    {"AMD Radeon Graphics (radeonsi, rembrandt, LLVM 17.0.6, DRM 3.57)", RUSTICL("AMD", 0x1002, 12), .row = "AMD RDNA"},
    {"AMD Radeon Graphics (radeonsi, renoir, LLVM 17.0.6, DRM 3.57)", RUSTICL("AMD", 0x1002, 7), .row = "AMD GCN"},
    {"AMD Radeon Pro 5500M Compute Engine", MACOS("AMD", 24), .row = "AMD RDNA"},
    {"AMD Radeon Pro 560X Compute Engine", MACOS("AMD", 16), .row = "AMD GCN"},

    {"Intel(R) HD Graphics 530", NEO(24, 256), .fp64 = true, .sub_groups = {8, 16, 32}, .row = "Intel up to Gen11",
     .target = "skl", .is_run = true},
    {"Intel(R) Iris(R) Plus Graphics", NEO(64, 256), .sub_groups = {8, 16, 32}, .row = "Intel up to Gen11"},
    {"Intel(R) UHD Graphics 630", MACOS("Intel Inc.", 24), .row = "Intel up to Gen11"},
    {"Intel(R) Iris(R) Xe Graphics", NEO(96, 512), .sub_groups = {8, 16, 32}, .row = "Intel Xe", .target = "tgllp"},
    {"Intel(R) UHD Graphics 770", NEO(32, 512), .sub_groups = {8, 16, 32}, .row = "Intel Xe"},
    {"Intel(R) Graphics [0x46a6]", NEO(96, 512), .sub_groups = {8, 16, 32}, .row = "Intel Xe"},
    {"Intel(R) Arc(TM) A770 Graphics", NEO(512, 1024), .sub_groups = {8, 16, 32}, .row = "Intel Xe", .target = "dg2"},
    {"Intel(R) Arc(TM) B580 Graphics", NEO(160, 1024), .fp64 = true, .sub_groups = {16, 32}, .row = "Intel Xe"},
    {"Mesa Intel(R) Xe Graphics (TGL GT2)", RUSTICL("Intel", 0x8086, 6), .row = "Intel Xe"},

    {"Apple M1", MACOS("Apple", 8), .row = "Apple", .is_run = true},
    {"Intel(R) Core(TM) i7-8850H CPU @ 2.60GHz", "Intel", "Apple",
     CL_DEVICE_TYPE_CPU, 0xffffffff, 12, 1024, {1024, 1, 1}, 32 * KIB, .fp64 = true, .row = "other", .is_run = true},
    {"QUALCOMM Adreno(TM)", "QUALCOMM", "QUALCOMM Snapdragon(TM)",
     GPU, 0x5143, 2, 1024, {1024, 1024, 1024}, 32 * KIB, .row = "Adreno", .is_run = true},
    {"Mali-G76 r0p0", MALI(10, 384), .row = "Mali-G", .is_run = true},
    {"Mali-G715-Immortalis MC11 r1p2", MALI(11, 1024), .khronos_shuffles = true, .row = "Mali-G"},
    {"Mali-T860", MALI(4, 256), .fp64 = true, .is_narrow = true, .row = "Mali-T"},
    {"GeForce GTX 1060 6GB", NVIDIA(10), .capability = 61, .reports_watchdog = true, .is_run = true},
    {"Tesla P100-PCIE-16GB", NVIDIA(56), .capability = 60},

    {"Groups of 1", "Nobody", "None", GPU, 0, 1, 1, {1, 1, 1}, KIB, .row = "other", .is_run = true},
    {"Groups of 16", "Nobody", "None", GPU, 0, 2, 16, {16, 16, 16}, KIB, .row = "other", .is_run = true},
    {"Embedded, groups of 64", "Nobody", "None", GPU, 0, 4, 64, {64, 64, 64}, 16 * KIB, .is_embedded = true,
     .is_narrow = true, .row = "other", .is_run = true},
};
// clang-format on
const size_t tb_fake_device_count = TB_COUNT(tb_fake_devices);

tb_answer tb_text_answer(const char *text)
{
    return (tb_answer){.bytes = strlen(text) + 1, .text = text};
}

static tb_answer narrow(cl_uint value)
{
    return (tb_answer){sizeof value, .number.narrow = value};
}

static tb_answer wide(cl_ulong value)
{
    return (tb_answer){sizeof value, .number.wide = value};
}

const tb_fake_device *tb_fake_device_named(const char *name)
{
    size_t i = 0;
    while (i + 1 < tb_fake_device_count && !strstr(tb_fake_devices[i].name, name))
        i++;
    assert_non_null(strstr(tb_fake_devices[i].name, name));
    return &tb_fake_devices[i];
}

static const char *extensions_of(const tb_fake_device *fake)
{
    static char text[256];
    *text = '\0';
    tb_append(text, sizeof text, "%s%s%s%s%s%s", fake->fp64 ? "cl_khr_fp64 " : "",
              fake->capability ? "cl_nv_device_attribute_query " : "",
              fake->board ? "cl_amd_device_attribute_query " : "",
              fake->sub_groups[0] ? "cl_intel_subgroups cl_intel_required_subgroup_size " : "",
              fake->khronos_shuffles ? "cl_khr_subgroup_shuffle " : "",
              fake->is_embedded ? "cles_khr_int64" : "");
    return text;
}

tb_answer tb_fake_device_answer(const tb_fake_device *fake, cl_uint query)
{
    const size_t *sizes = fake->item_sizes;
    switch (query) {
    case CL_DEVICE_NAME:
        return tb_text_answer(fake->name);
    case CL_DEVICE_VENDOR:
    case CL_PLATFORM_VENDOR:
        return tb_text_answer(fake->vendor);
    case CL_PLATFORM_NAME:
        return tb_text_answer(fake->platform);
    case CL_DEVICE_EXTENSIONS:
        return tb_text_answer(extensions_of(fake));
    case AMD_BOARD_NAME:
        return fake->board ? tb_text_answer(fake->board) : (tb_answer){0};
    case NV_CAPABILITY_MAJOR:
        return narrow(fake->capability / 10);
    case NV_CAPABILITY_MINOR:
        return narrow(fake->capability % 10);
    case NV_KERNEL_EXEC_TIMEOUT:
        return narrow(fake->reports_watchdog);
    case INTEL_SUB_GROUP_SIZES:
        return (tb_answer){sizeof(size_t[3]),
                           .number.sizes = {fake->sub_groups[0], fake->sub_groups[1], fake->sub_groups[2]}};
    case CL_DEVICE_PROFILE:
        return tb_text_answer(fake->is_embedded ? "EMBEDDED_PROFILE" : "FULL_PROFILE");
    case CL_DEVICE_ADDRESS_BITS:
        return narrow(fake->is_narrow ? 32 : 64);
    case CL_DEVICE_TYPE:
        return wide(fake->type);
    case CL_DEVICE_VENDOR_ID:
        return narrow(fake->vendor_id);
    case CL_DEVICE_MAX_COMPUTE_UNITS:
        return narrow(fake->compute_units);
    case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
        return narrow(fake->type == CL_DEVICE_TYPE_CPU ? 4 : 1);
    case CL_DEVICE_LOCAL_MEM_SIZE:
        return wide(fake->local_bytes);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
        return (tb_answer){sizeof(size_t), .number.sizes = {fake->group}};
    case CL_DEVICE_MAX_WORK_ITEM_SIZES:
        return (tb_answer){sizeof(size_t[3]), .number.sizes = {sizes[0], sizes[1], sizes[2]}};
    default:
        return (tb_answer){0};
    }
}

bool tb_fake_device_allows(const tb_fake_device *fake, cl_kernel kernel, cl_uint dimensions,
                           const size_t *items, const size_t *group)
{
    size_t group_items = 1;
    bool is_legal = true;
    for (cl_uint i = 0; i < dimensions; i++) {
        is_legal &= group[i] <= fake->item_sizes[i] && items[i] > 0 && items[i] % group[i] == 0;
        is_legal &= !fake->is_narrow || items[i] <= UINT32_MAX;
        group_items *= group[i];
    }
    cl_ulong local_bytes = 0;
    clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_bytes, &local_bytes, NULL);
    if (is_legal && group_items <= fake->group && local_bytes <= fake->local_bytes)
        return true;
    print_message("  %s refuses a group of %zu with %zu bytes of local memory\n", fake->name, group_items,
                  (size_t)local_bytes);
    return false;
}
