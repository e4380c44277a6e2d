#!/usr/bin/env python3
"""Multiplies numpy arrays, and then PyOpenCL arrays. Install the package first: pip install ".[pyopencl]" """

import numpy as np
import pyopencl.array as cla
import tuneblas

random = np.random.default_rng(0)
a = random.standard_normal((300, 200), dtype=np.float32)
b = random.standard_normal((200, 100), dtype=np.float32)

# numpy arrays are copied to the default device, and the result is copied back.
np.testing.assert_allclose(tuneblas.matmul(a, b), a @ b, atol=1e-3)

# PyOpenCL arrays stay where they are, even as views. The call returns at once, and get() waits for the result.
queue = tuneblas.get_queue()
c = tuneblas.matmul(cla.to_device(queue, a)[:100], cla.to_device(queue, b))
np.testing.assert_allclose(c.get(), a[:100] @ b, atol=1e-3)

print(f"{a.shape} @ {b.shape} on {tuneblas.get_device().name}: the result is correct")
