"""The Python package, and the generator of its parts that follow tuneblas.h and the table of routines."""
