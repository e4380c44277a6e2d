/* The family names that TUNEBLAS_DISABLE takes. The name of a removed family must stay valid here. */
#include "base/options.h"
#include "base/text.h"
#include "core/family.h"

bool tb_is_family_name(const char *name)
{
    for (size_t i = 0; i < tb_op_count; i++)
        for (size_t j = 0; j < tb_ops[i]->family_count; j++)
            if (tb_same_word(name, tb_ops[i]->families[j]->name))
                return true;
    return false;
}
