# mypy: disable-error-code="import-untyped"
"""Times most of BLAS and the factorizations in four types through SciPy, on one thread.

pip's OpenBLAS and a preloaded library take turns. The sizes are large enough that SciPy's own cost
is small. This checks no results: checks/test_netlib.py does, for the same routines.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from statistics import geometric_mean
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import get_blas_funcs, get_lapack_funcs

Call = tuple[str, Callable[..., object], tuple[object, ...]]


def calls(kind: np.dtype[Any], n: int) -> Iterator[Call]:
    draw = np.random.default_rng(0)

    def random(*shape: int) -> NDArray[Any]:
        parts = draw.random((2, *shape)) - 0.5
        return np.asfortranarray(parts[0] + 1j * parts[1] if kind.kind == "c" else parts[0], kind)

    a, b, x, long, other = random(n, n), random(n, n), random(n), random(40 * n), random(40 * n)
    spd = np.asfortranarray(a @ a.conj().T / n + np.eye(n, dtype=kind))
    band, packed = random(17, n), spd.T[np.tril_indices(n)]
    band[16] += 9
    qr, tau, *_ = get_lapack_funcs("geqrf", (a,))(a)
    lu, pivots, _ = get_lapack_funcs("getrf", (a,))(a)
    sy, he, un, dot = ("sy", "s", "or", "dot") if kind.kind == "f" else ("he", "h", "un", "dotc")
    blas: dict[str, tuple[object, ...]] = {
        "scal": (-1, long), "nrm2": (long,), dot: (long, other), "axpy": (long, other),
        "swap": (long, other), "gemv": (1, a, x), "gbmv": (n, n, 8, 8, 1, band, x),
        sy + "mv": (1, spd, x), he + "bmv": (16, 1, band, x), he + "pmv": (n, 1, packed, x),
        "trmv": (spd, x), "trsv": (spd, x), "tbsv": (16, band, x), "tpsv": (n, packed, x),
        "gemm": (1, a, b), sy + "mm": (1, spd, b), sy + "rk": (1, a), sy + "r2k": (1, a, b),
        "trmm": (1, spd, b), "trsm": (1, spd, b),
    }  # fmt: skip
    lapack: dict[str, tuple[object, ...]] = {
        "getrf": (a,), "getrs": (lu, pivots, x), "potrf": (spd,), "potrs": (spd, x),
        "geqrf": (a, 64 * n), un + "gqr": (qr, tau, 64 * n),
        un + "mqr": ("L", "N", qr, tau, b, 64 * n + 4160),
    }  # fmt: skip
    for table, find in (blas, get_blas_funcs), (lapack, get_lapack_funcs):
        for name, args in table.items():
            routine = find(name, (a,))
            yield f"{routine.typecode}{name} {n}", routine, args


def best(routine: Callable[..., object], args: tuple[object, ...]) -> float:
    times: list[float] = []
    end = time.perf_counter() + 0.03
    while len(times) < 3 or time.perf_counter() < end:
        began = time.perf_counter()
        routine(*args)
        times.append(time.perf_counter() - began)
    return min(times)


def sweep() -> dict[str, float]:
    every = (call for kind in "fdFD" for n in (90, 500) for call in calls(np.dtype(kind), n))
    return {name: best(routine, args) for name, routine, args in every}


def compare(library: str) -> None:
    env = {name: value for name, value in os.environ.items() if not name.startswith("OPENBLAS_")}

    def preloading(path: str) -> dict[str, float]:
        given = env | {"OMP_NUM_THREADS": "1", "LD_PRELOAD": path}
        return dict(json.loads(subprocess.check_output([sys.executable, __file__], env=given)))

    own, ours = zip(*[(preloading(""), preloading(library)) for _ in range(3)], strict=True)
    ratios = {call: min(it[call] for it in own) / min(it[call] for it in ours) for call in own[0]}
    lowest = sorted(ratios, key=ratios.__getitem__)[:8]
    print(f"{len(ratios)} calls: {geometric_mean(ratios.values()):.2f}x of OpenBLAS")
    print("lowest:", ", ".join(f"{call} {ratios[call]:.2f}" for call in lowest))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("library", nargs="?", help="without it, print this process's own times")
    if library := parser.parse_args().library:
        compare(os.path.abspath(library))
    else:
        print(json.dumps(sweep()))
