"""Unmodified NumPy and SciPy, from Debian and from pip, under `vitrum run`."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import RELEASE

HERE = Path(__file__).parent
VITRUM = RELEASE / "vitrum"
PYTHONS = {"debian": "/usr/bin/python3", "pip": sys.executable}


def output(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True)


@pytest.mark.parametrize("source", PYTHONS)
def test_numpy_is_from_where_it_should_be(source):
    path = output(PYTHONS[source], "-c", "import numpy; print(numpy.__file__)").stdout
    assert path.startswith("/usr/lib/python3/dist-packages") == (source == "debian")


@pytest.mark.parametrize("source", PYTHONS)
def test_each_product_is_right_and_logged_once(source, tmp_path):
    log = tmp_path / "log.jsonl"
    run = output(VITRUM, "run", "--log", log, "--", PYTHONS[source], HERE / "numpy_products.py")
    records = [json.loads(line) for line in log.read_text().splitlines()]
    calls = [record for record in records if record["event"] == "call"]
    assert f"{len(calls)} calls in " in run.stderr
    solves = [call["args"]["n"] for call in calls if call["routine"] == "dgesv"]
    assert solves == [120]
    calls = [call for call in calls if call["routine"].endswith("gemm")]

    logged = [[call["routine"], *(call["args"][size] for size in "mnk")] for call in calls]
    assert logged == json.loads(run.stdout)

    # Code is generated for AVX2 and above.
    generated = "avx2" in json.loads(output(VITRUM, "info", "--json").stdout)["isas"]
    kinds = {call["impl"].split(":")[0] for call in calls}
    assert kinds == {"jit" if generated else "precompiled"}
