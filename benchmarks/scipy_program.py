"""Times a SciPy program on its own OpenBLAS and under `vitrum run`, in processes that take turns."""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median

import numpy as np
from numpy.typing import NDArray
from scipy import linalg  # type: ignore[import-untyped]

Array = NDArray[np.float64]
# Observations, variables, and how many such problems there are.
SIZES = [(40, 6, 1500), (200, 30, 300), (1000, 120, 20), (3000, 400, 2), (4000, 1000, 1)]


def least_squares(x: Array, y: Array) -> Array:
    solution: Array = linalg.lstsq(x, y)[0]
    return solution


def ridge_by_cholesky(x: Array, y: Array) -> Array:
    factor = linalg.cho_factor(x.T @ x + np.eye(x.shape[1]))
    solution: Array = linalg.cho_solve(factor, x.T @ y)
    return solution


def principal_components(x: Array, _: Array) -> Array:
    centred = x - x.mean(axis=0)
    axes = linalg.eigh(centred.T @ centred)[1]
    variances: Array = (centred @ axes).var(axis=0)
    return variances


PARTS: list[Callable[[Array, Array], Array]] = [
    least_squares,
    ridge_by_cholesky,
    principal_components,
]


def program() -> None:
    """Prints each part's seconds, and a sum of its results."""
    draw = np.random.default_rng(1)
    problems = [(draw.random((m, n)), draw.random((m, 3)), count) for m, n, count in SIZES]
    outcome = {}
    for part in PARTS:
        began = time.perf_counter()
        total = sum(abs(part(x, y)).sum() for x, y, count in problems for _ in range(count))
        outcome[part.__name__] = [time.perf_counter() - began, float(total)]
    print(json.dumps(outcome))


def compare(vitrum: str, threads: int, rounds: int) -> None:
    env = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}
    env["OMP_NUM_THREADS"] = str(threads)

    def run(prefix: list[str]) -> dict[str, list[float]]:
        began = time.perf_counter()
        command = [*prefix, sys.executable, __file__]
        printed = subprocess.run(command, env=env, check=True, capture_output=True).stdout
        parts: dict[str, list[float]] = json.loads(printed)
        together = [sum(column) for column in zip(*parts.values(), strict=True)]
        whole = [time.perf_counter() - began, together[1]]
        return parts | {"all three": together, "the whole command": whole}

    pairs = [(run([]), run([vitrum, "run", "--"])) for _ in range(rounds)]
    for name in pairs[0][0]:
        if not all(np.isclose(own[name][1], ours[name][1], rtol=1e-9) for own, ours in pairs):
            sys.exit(f"{name}: the results differ")
        ratios = [own[name][0] / ours[name][0] for own, ours in pairs]
        seconds = median(own[name][0] for own, _ in pairs)
        spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
        print(f"{name:22} OpenBLAS {seconds:.2f} s, over vitrum's {median(ratios):.2f} ({spread})")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vitrum", nargs="?", help="the command; without it, just run the program")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=7)
    args = parser.parse_args()
    if args.vitrum:
        compare(args.vitrum, args.threads, args.rounds)
    else:
        program()
