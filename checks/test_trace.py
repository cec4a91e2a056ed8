"""Real programs and libraries under `vitrum trace`, and under `vitrum run` beside it."""

import json
import os
import re
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from conftest import REFERENCE, RELEASE, SYSTEM, on_four_ranks, run_in, scalapack_settings

HERE = Path(__file__).parent


class Traced:
    def __init__(self, output, log):
        self.output, self.log = output, log

    def records(self, event="call"):
        with self.log.open() as lines:
            return [record for record in map(json.loads, lines) if record["event"] == event]


@pytest.fixture
def start(tmp_path):
    """Runs a program, under the command if it is given options."""

    def run(options, *program, text="", **variables):
        log = tmp_path / f"{options}.jsonl"
        vitrum = [RELEASE / "vitrum", *options.split(), "--log", log, "--"] if options else []
        done = run_in(tmp_path, *vitrum, *program, text=text, **variables)
        errors = done.stderr
        assert done.returncode == 0 and not re.search("lost|cannot", errors), errors[-3000:]
        return Traced(done.stdout, log)

    yield run
    for log in tmp_path.glob("*.jsonl"):
        log.unlink()


def build(source, folder, *flags):
    subprocess.run(["cc", "-O1", "-o", folder / "program", HERE / source, *flags], check=True)
    return folder / "program"


@pytest.mark.parametrize("python", ["/usr/bin/python3", sys.executable], ids=["debian", "pip"])
def test_numpy_and_scipy(start, python):
    program = (python, HERE / "linear_algebra.py")
    expected = [("dasum", 17), ("dgesv", 72), ("zgesv", 72), ("dgeev", 73), ("zgeev", 73)]
    for t, real in zip("sdcz", (True, True, False, False), strict=True):
        names = ["dot", "dot", "syevr"] if real else ["dotu", "dotc", "heevr"]
        names += ["gemm", "gemv", "getrf", "potrf", "gesdd", "gees"]
        sizes = (14, 15, 70, 12, 13, 67, 68, 69, 71)
        expected += [(t + name, size) for name, size in zip(names, sizes, strict=True)]
        expected.append(({"c": "sc", "z": "dz"}.get(t, t) + "nrm2", 16))

    for command in ("trace", "run"):
        traced = start(f"{command} --check-nan", *program)
        calls = [call for call in traced.records() if not call.get("query")]
        calls = [call for call in calls if call["routine"][1:] != "copy"]
        sizes = [(it["routine"], it["args"]["n"], it["args"].get("m")) for it in calls]
        # NumPy may pass a vector product transposed, and tries a small one when it is imported.
        logged = [(name, 13 if m == 13 else n) for name, n, m in sizes if n > 2]
        assert Counter(logged) == Counter(expected)
        assert not traced.records("nonfinite")
        forwarded = {call["routine"] for call in calls if call["isa"] == "unknown"}
        assert forwarded == (
            {name for name, _ in expected} | {"sdot"} if command == "trace" else set()
        )
        if command == "trace":
            assert traced.output == start("", *program).output
            assert all(re.match("lib.*(blas|lapack)", call["impl"]) for call in calls)


def libraries():
    def at(*files):
        return [*files, *(f"-Wl,-rpath,{file.parent}" for file in files)]

    yield "reference", at(SYSTEM / "lapack/liblapack.so.3", SYSTEM / "blas/libblas.so.3")
    yield "openblas", at(SYSTEM / "openblas-pthread/libopenblas.so.0")
    wide = at(SYSTEM / "lapack64/liblapack64.so.3", SYSTEM / "blas64/libblas64.so.3")
    yield "reference64", ["-DINT=long", *wide]
    # oneMKL is too large to install for every check.
    if root := os.environ.get("MKLROOT"):

        def mkl(*names):
            found = [next(Path(root, "lib").glob(f"libmkl_{name}.so*")) for name in names]
            return ["-Wl,--no-as-needed", *at(*found), "-lm"]

        yield "mkl", ["-DRESULT_FIRST", *mkl("rt")]
        yield "mkl-gnu", mkl("gf_lp64", "sequential", "core")
        yield "mkl64", ["-DRESULT_FIRST", "-DINT=long", *mkl("intel_ilp64", "sequential", "core")]


@pytest.mark.parametrize("flags", [pytest.param(flags, id=name) for name, flags in libraries()])
def test_a_c_program(start, tmp_path, flags):
    program = build("standard_calls.c", tmp_path, *flags)
    alone, traced, ran = (start(command, program) for command in ("", "trace", "run"))
    assert traced.output == alone.output
    assert ran.output.splitlines()[1] == alone.output.splitlines()[1]
    for calls in (traced.records(), ran.records()):
        assert [(it["routine"], it["args"]["n"], it["args"].get("info")) for it in calls] == [
            *[("dgemm", 100, None), ("dgemm", 40, None), ("zdotc", 21, None), ("idamax", 22, None)],
            *[("dgesv", 100, 0), ("dsyev", 100, 0), ("dsyev", 100, 0), ("dpotrf", 2, 2)],
        ]
        assert all(call["caller"] == {"module": "program", "symbol": "main"} for call in calls)
    assert ran.records()[4]["isa"] != "unknown"


def test_an_fftw_program(start, tmp_path):
    program = build("fftw_calls.c", tmp_path, "-pthread", "-lfftw3", "-lfftw3f")
    traced = start("trace", program)
    assert traced.output == start("", program).output
    calls = sorted(traced.records(), key=lambda call: call["timestamp_ns"])
    plans, executions = calls[::2], calls[1::2]
    assert all("_plan_" in plan["routine"] and "flops" not in plan for plan in plans)
    assert [plan["args"] for plan in plans] == [call["args"] for call in executions]
    shapes = [" ".join(map(str, [it["routine"], *it["args"].values()])) for it in executions]
    assert list(zip(shapes, (call["flops"] for call in executions), strict=True)) == [
        ("fftw_execute c2c 64 1 forward out 64", 5 * 64 * 6),
        ("fftw_execute r2c 16 4 1 forward out 64", 2.5 * 64 * 6),
        ("fftw_execute c2c 32 5 inverse out 64", 5 * 5 * 32 * 5),
        ("fftw_execute c2c 8 3 forward out 64", 3 * 5 * 8 * 3),
        ("fftw_execute r2r 128 1 out 64", 2.5 * 128 * 7),
        ("fftwf_execute_dft_c2r c2r 8 4 2 1 inverse in 64", 2.5 * 64 * 6),
        ("dfftw_execute c2c 16 1 forward out 64", 5 * 16 * 4),
    ]


def test_scalapack_on_four_ranks(start, tmp_path):
    settings = scalapack_settings("LU.dat")
    (tmp_path / "LU.dat").write_text(settings)
    spy = tmp_path / "spy"
    spy.mkdir()
    spy = build("lu_spy.c", spy, "-shared", "-fPIC", "-ldl")
    program = on_four_ranks(f"{SYSTEM}/scalapack/openmpi-tests/xdlu", tmp_path)

    def run(options):
        traced = start(options, *program, LD_PRELOAD=str(spy))
        assert "240 tests completed and passed" in traced.output
        return traced, [(tmp_path / f"factors{rank}").read_text() for rank in range(4)]

    (_, alone), (traced, factors) = run(""), run("trace --check-nan")
    assert factors == alone and not traced.records("nonfinite")
    calls = [call for call in traced.records() if call["routine"] == "pdgetrf"]
    for rank in range(4):
        logged = [
            " ".join(map(str, [it["args"]["m"], it["args"]["n"], *it["grid"].values()]))
            for it in calls
            if it["rank"] == rank
        ]
        assert logged == [line.split(":")[0] for line in alone[rank].splitlines()] != []

    (tmp_path / "LU.dat").write_text(re.sub(r"(?m)^3(?=\s+[Nn]umber of N)", "1", settings))
    ran = start("run --nested", *program)
    assert (
        "tests completed and passed" in ran.output and " 0 tests completed and failed" in ran.output
    )

    products = [call for call in ran.records() if call["routine"] == "dgemm" and "depth" in call]
    assert {call["rank"] for call in products} == {0, 1, 2, 3}
    assert all(call["isa"] != "unknown" for call in products)

    verbose = {"VITRUM_VERBOSE": "1", "VITRUM_VERBOSE_FORMAT": "mkl"}
    start("trace", *program, VITRUM_VERBOSE_OUTPUT=str(tmp_path / "mkl.log"), **verbose)
    command = [RELEASE / "vitrum", "report", "--format=json", tmp_path / "mkl.log"]
    report = json.loads(subprocess.check_output(command))
    assert set(report["by_rank"]) == set("0123") and report["by_routine"]["PDGETRF"]["flops"] > 0


# Mixed precision, packed storage, eigenvalues and least squares. The main testers for linear
# equations take minutes.
TESTERS = "lintstds dstest, lintstrfz ztest_rfp, eigtstd nep, eigtsts ssb, eigtstz glm"
TESTERS += ", eigtstc csd, eigtstd lse"


@pytest.mark.parametrize("tester", TESTERS.split(", "))
def test_netlibs_lapack_testers(tester):
    program, settings = tester.split()
    with (SYSTEM / f"lapack/{settings}.in").open() as text:
        command = [RELEASE / "vitrum", "trace", "--", SYSTEM / f"lapack/x{program}"]
        done = subprocess.run(
            command,
            stdin=text,
            env=os.environ | REFERENCE,
            capture_output=True,
            text=True,
            check=True,
        )
    assert "End of tests" in done.stdout and not re.search("failed|recorded", done.stdout), (
        done.stdout
    )
    assert not re.search("lost|cannot|saw no call", done.stderr), done.stderr


def described(call):
    return [call.get(key) for key in ("routine", "args", "flops", "bytes")]


@pytest.mark.parametrize("letter", "sz")
def test_the_tap_and_the_library_describe_calls_alike(start, tmp_path, letter):
    """The testers also pass bad arguments, which the search for NaN has to survive."""
    testers = [(f"blas/xblat1{letter}", ""), (f"blas/x{letter}cblat1", "")]
    for level in "23":
        for program, settings in (
            (f"xblat{level}{letter}", f"{letter}blat{level}.in"),
            (f"x{letter}cblat{level}", f"{letter}in{level}"),
        ):
            text = (SYSTEM / "blas" / settings).read_text()
            text = re.sub(r"(?m)^.*NUMBER OF VALUES OF N *\n.*$", "2\n2 5", text)
            text = re.sub(r"(?m)^.*NUMBER OF VALUES OF (K|ALPHA).*$", "2", text)
            text = re.sub(r"(?m)^.*NUMBER OF VALUES OF (INCX|BETA).*$", "1", text)
            testers.append((f"blas/{program}", text))
    text = (SYSTEM / f"lapack/{letter}test.in").read_text().splitlines()
    text[1:8] = ["2", "3 5", "2", "3 5", "1", "2", "1"]
    text[16:] = [f"{letter.upper()}{path} 1\n1" for path in ("GE", "PO", "QR", "LS")]
    testers.append((f"lapack/xlintst{letter}", "\n".join(text) + "\n"))

    routines = set()
    for program, text in testers:
        own = Traced("", tmp_path / "own.jsonl")
        own.log.write_text("")
        verbose = {
            "VITRUM_VERBOSE": "1",
            "VITRUM_VERBOSE_FORMAT": "json",
            "VITRUM_VERBOSE_OUTPUT": str(own.log),
        }
        ran = start("run --nested --check-nan", SYSTEM / program, text=text, **verbose, **REFERENCE)
        tapped, printed = (
            [described(it) for it in log.records() if it["isa"] != "unknown"] for log in (ran, own)
        )
        printed = [it for it in printed if not it[0].endswith("cabs1")]
        assert len(tapped) == len(printed) > 0
        assert not [pair for pair in zip(tapped, printed, strict=True) if pair[0] != pair[1]][:3]
        routines |= {it[0] for it in tapped}
    assert len(routines) >= 40


LOOK_UP = """
import ctypes, sys
maps = [line.split() for line in open("/proc/self/maps") if "libvitrum_tap" in line]
tap = range(int(maps[0][0].split("-")[0], 16), int(maps[-1][0].split("-")[1], 16))
library = ctypes.CDLL(sys.argv[1])
for name in sys.stdin.read().split():
    if ctypes.cast(library[name], ctypes.c_void_p).value not in tap:
        print(name)
"""


def test_every_routine_that_vitrum_has_is_tapped(start):
    library = RELEASE / "libvitrum.so"
    listing = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    helpers = re.compile(
        "vitrum_.*|.*xerbla.*|.*cabs1.*|.*sub_|lsame_|RowMajorStrg|CBLAS_CallFromC|.*_nancheck"
    )
    names = [line.split()[-1] for line in listing.splitlines()]
    routines = [it for it in names if not helpers.fullmatch(it)]
    missed = start("trace", sys.executable, "-c", LOOK_UP, library, text=" ".join(routines))
    assert len(routines) > 1000 and missed.output == ""


# On a busy machine a second thread does not get to take part in each product.
LIMITED = """
import numpy, os, threadpoolctl
a, b = numpy.ones((2, 600, 600))
def multiply():
    for _ in range(20):
        a @ b
multiply()
with threadpoolctl.threadpool_limits(3 - int(os.environ["OPENBLAS_NUM_THREADS"])):
    multiply()
multiply()
"""


@pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="it takes two cores")
@pytest.mark.parametrize(("limit", "expected"), [("1", [1, 2, 1]), ("2", [2, 1, 2])])
def test_the_programs_thread_limits_hold_without_the_wheel(start, limit, expected):
    ran = start("run", sys.executable, "-c", LIMITED, OPENBLAS_NUM_THREADS=limit)
    products = [it for it in ran.records() if it["routine"] == "dgemm"]
    assert [max(it["threads"] for it in products[at : at + 20]) for at in (0, 20, 40)] == expected
    assert all(it["isa"] != "unknown" for it in products)
