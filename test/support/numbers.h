/* Rounding, and the error that a GEMM may make. */
#ifndef TB_NUMBERS_H
#define TB_NUMBERS_H

#include "test/support/c_complex.h"
#include "verify/bound.h"

double complex tb_element_round(const tb_type *type, double complex value);

/* The exact terms of one element of C. */
typedef struct {
    double complex sum; /* alpha sum(a b) + beta c + bias */
    double products;    /* |alpha| sum(|a| |b|) */
    double addends;     /* |beta c| + |bias| */
} tb_terms;

/* `code` is the descriptor's a_type or b_type. */
static inline const tb_type *tb_desc_input_type(const clblas_gemm_desc *desc, clblas_type code)
{
    return tb_operand_type_of(code ? code : desc->type);
}

static inline const tb_type *tb_desc_c_type(const clblas_gemm_desc *desc)
{
    const tb_type *type = tb_operand_type_of(desc->c_type ? desc->c_type : desc->type);
    return tb_type_is_quantised(type) ? type->accumulator : type;
}

double complex tb_activate(clblas_activation activation, double complex sum);
bool tb_activation_is_exact(clblas_activation activation);

/* How far an element may lie from tb_activate(terms.sum); docs/api.md gives the formula. The error of the
 * sum is the library's own (verify/bound.h). Unlike the library's check, this one includes the last rounding,
 * measures complex errors by their modulus, and allows the smooth activations less. */
double tb_error_bound(const clblas_gemm_desc *desc, const tb_terms *terms);

/* cabs(), without its guard against overflow, which is slow. */
double tb_modulus(double complex value);

#endif
