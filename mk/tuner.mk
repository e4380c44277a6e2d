# The fixtures' kernels share a header with the host.
$(call kernels,tuning): tuning/fixtures/pattern.h
