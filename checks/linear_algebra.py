"""An ordinary NumPy and SciPy program. It prints a digest of every bit of its results."""

import ctypes
import hashlib

import numpy as np
import scipy.linalg as sl
from scipy.linalg import blas, cython_blas

random = np.random.default_rng(0)
results = []

# Each size is used once, so a record can be told by it.
for dtype in (np.float32, np.float64, np.complex64, np.complex128):
    a = random.standard_normal((80, 80)) + 1j * random.standard_normal((80, 80))
    a = (a if np.issubdtype(dtype, np.complexfloating) else a.real).astype(dtype)
    positive = np.einsum("ik,jk->ij", a, a.conj()) + np.eye(80, dtype=dtype)
    dot, nrm2 = blas.get_blas_funcs(("dot", "nrm2"), (a,))
    results += [
        a[:11, :30] @ a[:30, :12],
        a[:30, :13] @ a[0, :13],
        np.dot(a[0, :14], a[1, :14]),
        dot(a[0, :15], a[1, :15]),
        nrm2(a[0, :16]),
        sl.lu_factor(a[:67, :67])[0],
        sl.cholesky(positive[:68, :68]),
        sl.svd(a[:69, :69])[1],
        sl.eigh(positive[:70, :70])[0],
        sl.schur(a[:71, :71])[0],
    ]
    if dtype in (np.float64, np.complex128):
        results += [np.linalg.solve(a[:72, :72], a[:72, 0]), np.linalg.eigvals(a[:73, :73])]

# SciPy's wrapper ends in a jump, so this call seems to come from libffi.
api, capsule = ctypes.pythonapi, ctypes.py_object(cython_blas.__pyx_capi__["dasum"])
api.PyCapsule_GetName.restype, api.PyCapsule_GetPointer.restype = ctypes.c_char_p, ctypes.c_void_p
address = api.PyCapsule_GetPointer(capsule, api.PyCapsule_GetName(capsule))
dasum = ctypes.CFUNCTYPE(ctypes.c_double, *[ctypes.c_void_p] * 3)(address)
x, n, one = random.standard_normal(17), ctypes.c_int(17), ctypes.c_int(1)
results.append(dasum(ctypes.byref(n), x.ctypes.data, ctypes.byref(one)))

assert all(np.isfinite(result).all() for result in results)
print(hashlib.sha256(b"".join(np.asarray(result).tobytes() for result in results)).hexdigest())
