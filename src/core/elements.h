/* Elements of every type on the host, for checking what kernels compute. */
#ifndef TB_ELEMENTS_H
#define TB_ELEMENTS_H

#include "base/complex_number.h"
#include "core/types.h"

/* Memory filled with this byte is NaN in every type that has one. */
enum { TB_NAN_BYTE = 0xff };

tb_complex tb_element_get(const tb_type *type, const void *array, size_t index);

/* Rounds to the nearest value of the type. A real type drops the imaginary part. */
void tb_element_put(const tb_type *type, void *array, size_t index, tb_complex value);

/* The conversions in the table of types. */
double tb_get_fp32(const void *array, size_t index);
void tb_put_fp32(void *array, size_t index, double value);
double tb_get_fp64(const void *array, size_t index);
void tb_put_fp64(void *array, size_t index, double value);
double tb_get_fp16(const void *array, size_t index);
void tb_put_fp16(void *array, size_t index, double value);
double tb_get_bf16(const void *array, size_t index);
void tb_put_bf16(void *array, size_t index, double value);
double tb_get_e4m3(const void *array, size_t index);
void tb_put_e4m3(void *array, size_t index, double value); /* what overflows becomes NaN */
double tb_get_e5m2(const void *array, size_t index);
void tb_put_e5m2(void *array, size_t index, double value);
double tb_get_int8(const void *array, size_t index);
void tb_put_int8(void *array, size_t index, double value); /* these two saturate; NaN gives the largest */
double tb_get_int32(const void *array, size_t index);
void tb_put_int32(void *array, size_t index, double value);
double tb_get_q8_0(const void *array, size_t index);
double tb_get_q4_0(const void *array, size_t index);
double tb_get_index(const void *array, size_t index);
void tb_put_index(void *array, size_t index, double value); /* NaN gives the largest index */

#endif
