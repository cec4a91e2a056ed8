"""Times whole programs alone and under the vitrum command, in turns, with their results compared.

A ratio is the wall time alone over that under vitrum, from the command's start to its exit, report
included: above 1 is a gain. Each side's time is its best of the rounds. Python programs run on
pip's OpenBLAS, and the others on the OpenBLAS and FFTW of race/install-peers.
"""

import argparse
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent / "programs"
PEERS = Path(os.environ.get("PEERS", Path.home() / ".cache/vitrum-peers"))
PYTHON = PEERS / "venv/bin/python"


def command(program: Path, scratch: Path) -> list[str | Path]:
    if program.suffix == ".py":
        return [PYTHON, "-B", program]
    if program.suffix == ".R":
        return [
            "env",
            f"R_LD_LIBRARY_PATH={scratch}",
            f"LD_LIBRARY_PATH={scratch}",
            "Rscript",
            program,
        ]
    flags = [
        flag
        for peer in ("openblas", "fftw")
        for flag in (
            f"-I{PEERS}/{peer}/include",
            f"-L{PEERS}/{peer}/lib",
            f"-Wl,-rpath,{PEERS}/{peer}/lib",
        )
    ]
    subprocess.run(
        [
            "gfortran" if program.suffix == ".f90" else "cc",
            "-O2",
            program,
            "-o",
            scratch / program.stem,
            *flags,
            "-lopenblas",
            "-lfftw3",
            "-lm",
        ],
        check=True,
    )
    return [scratch / program.stem]


def measure(
    words: list[str | Path], env: dict[str, str]
) -> tuple[dict[str, float], dict[str, float]]:
    """Seconds by step, with the whole command's under the name '', and each step's digest."""
    began = time.perf_counter()
    done = subprocess.run(words, env=env, capture_output=True, text=True, check=False)
    whole = time.perf_counter() - began
    if done.returncode:
        sys.exit(f"{done.stderr[-800:]}\n{words[-1]} failed")

    def lines(kind: str, text: str) -> dict[str, float]:
        return {
            name: float(value)
            for name, value in re.findall(rf"^{kind} (\S+) +(\S+)$", text, re.MULTILINE)
        }

    return lines("time", done.stderr) | {"": whole}, lines("result", done.stdout)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("vitrum", type=Path)
    parser.add_argument("programs", nargs="*", type=Path, help="default: all in programs/")
    parser.add_argument("--mode", choices=("run", "trace"), default="run")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--steps", action="store_true", help="show each step too")
    parser.add_argument("--need", type=float, default=0, help="fail if the geometric mean is lower")
    parser.add_argument("--floor", type=float, default=0, help="fail if any one program is lower")
    args = parser.parse_intermixed_args()

    programs = args.programs or sorted(
        p for p in HERE.iterdir() if p.suffix in (".py", ".R", ".c", ".f90") and p.stem != "steps"
    )
    env = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    env |= {"OMP_NUM_THREADS": str(args.threads), "PYTHONPATH": str(HERE)}
    ratios: list[float] = []
    wrong: list[str] = []
    with tempfile.TemporaryDirectory() as folder:
        for name in ("libblas.so.3", "liblapack.so.3", "libopenblas.so.0"):
            Path(folder, name).symlink_to(PEERS / "openblas/lib/libopenblas.so.0")
        for program in programs:
            words = command(program.resolve(), Path(folder))
            alone, under = zip(
                *[
                    (
                        measure(words, env),
                        measure([args.vitrum.resolve(), args.mode, "--", *words], env),
                    )
                    for _ in range(args.rounds)
                ],
                strict=True,
            )
            want = alone[0][1]
            wrong += {
                f"{program.stem}:{name}"
                for _, got in under
                for name in want
                if not math.isclose(got.get(name, math.nan), want[name], rel_tol=1e-4)
            }
            wrong += [f"{program.stem}:no-result"] * (not want)
            for name in ["", *(name for name in alone[0][0] if name and args.steps)]:
                before, after = (
                    max(min(times[name] for times, _ in side), 1e-4) for side in (alone, under)
                )
                print(
                    f"{'  ' + name if name else program.name:26} {before:7.2f} s {after:7.2f} s {before / after:6.2f}",
                    flush=True,
                )
                ratios += [before / after] * (not name)
    mean = geometric_mean(ratios)
    print(
        f"{args.mode} on {args.threads} thread(s): mean {mean:.2f}x, worst {min(ratios):.2f}x, {len(wrong)} differ",
        *wrong,
    )
    return int(bool(wrong) or mean < args.need or min(ratios) < args.floor)


if __name__ == "__main__":
    sys.exit(main())
