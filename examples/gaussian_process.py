"""Fits a Gaussian process to noisy samples. It is plain NumPy, and knows nothing of vitrum."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]


def kernel(x: Array, y: Array, length: float) -> Array:
    distances = (x * x).sum(1)[:, None] + (y * y).sum(1) - 2 * x @ y.T
    return np.asarray(np.exp(-distances / (2 * length**2)))


def main() -> None:
    random = np.random.default_rng(0)
    points = random.uniform(-1, 1, (2500, 8))
    truth = np.sin(points @ random.normal(size=8))
    known, unknown = points[:2000], points[2000:]
    observed = truth[:2000] + random.normal(scale=0.1, size=2000)
    for length in (0.5, 1.0, 2.0):
        covariance = kernel(known, known, length) + 0.01 * np.eye(len(known))
        weights = np.linalg.solve(covariance, observed)
        log_determinant = 2 * np.log(np.linalg.cholesky(covariance).diagonal()).sum()
        evidence = -(observed @ weights + log_determinant) / 2
        error = np.std(kernel(unknown, known, length) @ weights - truth[2000:])
        print(f"length {length}: evidence {evidence:7.1f}, error {error:.3f}")


if __name__ == "__main__":
    main()
