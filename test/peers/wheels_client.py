"""Uses BLAS through numpy and SciPy, as any program does. Small integers make each result exact."""

import importlib

numpy = importlib.import_module("numpy")
blas = importlib.import_module("scipy.linalg.blas")

a, b = numpy.random.default_rng(0).integers(-9, 9, (2, 40, 40))
x, y, z = a.astype(float), b.astype(float), a[0] + 1j * b[0]
assert (x @ y == a @ b).all()
assert (x @ x.T == a @ a.T).all()
assert x[0] @ y[:, 0] == a[0] @ b[:, 0]
assert z @ z == blas.zdotu(z, z) == (z * z).sum()
assert (blas.dgemm(2.0, x, y) == 2 * a @ b).all()
print("right")
