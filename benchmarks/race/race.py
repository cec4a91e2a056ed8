"""Races a BLAS library against the peers that install-peers sets up, in one run.

Each library lives in its own process; they take turns, and the waiting ones are stopped so
that their spinning threads cost nobody. A time is the best of the rounds' medians. A ratio is
the fastest peer's time over the library's, shape by shape: above 1 is ahead.
Without --lib only the peers run.
"""

import argparse
import csv
import os
import signal
import subprocess
import sys
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
PEERS = Path(os.environ.get("PEERS", Path.home() / ".cache/vitrum-peers"))
THREAD_VARS = ("OMP", "MKL", "OPENBLAS", "BLIS", "VITRUM", "RAYON")
AVX2_CAPS = {
    "ONEDNN_MAX_CPU_ISA": "AVX2",
    "VITRUM_MAX_CPU_ISA": "AVX2",
    "MKL_ENABLE_INSTRUCTIONS": "AVX2",
    "OPENBLAS_CORETYPE": "Haswell",
    "LIBXSMM_TARGET": "hsw",
}
UNCAPPABLE = ("faer", "fftw")


def flops(op: str, m: int, n: int, k: int) -> float:
    counts = {
        "zgemm": 8 * m * n * k,
        "dsyrk": m * m * k,
        "dtrsm": m * m * n,
        "dgetrf": 2 * m**3 / 3,
        "dpotrf": m**3 / 3,
        "dgeqrf": 2 * n * n * (m - n / 3),
        "zfft": 5 * m * (m - 1).bit_length(),
        "dfft": 5 * m * (m - 1).bit_length() / 2,
        "zfft2": 5 * m * n * (m * n - 1).bit_length(),
        "dscal": m,
        "dtrmv": m * m,
        "dtrsv": m * m,
        "dsymv": 2 * m * m,
    }
    # Drivers get one nominal count, with vectors or without, so only their ratios mean anything.
    drivers = ["dsyevd", "dsyevr", "zheevd", "dgesdd", "dgelsd", "dgeev"]
    drivers += ["dgesv", "dsysv", "dgetri", "dgeqp3"]
    counts |= dict.fromkeys(drivers, 4 * m * n * min(m, n))
    return counts.get(op, 2 * m * n * k)


class Runner:
    def __init__(self, library: Path, threads: int, avx2: bool) -> None:
        env = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
        env |= {f"{name}_NUM_THREADS": str(threads) for name in THREAD_VARS} | (
            AVX2_CAPS if avx2 else {}
        )
        self.process = subprocess.Popen(
            [PEERS / "runner", library],
            env=env,
            text=True,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        )

    def time(self, shape: list[str], seconds: float) -> float | str:
        """Seconds per call, or why there is no time."""
        assert self.process.stdin and self.process.stdout
        self.process.send_signal(signal.SIGCONT)
        try:
            print(*shape, seconds, file=self.process.stdin, flush=True)
        except BrokenPipeError:
            return "crashed"
        answer = self.process.stdout.readline().strip() or "crashed"
        self.process.send_signal(signal.SIGSTOP)
        return float(answer) if answer[0].isdigit() else answer


def race(
    runners: dict[str, Runner], shape: list[str], rounds: int, seconds: float
) -> dict[str, float | str]:
    times: dict[str, list[float | str]] = defaultdict(list)
    for _ in range(rounds):
        for name, runner in runners.items():
            times[name].append(runner.time(shape, seconds))
    return {
        name: next((t for t in ts if isinstance(t, str)), None) or min(ts)
        for name, ts in times.items()
    }


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lib", type=Path, help="the shared library to judge")
    parser.add_argument("--shapes", type=Path, default=HERE / "shapes.txt")
    parser.add_argument("--groups", help="comma-separated groups of the shapes file (default: all)")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument(
        "--avx2", action="store_true", help="cap everyone; the limit shown stays the machine's"
    )
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.025, help="per shape, library and round")
    parser.add_argument(
        "--need", type=float, default=0, help="fail if a group's geometric mean is lower"
    )
    parser.add_argument("--floor", type=float, default=0, help="fail if any one ratio is lower")
    parser.add_argument("--csv", type=Path, help="append each ratio to this file, for chart.py")
    return parser.parse_args()


def append(path: Path, row: list[object]) -> None:
    with path.open("a", newline="") as file:
        csv.writer(file).writerow(row)


def main() -> int:
    args = arguments()
    libraries = {"ours": args.lib.resolve()} if args.lib else {}
    libraries |= {
        path.stem: path.resolve()
        for path in sorted((PEERS / "race").glob("*.so"))
        if not (args.avx2 and path.stem in UNCAPPABLE)
    }
    if len(libraries) < 2:
        sys.exit(f"no peers in {PEERS}: run {HERE / 'install-peers'}")
    rows = [
        line.split() for line in args.shapes.read_text().splitlines() if line and line[0] != "#"
    ]
    rows = [row for row in rows if not args.groups or row[0] in args.groups.split(",")]
    if not rows:
        sys.exit("no shape selected")
    peak = float(subprocess.check_output(PEERS / "peak")) * args.threads
    print(
        f"GFLOP/s on {args.threads} thread(s); FMA limit {peak:.0f} in f64, {2 * peak:.0f} in f32"
    )
    print(
        f"{'':38}", *(f"{name:>9}" for name in libraries), " of limit", "  ratio" * bool(args.lib)
    )

    runners = {name: Runner(path, args.threads, args.avx2) for name, path in libraries.items()}
    ratios, faults = defaultdict(list), 0
    try:
        for group, *shape in rows:
            times = race(runners, shape, args.rounds, args.seconds)
            work = flops(shape[0], *map(int, shape[2:])) / 1e9
            cells = [
                f"{t.replace('absent', '-'):>9}" if isinstance(t, str) else f"{work / t:9.1f}"
                for t in times.values()
            ]
            best = min(t for name, t in times.items() if name != "ours" and isinstance(t, float))
            judged = times.get("ours", best)
            if isinstance(judged, str):
                faults += 1
            else:
                ratios[group].append(best / judged)
                share = work / judged / peak / (2 if shape[0][0] == "s" else 1)
                cells.append(f"{share:9.0%}")
                if args.csv:
                    append(args.csv, [group, " ".join(shape), args.threads, best / judged, share])
                cells.append(f"{best / judged:7.2f}" * bool(args.lib))
            print(f"{group:8} {' '.join(shape):29}", *cells, flush=True)
    finally:
        for runner in runners.values():
            runner.process.kill()
    if not args.lib:
        return 0
    means = {group: geometric_mean(values) for group, values in ratios.items()}
    worst = min((min(values) for values in ratios.values()), default=0)
    print(
        *(f"{group} {mean:.2f}x," for group, mean in means.items()),
        f"worst {worst:.2f}x, {faults} absent or wrong",
    )
    return int(faults > 0 or worst < args.floor or any(mean < args.need for mean in means.values()))


if __name__ == "__main__":
    sys.exit(main())
