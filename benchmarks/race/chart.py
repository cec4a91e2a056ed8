"""Draws the ratios that race.py appended to a file: each shape's median over the runs."""

import argparse
import csv
from collections import defaultdict
from pathlib import Path
from statistics import median

from matplotlib.figure import Figure


def draw(path: Path) -> Figure:
    ratios: dict[str, dict[int, dict[str, list[float]]]] = defaultdict(
        lambda: defaultdict(lambda: defaultdict(list))
    )
    with path.open(newline="") as file:
        for group, shape, count, ratio, _ in csv.reader(file):
            ratios[group][int(count)][shape].append(float(ratio))
    counts = sorted({threads for group in ratios.values() for threads in group})
    figure = Figure(figsize=(7.5, 1 + 0.36 * len(ratios)), layout="constrained")
    axes = figure.subplots()
    for place, threads in enumerate(counts):
        points = [
            (median(runs), row + 0.5 * (place + 0.5) / len(counts) - 0.25)
            for row, group in enumerate(ratios.values())
            for runs in group[threads].values()
        ]
        label = f"{threads} thread{'s' * (threads > 1)}"
        axes.scatter([x for x, _ in points], [y for _, y in points], s=22, alpha=0.7, label=label)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.set_xscale("log")
    ticks = [0.5, 0.8, 1, 1.25, 1.5, 2, 3, 5]
    axes.set_xticks(ticks, [str(tick) for tick in ticks])
    axes.minorticks_off()
    axes.set_yticks(range(len(ratios)), list(ratios))
    axes.invert_yaxis()
    axes.set_xlabel("Fastest peer's time over vitrum's, for each shape")
    axes.legend(frameon=False)
    return figure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("csv", type=Path)
    parser.add_argument("picture", type=Path)
    args = parser.parse_args()
    draw(args.csv).savefig(args.picture, dpi=110)
