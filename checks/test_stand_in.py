"""libvitrum.so, preloaded into C programs that were built for other libraries."""

import json
import os
import re
import subprocess
from pathlib import Path

import pytest
from conftest import RELEASE, SYSTEM

LIBRARIES = {
    "reference": [SYSTEM / "lapack/liblapack.so.3", SYSTEM / "blas/libblas.so.3"],
    "openblas": [SYSTEM / "openblas-pthread/libopenblas.so.0"],
    "wide": [SYSTEM / "lapack64/liblapack64.so.3", SYSTEM / "blas64/libblas64.so.3"],
}
ON_VITRUM = {"LD_PRELOAD": str(RELEASE / "libvitrum.so")}
two_cores = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it takes two cores")


@pytest.fixture
def program(tmp_path):
    def build(library="reference", *flags):
        files = [*LIBRARIES[library], *(f"-Wl,-rpath,{it.parent}" for it in LIBRARIES[library])]
        source, path = Path(__file__).with_name("stand_in.c"), tmp_path / "program"
        subprocess.run(["cc", "-pthread", "-o", path, source, *flags, *files], check=True)
        return path

    return build


def output(*command, **variables):
    env = {key: it for key, it in os.environ.items() if not key.endswith("_NUM_THREADS")}
    done = subprocess.run(
        command, env=env | variables, capture_output=True, text=True, timeout=120, check=False
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_what_openblas_accepts_computes(program):
    command = (program("openblas"), "lenient")
    assert (
        output(*command, **ON_VITRUM)
        == output(*command)
        == output(RELEASE / "vitrum", "run", *command)
    )


def test_a_workspace_is_at_least_the_references(program):
    command = (program(), "workspaces")
    ours, theirs = (map(float, output(*command, **it).split()) for it in (ON_VITRUM, {}))
    assert all(mine >= least > 0 for mine, least in zip(ours, theirs, strict=True))


@pytest.mark.parametrize("build", [["reference"], ["wide", "-DINT=long"]], ids=["32", "64"])
def test_the_plain_names_take_the_integers_of_the_replaced_library(program, build):
    command = (program(*build), "pivots")
    logged = output(*command, VITRUM_VERBOSE="1", **ON_VITRUM)
    assert "] dgetrf(" in logged and logged.endswith(output(*command))
    assert output(RELEASE / "vitrum", "run", *command, **ON_VITRUM) == output(*command)


@pytest.mark.parametrize("library", ["OPENBLAS", "MKL", "BLIS"])
def test_another_librarys_limit_counts(library):
    def threads(**more):
        variables = {f"{library}_NUM_THREADS": "3", "OMP_NUM_THREADS": "5", **more}
        info = json.loads(output(RELEASE / "vitrum", "info", "--json", **variables))
        return info["settings"]["num_threads"]["value"]

    assert (threads(), threads(VITRUM_NUM_THREADS="7")) == ("3", "7")


def test_a_line_keeps_its_place_among_the_programs(program):
    printed = output(program(), "order", MKL_VERBOSE="1", **ON_VITRUM)
    assert re.findall("before|DDOT|after", printed) == ["before", "DDOT", "after"]


@pytest.mark.parametrize("case", ["cancel", "last_thread"])
def test_threads_may_be_cancelled_or_end_in_any_way(program, case):
    command = (program(), case)
    logged = {"VITRUM_VERBOSE": "1", "VITRUM_VERBOSE_OUTPUT": os.devnull}
    for variables in (ON_VITRUM, ON_VITRUM | logged):
        assert output(*command, VITRUM_NUM_THREADS="2", **variables) == "done\n"


@two_cores
@pytest.mark.parametrize("case", ["processors", "after_a_rest"])
def test_workers_are_not_pinned_to_the_callers_core(program, case):
    command = (program("reference", "-fopenmp", "-Wl,--no-as-needed"), case)
    assert output(*command, OMP_PROC_BIND="true") == "1\n"
    assert int(output(*command, OMP_PROC_BIND="true", **ON_VITRUM)) >= 2
    first = str(min(os.sched_getaffinity(0)))
    confined = {"OMP_PROC_BIND": "true", "VITRUM_NUM_THREADS": "2", **ON_VITRUM}
    assert output("taskset", "-c", first, *command, **confined) == "1\n"
