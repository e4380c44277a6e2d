/* Elements of every type on the host, for checking what kernels compute. */
#ifndef TB_ELEMENTS_H
#define TB_ELEMENTS_H

#include "ops/types.h"

#include <complex.h>

/* Memory filled with this byte is NaN in every type. */
enum { TB_NAN_BYTE = 0xff };

double complex tb_element_get(const tb_type *type, const void *array, size_t index);

/* Rounds to the nearest value of the type. A real type drops the imaginary part. */
void tb_element_put(const tb_type *type, void *array, size_t index, double complex value);

#endif
