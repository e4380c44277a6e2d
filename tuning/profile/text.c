#include "tuning/profile/profile.h"

#include "tuning/cli/cli.h"

#include <math.h>

static const char *text_of(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

/* JSON has no NaN, so null stands for it. */
static double number_of(const json_t *value)
{
    return json_is_number(value) ? json_number_value(value) : NAN;
}

static double number_at(const json_t *object, const char *key)
{
    return number_of(json_object_get(object, key));
}

/* A line for each run of the fastest axis, and a blank line after each matrix. */
static void print_values(const json_t *value)
{
    if (json_is_object(value))
        printf(" %9.4g%+.4gi", number_at(value, "re"), number_at(value, "im"));
    else if (!json_is_array(value))
        printf(" %9.4g", number_of(value));
    for (size_t i = 0; i < json_array_size(value); i++)
        print_values(json_array_get(value, i));
    const json_t *grandchild = json_array_get(json_array_get(value, 0), 0);
    if (json_is_array(value) && !json_is_array(grandchild))
        putchar('\n');
}

static void print_speed(const json_t *run)
{
    bool computes = json_object_get(run, "gflops");
    printf("%.4f ms, %.2f %s", number_at(run, "ms"), number_at(run, computes ? "gflops" : "gb_per_s"),
           computes ? "GFLOPS" : "GB/s");
}

static void print_pool(const json_t *pool)
{
    puts("configs, in the order of choice:");
    for (size_t i = 0; i < json_array_size(pool); i++) {
        const json_t *row = json_array_get(pool, i);
        tb_print(stdout, "  %s %s: %.200s", text_of(row, "family"), text_of(row, "parameters"),
                 text_of(row, "error"));
        if (json_object_get(row, "ms"))
            print_speed(row);
        puts(json_is_true(json_object_get(row, "right")) && !json_object_get(row, "ms") ? "right" : "");
    }
}

void tb_profile_print(const json_t *report)
{
    const char *name;
    json_t *tensor;
    json_object_foreach(json_object_get(report, "tensors"), name, tensor)
    {
        printf("%s:\n", name);
        print_values(tensor);
    }
    tb_print(stdout, "device:  %s\nproblem: %s\nconfig:  %s %s\nreason:  %s\nscratch: %.0f bytes\n",
             text_of(report, "device"), text_of(report, "problem"), text_of(report, "family"),
             text_of(report, "parameters"), text_of(report, "reason"), number_at(report, "scratch_bytes"));
    if (json_object_get(report, "error"))
        tb_print(stdout, "result:  WRONG: %s\n", text_of(report, "error"));
    else if (json_object_get(report, "right"))
        printf("result:  right (%.0f of %.0f elements compared)\n", number_at(report, "checked"),
               number_at(report, "elements"));
    if (json_object_get(report, "ms")) {
        fputs("time:    ", stdout);
        print_speed(report);
        putchar('\n');
    }
    if (json_object_get(report, "pool"))
        print_pool(json_object_get(report, "pool"));
}
