"""What logging adds to a tiny dgemm, beside oneMKL's own log: overhead.py MKLROOT

A benchmark, not a test. It needs the release build, and an otherwise idle machine.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
RELEASE = HERE.parent / "target/release"
CALLS, WARM_UP, ROUNDS = 100_000, 100, 5


def measure(command: list[str], variables: dict[str, str], log: Path | None) -> tuple[float, float]:
    """Nanoseconds a call inside the program, and over the whole command with its report."""
    with tempfile.TemporaryFile("w+") as output:
        began = time.perf_counter_ns()
        subprocess.run(
            command,
            env=os.environ | variables,
            stdout=output,
            stderr=subprocess.DEVNULL,
            check=True,
        )
        whole = (time.perf_counter_ns() - began) / CALLS
        output.seek(0)
        text = output.read()
    if log:
        assert log.read_text().count('"event":"call"') == CALLS + WARM_UP
        log.unlink()
    if "MKL_VERBOSE" in variables:
        assert text.count("MKL_VERBOSE DGEMM") == CALLS + WARM_UP
    return float(text.split()[-1]), whole


def main(mkl: Path, folder: Path) -> None:
    program, log = folder / "overhead", folder / "log.jsonl"
    library = next(mkl.glob("lib/libmkl_rt.so*"))
    flags = ["-O2", "-pthread", f"-Wl,-rpath,{library.parent}"]
    subprocess.run(["cc", "-o", program, HERE / "overhead.c", library, *flags], check=True)
    logged = ["--log", str(log), "--"]
    # For each way of logging: its command and variables, and the variables of the same run without it.
    ways = {
        "MKL_VERBOSE=1": ([], {"MKL_VERBOSE": "1"}, {}),
        "trace": ([f"{RELEASE}/vitrum", "trace", *logged], {}, {}),
        "run": (
            [f"{RELEASE}/vitrum", "run", *logged],
            {},
            {"LD_PRELOAD": f"{RELEASE}/libvitrum.so"},
        ),
    }
    print("threads shapes logging        added ns  of oneMKL's  with the report")
    for threads, shapes in ((1, 1), (1, 4), (8, 4)):
        command = [str(it) for it in (program, CALLS, threads, shapes)]
        added: dict[str, list[list[float]]] = {name: [] for name in ways}
        for _ in range(ROUNDS):
            for name, (prefix, variables, plain) in ways.items():
                with_log = measure(prefix + command, variables, log if prefix else None)
                without = measure(command, plain, None)
                added[name].append([a - b for a, b in zip(with_log, without, strict=True)])
        medians = {
            name: [*map(statistics.median, zip(*it, strict=True))] for name, it in added.items()
        }
        for name, (inside, whole) in medians.items():
            ratio = medians["MKL_VERBOSE=1"][0] / inside
            print(
                f"{threads:7} {shapes:6} {name:14} {inside:8.0f} {f'1/{ratio:.0f}':>12} {whole:16.0f}"
            )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(sys.argv[1]).resolve(), Path(scratch))
