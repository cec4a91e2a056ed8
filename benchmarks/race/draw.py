"""Prints a shapes file drawn at random, with the groups and about the ranges of shapes.txt."""

import argparse
import math
import random
from collections.abc import Iterator

Shape = tuple[str, str, str, int, int, int]


def shapes(draw: random.Random) -> Iterator[Shape]:
    def size(least: int, most: int) -> int:
        return round(math.exp(draw.uniform(math.log(least), math.log(most))))

    def product(group: str, m: int, n: int, k: int) -> Shape:
        return group, draw.choice(["sgemm", "dgemm"]), draw.choice(["NN", "NT", "TN"]), m, n, k

    for _ in range(10):
        yield product("small", size(3, 64), size(3, 64), size(3, 64))
    for _ in range(10):
        sizes = [size(8, 128), size(64, 1024), size(512, 4096)]
        draw.shuffle(sizes)
        yield product("model", *sizes)
    for _ in range(6):
        yield product("large", size(256, 2048), size(256, 2048), size(256, 2048))
    for few, many in [(8, 100), (100, 1000)]:
        yield "blas", "zgemm", "NN", size(few, many), size(few, many), size(few, many)
        yield (
            "blas",
            "dgemv",
            draw.choice(["NN", "TN"]),
            size(few, many) * 2,
            1,
            size(few, many) * 2,
        )
        yield "blas", "ddot", "NN", 1, 1, size(few, many) ** 2
        side = size(2 * few, many)
        yield "blas", "dsyrk", draw.choice(["NN", "TN"]), side, side, size(32, 2000)
        side = size(2 * few, many)
        yield "blas", "dtrsm", "NN", side, size(2 * few, many), side
    for few, many in [(16, 64), (64, 400), (400, 1500)]:
        for routine in ["dgetrf", "dpotrf"]:
            side = size(few, many)
            yield "lapack", routine, "NN", side, side, side
        side = size(few, min(many, 600))
        yield "lapack", "dgeqrf", "NN", side * size(1, 4), side, side
    for _ in range(2):
        yield "fft", "zfft", "NN", 1 << draw.randint(5, 17), 1, 1
        smooth = 1
        while smooth < size(100, 30000):
            smooth *= draw.choice([2, 2, 3, 5, 7])
        yield "fft", "zfft", "NN", smooth, 1, 1
        yield "fft", "zfft", "NN", size(50, 50000), 1, 1
    for few, many in [(2, 8), (8, 30), (30, 120), (120, 400), (400, 900)]:
        other = draw.choice([("dsyevd", "NN"), ("dsyevr", "VV"), ("zheevd", "VV")])
        for routine, job in [("dsyevd", "VV"), other]:
            side = size(few, many)
            yield "eigh", routine, job, side, side, side
        for routine, job in [("dgesdd", "VV"), (draw.choice(["dgesdd", "dgelsd"]), "NN")]:
            side = size(few, many)
            long = side * size(1, 4)
            is_wide = routine == "dgesdd" and draw.random() < 0.3
            yield "svd", routine, job, *((side, long) if is_wide else (long, side)), side
    for few, many in [(2, 8), (8, 30), (30, 120), (120, 400), (400, 900)]:
        side = size(few, many)
        yield "eig", "dgeev", draw.choice(["VV", "NN"]), side, side, side
        for routine in draw.sample(["dgesv", "dsysv", "dgetri", "dgeqp3"], 2):
            side = size(few, many)
            yield (
                "solve",
                routine,
                "NN",
                side * size(1, 4 if routine == "dgeqp3" else 1),
                side,
                side,
            )
    for routine in "daxpy", "dscal", "dnrm2":
        for few, many in [(4, 300), (300, 100000)]:
            yield "vector", routine, "NN", size(few, many), 1, 1
    for routine in "dsymv", "dtrmv", "dtrsv":
        for few, many in [(8, 100), (100, 1200)]:
            yield "vector", routine, "NN", size(few, many), 1, 1
    for few, many in [(16, 200), (200, 700)]:
        yield "fftw", "dfft", "NN", size(few, many) * size(few // 4, many // 4), 1, 1
        yield "fftw", "zfft2", "NN", size(few, many), size(few, many), 1


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seed", type=int)
    for shape in shapes(random.Random(parser.parse_args().seed)):
        print(*shape)
