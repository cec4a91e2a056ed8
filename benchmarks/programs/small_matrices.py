"""Many small calls: stacked products and factorizations, a Kalman filter and rolling regressions."""

import numpy as np
from steps import rng, step

A = rng.normal(size=(50000, 4, 4))
S = A @ A.transpose(0, 2, 1) + 4 * np.eye(4)
M = rng.normal(size=(10000, 16, 16))


@step
def stacked_matmul_4() -> object:
    return [(A @ S)[0] for _ in range(10)]


@step
def stacked_matmul_16() -> object:
    return [(M @ M)[0] for _ in range(10)]


@step
def stacked_solve() -> object:
    return [np.linalg.solve(S, A[:, :, :1])[0] for _ in range(4)]


@step
def stacked_inv_det() -> object:
    return np.linalg.inv(S) * np.linalg.det(S)[:, None, None]


@step
def stacked_eigh() -> object:
    return np.linalg.eigh(S[:, :3, :3])[0]


@step
def stacked_svd() -> object:
    return np.linalg.svd(A[:, :3, :3])[1]


@step
def kalman() -> object:
    F = np.eye(6) + 0.1 * np.eye(6, k=3)
    H, Q, R = np.eye(3, 6), 0.01 * np.eye(6), np.eye(3)
    x, P = np.zeros(6), np.eye(6)
    for z in rng.normal(size=(50000, 3)):
        x, P = F @ x, F @ P @ F.T + Q
        gain = P @ H.T @ np.linalg.inv(H @ P @ H.T + R)
        x, P = x + gain @ (z - H @ x), P - gain @ H @ P
    return P


@step
def rolling_lstsq() -> object:
    X = rng.normal(size=(20250, 6))
    y = X.sum(axis=1) + rng.normal(size=20250)
    return [np.linalg.lstsq(X[i : i + 250], y[i : i + 250])[0] for i in range(20000)]
