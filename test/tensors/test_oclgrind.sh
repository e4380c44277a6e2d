#!/bin/bash
# The property test of im2col, col2im, permute and convolution on Oclgrind.
# shellcheck source=test/support/oclgrind.sh
. test/support/oclgrind.sh

export TEST_DRAWS=${TEST_DRAWS:-2} TEST_CALLS=${TEST_CALLS:-6} TEST_ELEMENTS=${TEST_ELEMENTS:-1500} TEST_SELF_CHECK=0
for family in rows flat taps bands gather blocks transpose copy; do
    TEST_FAMILY=$family simulate "$family" tensors/test_families -Dalways_inline=noinline
done
# Six draws are each pass in each layout.
TEST_FAMILY=conv/portable TEST_DRAWS=6 TEST_CALLS=3 TEST_ELEMENTS=200 \
    simulate conv_portable tensors/test_families -Dalways_inline=noinline
TEST_FAMILY=conv/direct simulate direct tensors/test_families
TEST_FAMILY=conv/direct_cpu TEST_FIRST=3 simulate direct_cpu tensors/test_families
TEST_FAMILY=conv/direct_weights TEST_FIRST=4 simulate direct_weights tensors/test_families
TEST_FAMILY=conv/dense_cpu TEST_ELEMENTS=300 simulate dense_cpu tensors/test_families
