/* The last source of configs: each family's default, derived from the device's properties. */
#ifndef TB_DEFAULTS_H
#define TB_DEFAULTS_H

#include "select/select.h"

/* Whether a config is legal, within the scratch limit, not dropped and not of a disabled family. */
bool tb_request_admits(const tb_request *request, const tb_config *config);

/* Appends the defaults that the request admits and that are not among the first `count` choices yet, up to
 * `most` in all. Returns the new count. */
size_t tb_select_defaults(const tb_request *request, tb_choice *choices, size_t count, size_t most);

/* The default of the family that a tb_advice puts first, if the request admits it. Returns 1 or 0. */
size_t tb_select_first(const tb_request *request, const tb_family *family, tb_choice *choices, size_t most);

#endif
