#include "tuning/race/contender.h"

#include "tuning/util/memory.h"

#include <string.h>

enum { FUNCTION_NAME_BYTES = 128 };

tb_typed_scalar tb_scalar_in_type(const tb_type *type, const double value[2])
{
    tb_typed_scalar scalar = {.c64 = {{0, 0}}};
    tb_element_put(type->accumulator, &scalar, 0, tb_complex_of(value));
    return scalar;
}

void tb_add_adaptors(tb_contender *contender, const tb_adaptor *adaptors, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *TB_APPEND(contender->adaptors, contender->adaptor_count) = adaptors[i];
}

/* False if the name needs a letter, and the type has none. */
static bool insert_type_letter(char *name, const tb_type *type)
{
    bool has_letter = type->real->code == CLBLAS_F32 || type->real->code == CLBLAS_F64;
    for (char *at = name; (at = strpbrk(at, "?@"));) {
        if (!has_letter)
            return false;
        *at = (*at == '?' ? "sdcz" : "SDCZ")[2 * type->is_complex + type->is_double];
    }
    return true;
}

static const tb_adaptor *find_adaptor(const tb_contender *contender, const tb_problem *problem,
                                      char name[FUNCTION_NAME_BYTES])
{
    for (size_t i = 0; i <= contender->adaptor_count; i++) {
        const tb_adaptor *adaptor = i ? &contender->adaptors[i - 1] : &contender->first_adaptor;
        const char *pattern = adaptor->op == problem->op ? adaptor->function_name(problem) : NULL;
        if (!pattern)
            continue;
        snprintf(name, FUNCTION_NAME_BYTES, "%s", pattern);
        if (insert_type_letter(name, tb_problem_type(problem)))
            return adaptor;
    }
    return NULL;
}

bool tb_contender_offers(const tb_contender *contender, const tb_problem *problem, tb_problem *own)
{
    char name[FUNCTION_NAME_BYTES];
    *own = *problem;
    return (!contender->substitute || contender->substitute(own)) &&
           (contender->enqueue || find_adaptor(contender, own, name));
}

static clblas_status bind_symbols(void *library, const tb_symbol *symbols, size_t count)
{
    const char *why = tb_library_bind(library, symbols, count);
    return why ? tb_fail(CLBLAS_UNSUPPORTED, "%s", why) : CLBLAS_SUCCESS;
}

clblas_status tb_contender_bind(const tb_contender *contender, const tb_test_case *test,
                                cl_command_queue queue, tb_contender_call *call)
{
    char name[FUNCTION_NAME_BYTES];
    const tb_type *type = tb_problem_type(&test->problem);
    *call = (tb_contender_call){.test = test,
                                .type = type,
                                .queue = queue,
                                .alpha = tb_scalar_in_type(type, test->options.alpha),
                                .beta = tb_scalar_in_type(type, test->options.beta),
                                .adaptor = find_adaptor(contender, &test->problem, name)};
    return call->adaptor ? bind_symbols(contender->library, &(tb_symbol){name, (void *)&call->function}, 1)
                         : CLBLAS_SUCCESS;
}

clblas_status tb_load_library(const char *name, const tb_symbol *symbols, size_t count, void **library)
{
    void *opened = tb_library_open(name);
    if (library)
        *library = opened;
    return bind_symbols(opened, symbols, count);
}

clblas_status tb_check_code(int code, const char *function)
{
    return code ? tb_fail(CLBLAS_UNSUPPORTED, "%s returned %d", function, code) : CLBLAS_SUCCESS;
}
