"""Whole languages and libraries under the command. They are too large for `.ci/run`; see `.ci/ecosystem`."""

import json
import os
import re
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from conftest import RELEASE, on_four_ranks

HERE = Path(__file__).parent
ROOT = Path(os.environ["ECOSYSTEM"])
PYTHON = ROOT / "venv/bin/python"
# It asks for exact zeros after a round trip, which come of pocketfft's own order of operations.
TIED_TO_POCKETFFT = "TestSTFT::test_roundtrip_scaling"


def start(*command, **variables):
    environment = os.environ | variables
    done = subprocess.run(
        command, env=environment, capture_output=True, text=True, timeout=3000, check=False
    )
    assert done.returncode == 0, done.stdout[-3000:] + done.stderr[-3000:]
    return done


@pytest.fixture
def under(tmp_path):
    """Gives a program's output, what the command told, and for each routine the calls by who did them."""

    def run(mode, *command, **variables):
        report = tmp_path / "report.json"
        done = start(RELEASE / "vitrum", mode, "-o", report, "--", *command, **variables)
        calls = {}
        for row in json.loads(report.read_text())["by_shape"]:
            is_ours = re.match("jit|precompiled|scalar|mixed_radix|vitrum", row["impl"] or "")
            calls.setdefault(row["routine"], Counter())["vitrum" if is_ours else "own"] += row[
                "calls"
            ]
        return done.stdout, " ".join(done.stderr.split()), calls

    return run


def results(text):
    return [float(it) for it in re.findall(r"(?m)^result (\S+)", text)]


def served(calls, *routines):
    return all(calls[name]["vitrum"] > 4 * calls[name]["own"] for name in routines)


@pytest.fixture
def mkl_program(tmp_path):
    library = next((ROOT / "venv/lib").glob("libmkl_rt.so*"))
    flags = [f"-I{ROOT}/venv/include", library, f"-Wl,-rpath,{library.parent}"]
    start(
        "cc", "-Wno-deprecated-declarations", "-o", tmp_path / "mkl", HERE / "mkl_calls.c", *flags
    )
    return tmp_path / "mkl"


def test_trace_has_each_call_that_onemkl_prints(mkl_program, tmp_path):
    printed = start(mkl_program, "9", MKL_VERBOSE="1").stdout
    # Inside its own call, LAPACKE asks for the size of a workspace, and transposes with lower-case options.
    lines = [
        it
        for it in printed.splitlines()
        if re.match(r"MKL_VERBOSE \w+\(", it) and not re.search(r",-1,|\(., t", it)
    ]
    wanted = [re.match(r"\w+ (\w+)", it)[1].lower().removesuffix("_64") for it in lines]
    traced = start(RELEASE / "vitrum", "trace", "--log", tmp_path / "log", mkl_program, "9").stdout
    assert results(traced) == results(printed)
    records = map(json.loads, (tmp_path / "log").read_text().splitlines())
    found = [re.sub("dfti.*", "fft", it["routine"]) for it in records if it["event"] == "call"]
    assert found == wanted and len(wanted) == 30


def test_trace_has_each_scalapack_call_that_onemkl_prints(tmp_path):
    folder, program = ROOT / "venv/lib", tmp_path / "scalapack"
    names = ["scalapack_lp64", "intel_lp64", "sequential", "core", "blacs_openmpi_lp64"]
    libraries = [next(folder.glob(f"libmkl_{name}.so*")) for name in names]
    flags = [f"-I{ROOT}/venv/include", f"-Wl,--no-as-needed,-rpath,{folder}", *libraries]
    start("cc", "-o", program, HERE / "mkl_scalapack.c", *flags, "-l:libmpi.so.40", "-lm")
    command = on_four_ranks(program, tmp_path)
    printed = start(*command, MKL_VERBOSE="1").stdout
    traced = start(RELEASE / "vitrum", "trace", "--log", tmp_path / "log", "--", *command).stdout
    assert results(traced) == results(printed) != []
    records = map(json.loads, (tmp_path / "log").read_text().splitlines())
    found = sorted((it["routine"], it["rank"]) for it in records if it["event"] == "call")
    assert found == [(it, rank) for it in ("pdpotrf", "pdsyevd", "pdtrtri") for rank in range(4)]
    # oneMKL 2026 leaves the routine's name out of these lines, so they can only be counted.
    assert len(re.findall(r"MKL_VERBOSE .* CNR:", printed)) == len(found)


def test_lapacke_and_dfti_move_to_vitrum(mkl_program, under):
    printed, _, calls = under("run", mkl_program, "600")
    assert results(printed) == pytest.approx(results(start(mkl_program, "600").stdout), abs=1e-8)
    assert served(calls, "dpotrf", "dsyev", "dgesvd", "dfticomputeforward")
    assert calls["dgesv"] == {"vitrum": 1, "own": 1} and calls["dgehrd"] == {"own": 1}


def test_only_an_inverse_that_is_not_defined_stays_on_onemkl(mkl_program, tmp_path):
    printed = start(RELEASE / "vitrum", "run", "--log", tmp_path / "log", mkl_program, "600").stdout
    several, symmetric = map(int, re.search(r"inverses (\d+) (\d+)", printed).groups())
    records = map(json.loads, (tmp_path / "log").read_text().splitlines())
    done = Counter(it["impl"] for it in records if it.get("routine") == "dfticomputebackward")
    assert done.total() - done["mixed_radix"] == several - symmetric
    assert done["mixed_radix"] > symmetric > 10


TORCH = """
import torch
torch.manual_seed(0)
a, image = torch.randn(300, 300, dtype=torch.float64), torch.randn(4, 16, 32, 32)
for it in [
    torch.nn.Linear(300, 64)(a.float()), torch.bmm(image[0], image[1]), torch.linalg.solve(a, a.T),
    torch.linalg.eigvalsh(a + a.T), torch.linalg.svdvals(a), torch.fft.fft2(a + 1j, norm="ortho"),
    torch.fft.irfft(torch.fft.rfft(image, dim=1), dim=1), torch.nn.Conv2d(16, 8, 3)(image),
]:
    print("result", it.abs().double().sum().item())
"""


def test_pytorch(under):
    printed, told, calls = under("run", PYTHON, "-c", TORCH)
    assert results(printed) == pytest.approx(results(start(PYTHON, "-c", TORCH).stdout), rel=1e-5)
    assert served(
        calls, "sgemm", "dgetrf", "dsyevd", "dgesdd", "dfticomputeforward", "dfticomputebackward"
    )
    assert calls["convolution"] == {"own": 1} and " in oneDNN" in told and "onednn" not in printed
    assert "cannot see: PyTorch's own kernels" in told


def test_pytorch_still_prints_the_verbose_lines_that_are_asked_for(under):
    convolve = "torch.nn.Conv2d(16, 8, 3)(torch.ones(4, 16, 32, 32))"
    code = (
        f"import torch\n{convolve}\nwith torch.backends.mkldnn.verbose(1): {convolve}\n{convolve}"
    )
    printed, _, calls = under("trace", PYTHON, "-c", code)
    assert printed.count(",exec,cpu,convolution,") == 1 and calls["convolution"] == {"own": 3}
    printed = under("trace", PYTHON, "-c", f"import torch; {convolve}", ONEDNN_VERBOSE="1")[0]
    assert printed.count(",exec,cpu,convolution,") == 1


R = """
set.seed(1); a <- matrix(rnorm(90000), 300)
for (it in list(a %*% a, solve(a), chol(crossprod(a)), svd(a)$d, eigen(a)$values, qr(a)$qr, fft(a)))
    cat("result", sprintf("%.17g", sum(abs(it))), "\\n")
"""


def test_r(under, tmp_path):
    (tmp_path / "script.R").write_text(R)
    printed, _, calls = under("run", "Rscript", tmp_path / "script.R")
    assert results(printed) == pytest.approx(
        results(start("Rscript", tmp_path / "script.R").stdout)
    )
    # `qr` is LINPACK's, inside R, and only its vector work is seen.
    assert served(calls, "dgemm", "dgesv", "dpotrf", "dgesdd", "dgeev", "ddot")
    assert not [name for name in calls if "fft" in name or "qr" in name]


def test_octaves_own_tests(under):
    folder = next(Path("/usr/share/octave").glob("*/etc/tests/libinterp/corefcn"))
    names = ["fft", "fft2", "lu", "svd", "schur"]
    files = [f"{folder}/{name}.cc-tst" for name in names] + [
        "fftconv",
        "fftfilt",
        "fftshift",
        "interpft",
    ]
    code = "".join(f"[n, all] = test('{it}'); printf('result %d\\n', all - n);" for it in files)
    command = ("octave-cli", "--no-history", "--eval", code)
    printed, _, calls = under("run", *command)
    assert results(printed) == results(start(*command).stdout) and len(results(printed)) == len(
        files
    )
    assert served(
        calls, "fftw_execute_dft", "fftw_execute_dft_r2c", "fftwf_execute_dft", "dgetrf", "dgesvd"
    )


@pytest.mark.parametrize(
    ("name", "routine"), [("lu", "dgetrf"), ("qr", "dgeqp3"), ("eigen", "dgeevx")]
)
def test_julias_own_tests(under, name, routine):
    tests = next(ROOT.glob("julia/share/julia/stdlib/*/LinearAlgebra/test"))
    assert served(
        under("run", ROOT / "julia/bin/julia", "-O0", tests / f"{name}.jl")[2], routine, "dgemm"
    )


def test_julia_is_traced(under):
    code = "a = rand(99, 99); a * a"
    assert under("trace", ROOT / "julia/bin/julia", "-e", code)[2]["dgemm"] == {"own": 1}


@pytest.mark.parametrize(
    "package",
    [
        "numpy.fft",
        "scipy.fft",
        "scipy.fftpack",
        "scipy.signal",
        "scipy.linalg",
        "sklearn.decomposition",
        "sklearn.linear_model",
    ],
)
def test_a_packages_own_tests_fail_nothing_new(package, tmp_path):
    def failures(*before):
        options = [
            "-q",
            "-p",
            "no:cacheprovider",
            "-c",
            "/dev/null",
            "--rootdir",
            tmp_path,
            "-m",
            "not slow and not xslow",
        ]
        command = [*before, PYTHON, "-m", "pytest", *options, "--tb=no", "--pyargs", package]
        printed = subprocess.run(
            command, capture_output=True, text=True, cwd=tmp_path, check=False
        ).stdout
        assert int(re.search(r"(\d+) passed", printed)[1]) > 100
        return set(re.findall(r"(?m)^(?:FAILED|ERROR) (\S+)", printed))

    found = failures(RELEASE / "vitrum", "run", "-o", tmp_path / "report.json", "--")
    found = {it for it in found if not it.endswith(TIED_TO_POCKETFFT)}
    assert not found or found <= failures()
    assert json.loads((tmp_path / "report.json").read_text())["headline"]["vitrum_ms"] > 0
