#!/usr/bin/env python3
"""Copies this crate out of the checkout, builds it once for each contender, and compares them.

The copy takes vitrum from a git URL, which by default is this checkout's last commit.
"""

import argparse
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
CONTENDERS = ["vitrum-ndarray", "ndarray-linalg", "vitrum-nalgebra", "nalgebra", "faer"]
TOLERANCE = 1e-8
# nalgebra's SVD is 1e-7 from the others at size 600.
LOOSER = {("nalgebra", "fit"): 1e-6}


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def build(folder: Path, url: str, contenders: list[str]) -> None:
    """Gives each contender a target folder, so that its first build is a clean one."""
    shutil.copytree(HERE, folder, ignore=shutil.ignore_patterns("target"), dirs_exist_ok=True)
    manifest = folder / "Cargo.toml"
    manifest.write_text(
        re.sub(r'path = "[./]*crates/vitrum"', f'git = "{url}"', manifest.read_text())
    )
    subprocess.run(["cargo", "update", "--quiet"], cwd=folder, check=True)
    openblas = Path(os.environ.get("PEERS", Path.home() / ".cache/vitrum-peers"), "openblas/lib")
    env = {"OPENBLAS_LIB": str(openblas), **os.environ} if openblas.is_dir() else None
    for name in contenders:
        kind = "rebuild" if (folder / name).exists() else "clean build"
        command = [
            "cargo",
            "build",
            "--quiet",
            "--release",
            "--features",
            name,
            "--target-dir",
            name,
        ]
        before = cpu_seconds()
        subprocess.run(command, cwd=folder, env=env, check=True)
        print(f"{name}: {kind} in {cpu_seconds() - before:.0f} CPU seconds", flush=True)


def run(folder: Path, name: str, size: int, threads: int) -> dict[str, list[float]]:
    """Each program's seconds, and then its results."""
    limits = {f"{it}_NUM_THREADS": str(threads) for it in ("VITRUM", "OPENBLAS", "RAYON")}
    command = [str(folder / name / "release/comparison"), str(size)]
    lines = subprocess.check_output(command, env={**os.environ, **limits}, text=True).splitlines()
    return {program: [float(it) for it in rest] for program, *rest in map(str.split, lines)}


def agree(found: list[float], wanted: list[float], tolerance: float) -> bool:
    bound = tolerance * max(map(abs, wanted))
    return all(abs(x - y) <= bound for x, y in zip(found, wanted, strict=True))


def compare(folder: Path, contenders: list[str], size: int, threads: int, rounds: int) -> None:
    best: dict[str, dict[str, float]] = {}
    first: dict[str, list[float]] = {}
    for name in contenders * rounds:
        for program, (seconds, *results) in run(folder, name, size, threads).items():
            tolerance = LOOSER.get((name, program), TOLERANCE)
            if not agree(results, first.setdefault(program, results), tolerance):
                sys.exit(f"{name} and {contenders[0]} disagree on {program} at size {size}")
            times = best.setdefault(program, {})
            times[name] = min(seconds, times.get(name, seconds))
    for program, times in best.items():
        print(f"{program:10}{size:5}", *(f"{1e6 * it:16.2f}" for it in times.values()), flush=True)


def lines_of_code(name: str) -> int:
    source = (HERE / "src/programs" / f"{name.replace('-', '_')}.rs").read_text()
    return sum(line.startswith("    ") for line in source[source.index("pub fn") :].splitlines())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("contenders", nargs="*", default=CONTENDERS, help=", ".join(CONTENDERS))
    parser.add_argument("--url", default=HERE.parents[1].as_uri())
    parser.add_argument("--folder", type=Path, help="keep the copy and its builds here")
    parser.add_argument("--only", choices=["build", "time"])
    parser.add_argument("--sizes", type=int, nargs="+", default=[6, 60, 600])
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=3)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = (args.folder or Path(temporary)).resolve()
        if args.only != "time":
            build(folder, args.url, args.contenders)
        if args.only != "build":
            print(f"{'microseconds':15}", *(f"{name:>16}" for name in args.contenders))
            for size in args.sizes:
                compare(folder, args.contenders, size, args.threads, args.rounds)
            print(f"{'lines':15}", *(f"{lines_of_code(name):16}" for name in args.contenders))


if __name__ == "__main__":
    main()
