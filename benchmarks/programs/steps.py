"""What every Python program here shares."""

import sys
import time
from collections.abc import Callable

import numpy as np

rng = np.random.default_rng(0)


def step(work: Callable[[], object]) -> None:
    """Runs `work`. A digest of its result goes to stdout, and its time to stderr."""
    start = time.perf_counter()
    result = work()
    spent = time.perf_counter() - start
    print(f"result {work.__name__} {np.abs(np.asarray(result)).sum(dtype=np.float64):.10e}")
    print(f"time {work.__name__} {spent:.4f}", file=sys.stderr)
