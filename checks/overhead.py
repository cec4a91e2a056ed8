"""What watching adds to a tiny dgemm, beside oneMKL's own log: overhead.py MKLROOT

A benchmark, not a test. It needs the release build, and an otherwise idle machine.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
RELEASE = HERE.parent / "target/release"
VITRUM = RELEASE / "vitrum"
WARM_UP, ROUNDS = 100, 7
# Debian's NumPy takes oneMKL if that is preloaded. It makes a call for each matrix of a stack.
PYTHON = "/usr/bin/python3"
STACKED = """
import sys, time, numpy
def multiply(a, b, c):
    numpy.matmul(a, b, out=c)
stacks, rounds = numpy.ones((3, 1000, 4, 4)), int(sys.argv[1]) // 1000
multiply(*stacks)
began = time.perf_counter_ns()
for _ in range(rounds):
    multiply(*stacks)
print((time.perf_counter_ns() - began) / rounds / 1000)
"""
# Each way makes enough calls to take some tenths of a second.
FEW, MANY = 100_000, 4_000_000


@dataclass
class Timing:
    """Nanoseconds a call inside the program, seconds for the whole command, and what it printed."""

    ns: float
    seconds: float
    output: str


def measure(*command: object, **variables: str) -> Timing:
    with tempfile.TemporaryFile("w+") as output:
        began = time.perf_counter()
        words, env = [str(it) for it in command], os.environ | variables
        subprocess.run(words, env=env, stdout=output, stderr=subprocess.DEVNULL, check=True)
        seconds = time.perf_counter() - began
        output.seek(0)
        text = output.read()
    return Timing(float(text.split()[-1]) if text else 0, seconds, text)


def one_round(program: Path, threads: int, shapes: int) -> dict[str, float]:
    """The nanoseconds that each way adds, and how the reported mean compares with the true one."""
    log, report = program.with_name("log.jsonl"), program.with_name("report.json")
    few, many = ((program, calls, threads, shapes) for calls in (FEW, MANY))
    alone = {
        "trace": measure(*many).ns,
        "run": measure(*many, LD_PRELOAD=f"{RELEASE}/libvitrum.so").ns,
    }
    verbose = measure(*few, MKL_VERBOSE="1")
    assert verbose.output.count("MKL_VERBOSE DGEMM") == FEW + WARM_UP
    figures = {"MKL_VERBOSE=1": verbose.ns - alone["trace"]}
    for mode, ns in alone.items():
        figures[mode] = measure(VITRUM, mode, "-o", report, "--", *many).ns - ns
        summary = json.loads(report.read_text())
        assert summary["calls"] == MANY + WARM_UP
        figures[f"{mode} mean"] = summary["total_ms"] * 1e6 / summary["calls"] / ns
        figures[f"{mode} --log"] = measure(VITRUM, mode, "--log", log, "--", *few).ns - ns
        assert log.read_text().count('"event":"call"') == FEW + WARM_UP
    return figures


def python_round(folder: Path, library: Path) -> dict[str, float]:
    """The same for a script, each of whose calls is traced to its line."""
    script, report, on_mkl = folder / "stacked.py", folder / "report.json", f"{library}"
    script.write_text(STACKED)
    few, many = ((PYTHON, script, calls) for calls in (FEW, MANY))
    alone = {
        "trace": measure(*many, LD_PRELOAD=on_mkl).ns,
        "run": measure(*many, LD_PRELOAD=f"{RELEASE}/libvitrum.so").ns,
    }
    verbose = measure(*few, LD_PRELOAD=on_mkl, MKL_VERBOSE="1")
    assert verbose.output.count("MKL_VERBOSE DGEMM") == FEW + 1000
    figures = {"MKL_VERBOSE=1": verbose.ns - alone["trace"]}
    for mode, ns in alone.items():
        figures[mode] = measure(VITRUM, mode, "-o", report, *many, LD_PRELOAD=on_mkl).ns - ns
        assert json.loads(report.read_text())["by_line"][f"{script}:4"]["calls"] == MANY + 1000
    return figures


def main(mkl: Path, folder: Path) -> None:
    program, log = folder / "overhead", folder / "long.jsonl"
    library = next(mkl.glob("lib/libmkl_rt.so*"))
    flags = ["-O2", "-pthread", f"-Wl,-rpath,{library.parent}"]
    subprocess.run(["cc", "-o", program, HERE / "overhead.c", library, *flags], check=True)
    print("threads shapes watcher        added ns  of oneMKL's  reported/true")
    for threads, shapes in ((1, 1), (1, 4), (8, 4)):
        rounds = [one_round(program, threads, shapes) for _ in range(ROUNDS)]
        median = {name: statistics.median(it[name] for it in rounds) for name in rounds[0]}
        for name in ("MKL_VERBOSE=1", "trace", "run", "trace --log", "run --log"):
            share = f"1/{median['MKL_VERBOSE=1'] / median[name]:.0f}"
            # With more threads than cores, the wall time is not a call's own.
            mean = median.get(f"{name} mean") if threads == 1 else None
            row = f"{threads:7} {shapes:6} {name:14} {median[name]:8.0f} {share:>12}"
            print(row + (f" {mean:14.2f}" if mean else ""))
    rounds = [python_round(folder, library) for _ in range(ROUNDS)]
    median = {name: statistics.median(it[name] for it in rounds) for name in rounds[0]}
    for name, ns in median.items():
        share = f"1/{median['MKL_VERBOSE=1'] / ns:.0f}"
        print(f"{'Python':>14} {name:14} {ns:8.0f} {share:>12}")

    seconds = measure(VITRUM, "run", "--log", log, "--", program, MANY, 1, 4).seconds
    print(f"records a second, over the whole command: {MANY / seconds:,.0f}")
    empty = [measure(VITRUM, "run", "true").seconds - measure("true").seconds for _ in range(21)]
    print(f"added to an empty program: {statistics.median(empty) * 1e3:.1f} ms")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(scratch))
