#include "core/gpu_table.h"
#include "core/watchdog.h"
#include "select/sources.h"
#include "tuning/cli/inputs.h"
#include "tuning/cli/target.h"
#include "tuning/commands/commands.h"

#include <inttypes.h>
#include <string.h>

static void print_types(const tb_device *device)
{
    printf("  types:    ");
    for (size_t i = 0; i < TB_TYPE_COUNT; i++)
        if (tb_device_has_type(device, &tb_types[i]))
            printf(" %s", tb_types[i].name);
    putchar('\n');
}

/* A family may serve only some shapes, so each size in turn is also tried at 1. */
static bool serves_some(const tb_family *family, const tb_device *device, const tb_op *op, clblas_type type)
{
    for (size_t field = 0; field < op->field_count; field++) {
        tb_problem problem;
        tb_problem_init(&problem, op);
        problem.field[TB_PRECISION] = type;
        if (op->fields[field].role == TB_FIELD_SIZE)
            problem.field[field] = 1;
        if (!tb_problem_complete(&problem) && tb_family_serves(family, device, &problem))
            return true;
    }
    return false;
}

static void print_families(const tb_device *device, const tb_op *op)
{
    printf("  families:  %s:", op->name);
    for (size_t i = 0; i < op->family_count; i++) {
        bool serves = false;
        for (size_t type = 0; type < TB_TYPE_COUNT && !serves; type++)
            serves = serves_some(op->families[i], device, op, tb_types[type].code);
        if (serves)
            printf(" %s", op->families[i]->name);
    }
    putchar('\n');
}

static size_t count_shapes(const tb_result_table *table)
{
    size_t count = 0;
    for (size_t i = 0; i < table->entry_count; i++)
        count += i == 0 || !tb_problem_equal(&table->entries[i].problem, &table->entries[i - 1].problem);
    return count;
}

static void print_entries(const tb_device *device)
{
    char key[TB_NAME_BYTES], architecture[TB_NAME_BYTES], kind[TB_PROBLEM_TEXT_BYTES];
    tb_device_key(device, key);
    tb_device_architecture(device, architecture);
    tb_sources sources;
    tb_sources_lock(device, NULL, &sources);
    const char *label = "tuned:";
    for (tb_origin origin = 0; origin < TB_CATALOG_COUNT; origin++)
        for (size_t i = 0; sources.catalogs[origin] && i < sources.catalogs[origin]->table_count; i++) {
            const tb_result_table *table = &sources.catalogs[origin]->tables[i];
            bool is_own = strcmp(table->device, key) == 0;
            if (!is_own &&
                !(origin == TB_FROM_BUILTIN && tb_result_table_is_of_architecture(table, architecture)))
                continue;
            size_t shapes = count_shapes(table);
            printf("  %-10s %s: %zu shape%s%s in %s%s%s%s\n", label, tb_kind_text(&table->kind, kind), shapes,
                   shapes == 1 ? "" : "s", table->model ? " and a model" : "", tb_origin_names[origin],
                   is_own ? "" : " for ", is_own ? "" : table->device,
                   tb_provenance_notes[table->provenance]);
            label = "";
        }
    tb_sources_unlock();
    if (*label)
        printf("  %-10s no entries; calls use defaults until tuner_xgemm has run\n", label);
}

static void print_assumptions(const tb_device *device)
{
    const tb_gpu_row *row = tb_gpu_row_of(device);
    if (tb_device_why_unusable(device))
        printf("  unusable:  %s\n", tb_device_why_unusable(device));
    if (!tb_device_is_cpu(device))
        printf("  defaults:  for %s GPUs%s: %s\n", row->name, device->ptx_arch ? "" : ", unmeasured",
               row->reason);
    if (tb_launch_limit_ms(device))
        printf("  launches:  cut to at most %" PRIu64 " ms; TUNEBLAS_LAUNCH_LIMIT=0 lifts that\n",
               tb_launch_limit_ms(device));
}

static void print_target(const tb_target *target, bool is_default)
{
    const tb_device *device = &target->device;
    char key[TB_NAME_BYTES], architecture[TB_NAME_BYTES];
    tb_device_architecture(device, architecture);
    tb_print(stdout, "-platform %" PRIu64 " -device %" PRIu64 ": %s%s\n", target->platform_index,
             target->device_index, device->name, is_default ? " (the default)" : "");
    printf("  known as:  %s%s%s\n", tb_device_key(device, key), architecture[0] ? "; " : "", architecture);
    tb_print(stdout, "  driver:    %s %s; %s\n", device->platform, device->driver, device->c_version);
    printf("  limits:    %" PRIu64 " compute units, %" PRIu64 " work-items a group, %" PRIu64
           " KiB local, %" PRIu64 " MiB global\n",
           device->compute_units, tb_device_group_limit(device), device->local_bytes >> 10,
           device->global_bytes >> 20);
    print_types(device);
    print_assumptions(device);
    for (size_t i = 0; i < tb_op_count; i++)
        print_families(device, tb_ops[i]);
    print_entries(device);
}

int tb_command_devices(int argc, char **argv)
{
    tb_cli cli = {.name = "tuneblas devices",
                  .summary =
                      "Lists the OpenCL devices, what each supports, and the tuned entries that it has.",
                  .example = "tuneblas devices"};
    tb_cli_parse(&cli, argc, argv);
    tb_target targets[TB_MAX_TARGETS], chosen = {TB_ANY_INDEX, TB_ANY_INDEX, .id = NULL};
    size_t count;
    if (tb_targets_list(targets, &count))
        return tb_cli_failure(&cli);
    bool has_default = tb_target_find(&chosen) == CLBLAS_SUCCESS;
    tb_inputs_warn_of_sources(&targets[0].device);
    for (size_t i = 0; i < count; i++)
        print_target(&targets[i], has_default && targets[i].id == chosen.id);
    return TB_EXIT_OK;
}
