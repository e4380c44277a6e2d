#!/bin/bash
# Small problems on Oclgrind.
# shellcheck source=test/support/oclgrind.sh
. test/support/oclgrind.sh

export TEST_LARGEST=${TEST_LARGEST:-24} TEST_DRAWS=${TEST_DRAWS:-2}
# Nor can it run the marker that inlining leaves where a function returns a struct.
for family in cpu cpu_dot cpu_axpy; do
    TEST_FAMILY=$family simulate "$family" gemm/test_families -Dalways_inline=noinline
done
for family in skinny portable; do
    TEST_FAMILY=$family simulate "$family" gemm/test_families
done
# Quantised and mixed types.
export TEST_MIXED=1
for family in cpu cpu_dot cpu_axpy; do
    TEST_FAMILY=$family simulate "${family}_mixed" gemm/test_families -Dalways_inline=noinline
done
for family in skinny portable; do
    TEST_FAMILY=$family simulate "${family}_mixed" gemm/test_families
done
