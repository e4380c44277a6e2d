"""The offload library: the CBLAS and Fortran BLAS symbols, on host pointers."""
