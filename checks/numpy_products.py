"""An ordinary NumPy and SciPy program. It checks its products, and prints the GEMM calls it made."""

import json

import numpy as np
from scipy.linalg import blas

random = np.random.default_rng(0)
calls = []

for dtype, routine in ((np.float32, "sgemm"), (np.float64, "dgemm")):
    for m, n, k in ((2, 3, 4), (17, 33, 65), (300, 200, 150), (1000, 5, 400), (8, 8, 5000)):
        for a_order, b_order in ("CC", "CF", "FC", "FF"):
            # Integer products are exact, and NumPy computes them without BLAS.
            a, b = random.integers(-9, 10, (m, k)), random.integers(-9, 10, (k, n))
            x, y = a.astype(dtype, order=a_order), b.astype(dtype, order=b_order)
            exact = a @ b
            with np.errstate(all="raise"):
                assert np.array_equal(x @ y, exact)
                assert np.array_equal(np.dot(x, y), exact)
                assert np.array_equal(getattr(blas, routine)(2.0, x, y), 2 * exact)
            calls += [[routine, m, n, k]] * 3

stack = random.standard_normal((6, 20, 30))
weights = random.standard_normal((30, 10))
assert np.allclose(stack @ weights, np.einsum("bik,kj->bij", stack, weights))
calls += [["dgemm", 20, 10, 30]] * 6

# NumPy turns a floating-point flag into an error here, so none may come from an unused lane.
with np.errstate(all="raise"):
    assert np.isposinf(np.ones((3, 5)) @ np.full((5, 7), np.inf)).all()
calls.append(["dgemm", 3, 7, 5])

# The products inside a factorization are not calls of the program's.
matrix, sides = random.standard_normal((120, 120)), random.standard_normal((120, 3))
assert np.allclose(np.einsum("ik,kj->ij", matrix, np.linalg.solve(matrix, sides)), sides)

print(json.dumps(calls))
