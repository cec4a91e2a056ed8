"""NumPy's, SciPy's and FFTW's transforms under `run` and `trace`, beside the same programs alone."""

import functools
import json
import os
import pickle
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from conftest import RELEASE

HERE = Path(__file__).parent
PYTHONS = pytest.mark.parametrize(
    "python", ["/usr/bin/python3", sys.executable], ids=["debian", "pip"]
)
CASES, PLANS = 2500, 600


def output(*command, **variables):
    done = subprocess.run(
        command, env=os.environ | variables, capture_output=True, timeout=600, check=False
    )
    assert done.returncode == 0, done.stderr.decode()[-3000:]
    return done.stdout


@pytest.fixture
def under(tmp_path):
    """Gives a program's output and its calls."""

    def run(mode, *command, **variables):
        log = tmp_path / "log.jsonl"
        printed = output(RELEASE / "vitrum", mode, "--log", log, "--", *command, **variables)
        records = list(map(json.loads, log.read_text().splitlines()))
        assert not [it for it in records if it["event"] in ("error", "unfinished")]
        # NumPy tries a dot product as it is imported.
        return printed, [it for it in records if it["event"] == "call" and it["routine"] != "sdot"]

    return run


@functools.cache
def alone(python):
    return pickle.loads(output(python, HERE / "transforms_program.py", str(CASES)))


@PYTHONS
def test_numpy_and_scipy_behave_as_before(under, python, cap):
    program = (python, HERE / "transforms_program.py", str(CASES))
    printed, calls = under("run", *program, VITRUM_MAX_CPU_ISA=cap)
    for (*ours, found), (*theirs, wanted) in zip(pickle.loads(printed), alone(python), strict=True):
        found, wanted = np.frombuffer(*found), np.frombuffer(*wanted)
        # An infinity may get through without the invalid operation that NumPy warns of.
        assert ours == theirs or ours == [*theirs[:2], []] and np.isinf(found).any()
        epsilon = np.finfo(np.float32 if " float16 " in ours[0] else wanted.dtype).eps
        finite = np.isfinite(wanted)
        allowed = 30 * epsilon * abs(wanted[finite]).max(initial=0)
        assert (np.isfinite(found) == finite).all(), ours
        assert abs(found[finite] - wanted[finite]).max(initial=0) <= allowed, ours
    done = Counter(it["impl"] for it in calls)
    assert done["mixed_radix"] > CASES / 2 and done["mixed_radix"] > 4 * done["pocketfft"] > 0
    names = {it["routine"] for it in calls if it["impl"] == "mixed_radix"}
    assert names == {"sfft", "dfft", "cfft", "zfft", "sdct", "ddct", "sdst", "ddst"}


@PYTHONS
def test_tracing_keeps_every_bit(under, python):
    printed, calls = under("trace", python, HERE / "transforms_program.py", str(CASES))
    for (*ours, found), (*theirs, wanted) in zip(pickle.loads(printed), alone(python), strict=True):
        assert ours == theirs
        # A long double has bytes that mean nothing.
        np.testing.assert_array_equal(np.frombuffer(*found), np.frombuffer(*wanted))
    assert len(calls) > CASES / 2 and {it["impl"] for it in calls} == {"pocketfft"}


SCRIPT = """\
import numpy as np, scipy.fft
from numpy.fft import rfft
x = np.ones((64, 4096))
rfft(x, 1000)
scipy.fft.idctn(x.astype("f"), workers=2)
np.fft.ifft(x[0])
"""


@pytest.mark.parametrize("mode", ["run", "trace"])
def test_a_record_has_the_shape_the_line_and_the_threads(under, tmp_path, mode):
    (tmp_path / "script.py").write_text(SCRIPT)
    calls = under(mode, sys.executable, tmp_path / "script.py")[1]
    out = {"placement": "out"}
    assert [(it["routine"], it["args"]) for it in calls] == [
        ("dfft", {"direction": "forward", **out, "n": 1000, "batch": 64}),
        ("sdct", {"kind": "III", **out, "n": 4096, "m": 64, "batch": 1}),
        ("zfft", {"direction": "inverse", **out, "n": 4096, "batch": 1}),
    ]
    callers = [(it["caller"]["line"], it["caller"]["library_function"]) for it in calls]
    assert callers == [(4, "np.fft.rfft"), (5, "scipy.fft.idctn"), (6, "np.fft.ifft")]
    assert calls[0]["threads"] == calls[2]["threads"] == 1 and calls[1]["threads"] <= 2


@PYTHONS
@pytest.mark.parametrize("has_own", [False, True])
def test_python_starts_as_it_does_alone(under, tmp_path, python, has_own):
    (tmp_path / "sitecustomize.py").write_text("print('the user\\'s own')")
    variables = {"PYTHONPATH": str(tmp_path) if has_own else ""}
    code = "import sys; print(sys.path, sys.modules['os'].environ.get('PYTHONPATH'), sys.modules.get('sitecustomize'), sorted(sys.modules))"
    wanted = output(python, "-c", code, **variables)
    assert (b"own" in wanted) == has_own and under("run", python, "-c", code, **variables)[
        0
    ] == wanted


ODDITIES = """
import pickle, numpy as np, scipy.fft as sf, scipy.fft._pocketfft as inner
x = np.array([-1., -2, -3, -5, -1, -9, 2, -7])
for f in sf.fft, sf.ifft, sf.rfft, sf.ihfft, np.fft.fft, np.fft.rfft, np.fft.ihfft:
    print(np.angle(f(x)).round(6), np.angle(f(x[:7])).round(6))
print(np.angle(sf.fft2(x.reshape(2, 4))[:, ::2]), sf.fftn(np.ones((1,) * 20 + (2,))).ravel())
print(pickle.loads(pickle.dumps(inner.dct))(x).round(6))
try:
    print(np.fft.fft(x, True))
except TypeError as error:
    print(error)
"""


def test_phases_pickles_and_high_ranks_are_as_before(under):
    assert under("run", sys.executable, "-c", ODDITIES)[0] == output(sys.executable, "-c", ODDITIES)


def test_a_script_may_set_the_path_of_its_own_python(under, tmp_path):
    (tmp_path / "mine.py").write_text("import numpy; numpy.fft.fft([1j, 2])")
    script = f'PYTHONPATH=${{PYTHONPATH:-{tmp_path}}} "$0" -c "import mine"'
    assert [
        it["impl"] for it in under("run", "sh", "-c", script, sys.executable, PYTHONPATH="")[1]
    ] == ["mixed_radix"]


def test_plans_are_kept_within_a_bound():
    code = """
import numpy as np, resource
for n in range(200_001, 200_241, 2):
    np.fft.fft(np.ones(n, complex))
print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10)
"""
    # All of these plans take over a gigabyte.
    assert int(output(RELEASE / "vitrum", "run", "--no-report", sys.executable, "-c", code)) < 350


def test_math_that_cannot_be_seen_is_named():
    code = "import jax.numpy as np; np.ones((9, 9)) @ np.ones((9, 9))"
    command = [RELEASE / "vitrum", "trace", sys.executable, "-c", code]
    told = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "cannot see: XLA, under JAX." in " ".join(told.split())


@pytest.mark.parametrize("dtype", ["f", "d"])
def test_fftw_programs_run_on_vitrum_and_link_to_it(under, tmp_path, dtype):
    def build(name, *flags, compiler=("cc",)):
        source = [
            *["-DSINGLE"] * (dtype == "f"),
            "-Wall",
            "-Wextra",
            "-Werror",
            HERE / "fftw_plans.c",
        ]
        subprocess.run([*compiler, *source, "-o", tmp_path / name, *flags], check=True)
        return tmp_path / name, str(PLANS)

    def assert_close(printed):
        errors = abs(np.frombuffer(printed, dtype).reshape(PLANS, -1) - wanted).max(1)
        assert not np.flatnonzero(
            ~(errors < 30 * np.finfo(dtype).eps * abs(wanted).max(1))
        ).tolist()

    program = build("plain", "-lfftw3", "-lfftw3f")
    wanted = np.frombuffer(output(*program), dtype).reshape(PLANS, -1)
    printed, calls = under("run", *program)
    assert_close(printed)
    executed = [it["impl"] for it in calls if "execute" in it["routine"]]
    assert executed[:-1] == ["mixed_radix"] * PLANS and executed[-1].startswith("libfftw3")
    assert output(RELEASE / "vitrum", "run", "--no-report", *program) == printed
    linked = [
        f"-I{HERE.parent}/include/compat",
        f"-L{RELEASE}",
        "-lvitrum",
        f"-Wl,-rpath,{RELEASE}",
    ]
    for compiler in [("cc", "-std=c99"), ("c++", "-x", "c++")]:
        assert output(*build("linked", *linked, compiler=compiler)) == printed
