"""Programs with planted mistakes get their findings, and their look-alikes get none.

Each case is a program, the words of its advice, and the programs that must stay silent. The first of
those follows the advice.
"""

import json
import os
import re
import subprocess
import sys

import pytest
from conftest import RELEASE

START = """\
import numpy as np, scipy.linalg as sl
rng = np.random.default_rng(0)
a, b, tall = rng.normal(size=(500, 500)), rng.normal(size=(12, 500)), rng.normal(size=(2000, 60))
s, eye, small = a @ a.T + np.eye(500), np.eye(500), rng.normal(size=(60000, 4, 4))
"""
FIRST_LINE = START.count("\n") + 1
CASES = {
    "stacked products": (
        "stackable_loop",
        "for i in range(60000):\n    c = small[i] @ small[-i]",
        "`a @ b` multiplies each pair",
        [
            "c = small @ small[::-1]",
            "for k in range(60):\n    c = small[k::60] @ small[k::60]; np.sin(small[:3000])",
            "x = np.eye(4)\nfor f in small / 4:\n    x = f @ x + np.eye(4)",
        ],
    ),
    "stacked inverses": (
        "stackable_loop",
        "c = [np.linalg.inv(it) for it in small]",
        "`np.linalg.inv` takes stacks",
        ["c = np.linalg.inv(small)", "c = [np.linalg.inv(small[k::40]) for k in range(40)]"],
    ),
    "inverse": (
        "inverse_then_product",
        "for i in range(12):\n    x = np.linalg.inv(a + i * eye) @ b[i]",
        "`np.linalg.solve(a, b)`",
        [
            "for i in range(12):\n    x = np.linalg.solve(a + i * eye, b[i])",
            "for i in range(12):\n    x = np.linalg.inv(a + i * eye).trace() * (a @ b[i])",
            "wide = np.ones((500, 2000))\nfor i in range(6):\n    x = np.linalg.inv(a + i * eye) @ wide",
            "for i in range(6):\n    c = sl.inv(a + i * eye)\n    x = [c @ it for it in b]",
        ],
    ),
    "SciPy's inverse": (
        "inverse_then_product",
        "for i in range(12):\n    c = sl.inv(a + i * eye)\n    x = b @ c",
        f"went into a product at program.py:{FIRST_LINE + 2}",
        ["for i in range(12):\n    x = np.linalg.solve((a + i * eye).T, b.T).T"],
    ),
    "repeats": (
        "repeated_factorization",
        "x = [np.linalg.solve(a, it) for it in [*b, *b]]",
        "`scipy.linalg.lu_factor`",
        [
            "lu = sl.lu_factor(a)\nx = [sl.lu_solve(lu, it) for it in [*b, *b]]",
            "x = [sl.eigh(s, subset_by_value=(i, i + 9)) for i in range(8)]",
            "for it in [*b, *b]:\n    a[17, 301] += 1\n    x = np.linalg.solve(a, it)",
        ],
    ),
    "symmetric solve": (
        "symmetric_matrix",
        "for i in range(24):\n    s[0, 0] += 1; x = np.linalg.solve(s, b[0])",
        "cho_factor",
        [
            "for i in range(24):\n    s[0, 0] += 1; x = sl.cho_solve(sl.cho_factor(s), b[0])",
            "s[17, 301] += 1\nfor i in range(24):\n    x = np.linalg.solve(s + i * eye, b[0])",
            "for i in range(24):\n    x = np.linalg.solve(a + a.T + i * eye / 99, b[0])",
        ],
    ),
    "symmetric eigenvalues": (
        "symmetric_matrix",
        "w, v = np.linalg.eig(s)",
        "`np.linalg.eigh`",
        ["w, v = np.linalg.eigh(s)", "w, v = np.linalg.eig(a)"],
    ),
    "prime length": (
        "fft_length",
        "c = [np.fft.rfft(np.ones(100003)) for _ in range(40)]",
        "a length of 100352",
        ["c = [np.fft.rfft(np.ones(100003), 100352) for _ in range(40)]"],
    ),
    "full SVD": (
        "full_svd",
        "u, w, vt = np.linalg.svd(tall)",
        "`full_matrices=False`",
        [
            "u, w, vt = np.linalg.svd(tall, full_matrices=False)",
            "n = sl.null_space(tall.T)\nu, w, vt = np.linalg.svd(a)",
        ],
    ),
}
# The other kinds depend on how busy the machine is.
KINDS = {kind for kind, *_ in CASES.values()} | {"tiny_calls", "too_many_threads"}


def findings(folder, program, threads="1"):
    (folder / "program.py").write_text(START + program + "\n")
    command = [RELEASE / "vitrum", "trace", "-o", "report.json", sys.executable, "program.py"]
    variables = os.environ | {"OPENBLAS_NUM_THREADS": threads}
    subprocess.run(command, cwd=folder, env=variables, capture_output=True, check=True)
    found = json.loads((folder / "report.json").read_text())["findings"]
    return [it for it in found if it["kind"] in KINDS]


@pytest.mark.parametrize("case", CASES)
def test_a_planted_mistake_is_found_on_its_line(tmp_path, case):
    kind, program, advice, innocent = CASES[case]
    [found] = findings(tmp_path, program)
    lines = enumerate(program.splitlines(), start=FIRST_LINE)
    line = next(at for at, text in lines if re.search(r"@|linalg|sl\.|fft", text))
    assert (found["kind"], found["line"]) == (kind, f"{tmp_path}/program.py:{line}")
    assert advice in found["message"] and found["total_ms"] > 0
    for other in innocent:
        assert findings(tmp_path, other) == [], other


CROWD = """\
import concurrent.futures, os
count = 2 * len(os.sched_getaffinity(0))
with concurrent.futures.ThreadPoolExecutor(count) as pool:
    list(pool.map(lambda _: [a @ s for _ in range(10)], range(count)))"""


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="OpenBLAS keeps to the cores")
def test_threads_that_each_start_more_are_found(tmp_path):
    [found] = findings(tmp_path, CROWD, threads="2")
    assert found["kind"] == "too_many_threads" and "threadpool_limits(1)" in found["message"]
    assert found["line"].endswith(f"program.py:{FIRST_LINE + 3}")
    assert findings(tmp_path, CROWD, threads="1") == []
    assert findings(tmp_path, "c = [a @ s for _ in range(20)]", threads="2") == []
