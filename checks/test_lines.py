"""The user's line behind each call, in Python, C and Fortran."""

import json
import os
import subprocess
import sys
import textwrap
from pathlib import Path

import pytest
from conftest import REFERENCE, RELEASE, run_in

HERE = Path(__file__).parent
# PYTHONS names more interpreters to try, with colons between them.
PYTHONS = [sys.executable, *filter(None, os.environ.get("PYTHONS", "").split(":"))]


@pytest.fixture
def trace(tmp_path):
    """Gives the finished command and its report."""

    def run(*command, options="", mode="trace", **variables):
        words = [RELEASE / "vitrum", mode, *options.split(), "-o", "report.json", "--", *command]
        done = run_in(tmp_path, *words, **variables)
        return done, json.loads((tmp_path / "report.json").read_text())

    return run


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(textwrap.dedent(text).lstrip("\n"))
    return path


def counts(report):
    return {line: row["calls"] for line, row in report["by_line"].items()}


def callers(log):
    records = map(json.loads, log.read_text().splitlines())
    return [it["caller"] for it in records if it["event"] == "call" and not it.get("query")]


def is_known(python):
    ask = "import sys; sys.exit(not (3, 10) <= sys.version_info < (3, 15))"
    return subprocess.run([python, "-c", ask], check=False).returncode == 0


@pytest.mark.parametrize("options", ["", "--log log"])
@pytest.mark.parametrize("python", PYTHONS)
def test_counts_by_line_are_exact(trace, python, options):
    done, report = trace(python, HERE / "lines_program.py", options=options, **REFERENCE)
    expected = json.loads(done.stdout)
    assert report["calls"] == sum(expected.values()) > 40_000
    assert counts(report) == (expected if is_known(python) else {})


PACKAGE = """
    import ctypes, functools
    ddot = ctypes.CDLL("libblas.so.3").cblas_ddot
    def checked(function):
        @functools.wraps(function)
        def wrapper(*arguments):
            return function(*arguments)
        return wrapper
    def _helper():
        ddot(0, None, 1, None, 1)
    def solve(callback=_helper):
        callback()
    class _Base:
        @checked
        def fit(self):
            solve()
    class First(_Base): pass
    class Second(_Base): pass
"""


@pytest.mark.parametrize("python", [it for it in PYTHONS if is_known(it)])
def test_the_packages_function_is_the_one_that_the_user_called(trace, tmp_path, python):
    write(tmp_path / "site-packages/shop/_tools.py", PACKAGE)
    script = """
        import threading
        from shop._tools import First, Second, ddot, solve
        def train():
            for model in (First(), Second()):
                model.fit()
        train()
        solve(lambda: ddot(0, None, 1, None, 1))
        threading.Thread(target=solve).start()
    """
    path = write(tmp_path / "script.py", script)
    trace(python, "script.py", options="--log log", PYTHONPATH=f"{tmp_path}/site-packages")
    keys = ("file", "line", "function", "library_function")
    assert [tuple(map(it.get, keys)) for it in callers(tmp_path / "log")] == [
        (str(path), 5, "train", "First.fit"),
        (str(path), 5, "train", "Second.fit"),
        (str(path), 7, "<lambda>", None),
        (None, None, None, "shop.solve"),
    ]


def test_the_report_on_numpy_leads_to_the_line(trace, tmp_path):
    script = """
        import numpy as np
        a = np.random.default_rng(0).normal(size=(3000, 300))
        u, s, vt = np.linalg.svd(a, full_matrices=False)  # \x1b[2J <b>
    """
    path = write(tmp_path / "script.py", script)
    done, report = trace(sys.executable, "script.py", options="--log log")
    words = " ".join(done.stderr.split())
    assert "in OpenBLAS and" in words and "Watching it cost about" in words
    assert "script.py:3" in words and " 1 u, s, vt = np.linalg.svd(a" in words
    assert "np.linalg.svd: SVD, 3000x300" in words and "1 workspace query" in words
    assert not any(it in words for it in ("dcopy", " 0.0%", "\x1b"))
    assert max(map(len, done.stderr.splitlines())) <= 100
    assert (report["by_routine"]["dgesdd"]["calls"], report["queries"]["calls"]) == (1, 1)
    assert sum(counts(report).values()) == report["calls"]

    def saved(*options):
        command = [RELEASE / "vitrum", "report", tmp_path / "log", *options]
        return subprocess.check_output(command, text=True)

    assert saved().split("\n\n")[:2] == done.stderr.strip().split("\n\n")[:2]
    assert "default_rng" in saved("--format=html") and "<b>" not in saved("--format=html")
    # The log has its own copy of the lines that made calls.
    path.write_text("other\n" * 3)
    assert "u, s, vt" in saved() and ">other<" not in saved("--format=html")


def test_a_nan_and_a_crash_are_traced_to_their_lines(trace, tmp_path):
    script = """
        import ctypes, numpy as np
        np.linalg.inv(np.full((3, 3), np.nan))
        ctypes.CDLL("libblas.so.3").cblas_dswap(9, ctypes.c_void_p(1 << 12), 1, None, 1)
    """
    write(tmp_path / "script.py", script)
    done, _ = trace(sys.executable, "script.py", options="--check-nan")
    words = " ".join(done.stderr.split())
    assert done.returncode < 0 and "never returned (called from script.py:3," in words
    assert "(called from script.py:2 through np.linalg.inv," in words


def test_daemon_threads_may_go_on_calling_while_python_exits(trace, tmp_path):
    script = """
        import threading, time, numpy as np
        stack = np.ones((100_000, 4, 4))
        def work():
            while True:
                stack @ stack
        for _ in range(4):
            threading.Thread(target=work, daemon=True).start()
        time.sleep(0.05)
    """
    path = write(tmp_path / "script.py", script)
    for _ in range(3):
        # OpenBLAS frees its memory at exit under such threads, so they run on vitrum.
        done, report = trace(sys.executable, "script.py", mode="run")
        assert done.returncode == 0 and counts(report)[f"{path}:5"] > 0


NATIVE = {
    "cc program.c": """
        double cblas_ddot(int, const double *, int, const double *, int);
        static inline double square(const double *x) {
            return cblas_ddot(1, x, 1, x, 1);
        }
        int main(void) {
            double x = 1;
            for (int i = 0; i < 500; i++) x = square(&x);
            return cblas_ddot(1, &x, 1, &x, 1) != 1;
        }
    """,
    "gfortran program.f90": """
        subroutine square(x)
          double precision x(1), ddot
          x = ddot(1, x, 1, x, 1)
        end
        program main
          double precision :: x(1) = 1, ddot
          do i = 1, 500; call square(x); end do
          if (ddot(1, x, 1, x, 1) /= 1) stop 1
        end
    """,
}


@pytest.mark.parametrize("build", NATIVE)
def test_compiled_programs_have_lines_if_they_have_debug_information(trace, tmp_path, build):
    path = write(tmp_path / build.split()[1], NATIVE[build])
    for flag, expected in (("-g0", {}), ("-g", {f"{path}:3": 500, f"{path}:8": 1})):
        subprocess.run([*build.split(), "-O2", flag, "-lblas"], cwd=tmp_path, check=True)
        done, report = trace("./a.out", options="--log log", **REFERENCE)
        assert done.returncode == 0 and counts(report) == expected
    assert callers(tmp_path / "log")[0]["function"].rstrip("_") == "square"
    assert "ddot(1, x, 1, x, 1)" in done.stderr and "in Netlib BLAS" in done.stderr


def test_a_grouped_batch_has_its_sizes(trace, tmp_path):
    script = """
        import ctypes, sys
        def each(kind, *values):
            return (kind * len(values))(*values)
        def twice(value, kind=ctypes.c_int):
            return each(kind, value, value)
        arrays = [(ctypes.c_double * 64)() for _ in range(7)]
        a = each(ctypes.c_void_p, *map(ctypes.addressof, arrays))
        one, ld = twice(1, ctypes.c_double), twice(8)
        ctypes.CDLL(sys.argv[1]).cblas_dgemm_batch(
            102, twice(111), twice(111), twice(4), twice(5), twice(6), one, a, ld, a, ld, one, a,
            ld, 2, each(ctypes.c_int, 3, 4))
    """
    write(tmp_path / "script.py", script)
    done, _ = trace(sys.executable, "script.py", RELEASE / "libvitrum.so")
    assert "product, 4x5x6, batch of 7" in done.stderr


def test_source_is_quoted_whatever_its_line_ends_and_date(tmp_path):
    script = tmp_path / "script.py"
    script.write_bytes(
        b"import numpy as np\r\r\na = np.ones((9, 9))\rb = a @ a.copy()\nsecret = 1\n"
    )
    os.utime(script, (2**32, 2**32))
    command = [RELEASE / "vitrum", "trace", "--log", "log", "-o", "r.json", sys.executable, script]
    subprocess.run(command, cwd=tmp_path, check=True)
    assert (
        json.loads((tmp_path / "r.json").read_text())["by_line"][f"{script}:4"]["source"]
        == "b = a @ a.copy()"
    )

    def page():
        command = [RELEASE / "vitrum", "report", "--format=html", tmp_path / "log"]
        return subprocess.check_output(command, text=True)

    assert "secret" in page()
    # A log from elsewhere can guess a line, but not which file is here.
    (tmp_path / "log").write_text(
        (tmp_path / "log").read_text().replace('"identity":"', '"identity":"9')
    )
    assert "secret" not in page() and "a.copy()" in page()
