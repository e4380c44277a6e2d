/* Families (one algorithm each) and their configs. Build options, search spaces, result files, tests and
 * docs all come from a family's parameter table. */
#ifndef TB_FAMILY_H
#define TB_FAMILY_H

#include "core/requirement.h"
#include "runtime/plan.h"
#include "runtime/program.h"

enum { TB_MAX_PARAMS = 20, TB_MAX_VALUES = 16, TB_CONFIG_TEXT_BYTES = 320 };

typedef struct {
    const char *name;
    int values[TB_MAX_VALUES]; /* ascending; the first is what a result file means by leaving it out */
    size_t value_count;
    bool in_plan; /* it shapes only the plan: configs that differ in such parameters share one program */
    const char *meaning;
} tb_param;

#define TB_VALUES(...) {__VA_ARGS__}, sizeof((int[]){__VA_ARGS__}) / sizeof(int)

/* Values past the family's parameter count are zero. */
typedef struct {
    const tb_family *family;
    int values[TB_MAX_PARAMS];
} tb_config;

struct tb_family {
    const char *name;
    int revision;       /* raised when its speed changes much */
    const char *source; /* "" for a sequence */
    const char *kernels[TB_MAX_KERNELS];
    const tb_param *params;
    size_t param_count;
    uint64_t ignored_fields; /* a bit for each problem field that its programs are not specialised on */
    const tb_requirement *requirements; /* what it assumes about a device; ends with {0} */

    /* Optional. False for a type or shape that the algorithm does not handle, on any device. */
    bool (*handles)(const tb_problem *problem);
    /* The hooks below are called only for devices and problems that the family serves, and only with values
     * from its table. `values` has one for each parameter. */

    /* NULL if the config is legal, else the constraint that it breaks. */
    const char *(*why_invalid)(const tb_device *device, const tb_problem *problem, const int *values);
    /* Optional. False for a legal config that cannot be the fastest, which a search need not try. */
    bool (*is_promising)(const tb_device *device, const tb_problem *problem, const int *values);
    /* Optional. How many of a parameter's values, from the first, a search on this device tries. It draws its
     * candidates at random, so values that `is_promising` always refuses would make it find fewer. */
    size_t (*searched_values)(const tb_device *device, size_t param);
    /* The config for a device without measurements. False where a later family's would be better. */
    bool (*suggest)(const tb_device *device, const tb_problem *problem, int *values);
    /* Optional. The build options that choose the language and its extensions, in place of -cl-std=CL1.2. */
    const char *(*language)(const tb_device *device, const tb_problem *problem, const int *values);
    /* Optional. Defines further macros, which follow from the problem and the values. A program serves the
     * problems that give the same ones. */
    void (*specialise)(const tb_problem *problem, const int *values, tb_program_spec *spec);
    /* Fills a zeroed plan for a legal config. Sizes that overflow become SIZE_MAX scratch bytes. A sequence
     * that has nothing to plan may omit it. */
    void (*plan)(const tb_device *device, const tb_problem *problem, const int *values, tb_plan *plan);
    /* Optional. A bit for each kernel that these values never launch, whatever the problem. */
    unsigned (*unused_kernels)(const int *values);
    /* For a family that has no kernels and calls other operations instead; see core/sequence.h. Its plan has
     * no launches, and its scratch_bytes is the least that the sequence needs. */
    clblas_status (*sequence)(tb_sequence *sequence, const tb_plan *plan);
};

/* NULL if the operation has no such family. */
const tb_family *tb_family_find(const tb_op *op, const char *name);

/* The parameter's index, or -1. */
int tb_family_param(const tb_family *family, const char *name);

bool tb_param_allows(const tb_param *param, int64_t value);

/* NULL if the family serves the problem on this device, else why not. It ignores TUNEBLAS_DISABLE. */
const char *tb_family_why_unavailable(const tb_family *family, const tb_device *device,
                                      const tb_problem *problem);

static inline bool tb_family_serves(const tb_family *family, const tb_device *device,
                                    const tb_problem *problem)
{
    return !tb_family_why_unavailable(family, device, problem);
}

/* NULL, or why the family may be very slow for this problem on this device. Its configs are legal then, but
 * are chosen only from measurements on this very device, and are not searched. */
const char *tb_family_why_slow(const tb_family *family, const tb_device *device, const tb_problem *problem);

/* Fails with CLBLAS_UNSUPPORTED, and the reason, if no family serves the problem on this device. */
clblas_status tb_check_device_support(const tb_device *device, const tb_problem *problem);

/* Gives a legal default config, and returns whether the family recommends it over later families' ones.
 * Where it has no legal one, config->family is NULL. */
bool tb_family_default(const tb_family *family, const tb_device *device, const tb_problem *problem,
                       tb_config *config);

/* NULL if the config is legal for this device and problem, else why not. Takes any values. */
const char *tb_config_why_invalid(const tb_config *config, const tb_device *device,
                                  const tb_problem *problem);

/* Legal, and worth a search's time. */
bool tb_config_is_promising(const tb_config *config, const tb_device *device, const tb_problem *problem);

/* These two take only legal configs. Configs whose program specs are equal share one build. */
void tb_config_plan(const tb_config *config, const tb_device *device, const tb_problem *problem,
                    tb_plan *plan);
void tb_config_program(const tb_config *config, const tb_device *device, const tb_problem *problem,
                       tb_program_spec *spec);

/* For `specialise`. */
void tb_program_define(tb_program_spec *spec, const char *name, uint64_t value);

/* The program that a call builds: the same without the config's unused kernels, which take time to compile.
 * The tuner keeps them, because it tries many plans on one build. */
void tb_config_call_program(const tb_config *config, const tb_device *device, const tb_problem *problem,
                            tb_program_spec *spec);

static inline unsigned tb_config_unused_kernels(const tb_config *config)
{
    return config->family->unused_kernels ? config->family->unused_kernels(config->values) : 0;
}

bool tb_config_equal(const tb_config *a, const tb_config *b);

/* "TILE_M=128 TILE_N=64 ...", without the family. Returns `text`. */
const char *tb_config_text(const tb_config *config, char text[TB_CONFIG_TEXT_BYTES]);

/* Reads "FAMILY NAME=VALUE ...". Parameters that are left out get their first value. */
clblas_status tb_config_parse(const tb_op *op, const char *text, tb_config *config);

#endif
