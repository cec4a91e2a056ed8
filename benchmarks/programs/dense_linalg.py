# mypy: disable-error-code="import-untyped,import-not-found"
"""The everyday calls of numpy.linalg and scipy.linalg, at about n = 1000."""

import numpy as np
import scipy.linalg as sl
from steps import rng, step

A = rng.normal(size=(1000, 1000))
S = A @ A.T + 1000 * np.eye(1000)
T = rng.normal(size=(4000, 500))
b = rng.normal(size=4000)


@step
def matmul() -> object:
    return [(A @ S)[0] for _ in range(8)]


@step
def solve() -> object:
    return [np.linalg.solve(S, b[:1000]) for _ in range(8)]


@step
def np_inv() -> object:
    return [np.linalg.inv(S)[0] for _ in range(3)]


@step
def scipy_inv() -> object:
    return [sl.inv(A)[0] for _ in range(3)]


@step
def scipy_solve() -> object:
    return [sl.solve(S, b[:1000]) for _ in range(4)]


@step
def cholesky() -> object:
    return [np.linalg.cholesky(S)[-1] for _ in range(8)]


@step
def qr() -> object:
    return [np.linalg.qr(T)[0][0] for _ in range(2)]


@step
def lstsq() -> object:
    return [np.linalg.lstsq(T, b)[0] for _ in range(2)]


@step
def np_eigh() -> object:
    return [np.linalg.eigh(S)[0] for _ in range(2)]


@step
def scipy_eigh() -> object:
    return [sl.eigh(S)[0] for _ in range(2)]


@step
def svd() -> object:
    return np.linalg.svd(A)[1]


@step
def pinv() -> object:
    return np.linalg.pinv(T)


@step
def eig() -> object:
    return np.linalg.eig(A[:600, :600])[0]


@step
def expm() -> object:
    return sl.expm(A / 30)
