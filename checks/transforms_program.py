"""Makes seeded calls of NumPy's and SciPy's transforms, and pickles what each did to standard output."""

import pickle
import random
import sys
import warnings

import numpy as np
import scipy.fft

draw, numbers = random.Random(1), np.random.default_rng(1)
LINES = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
GRIDS = ["fftn", "ifftn", "rfftn", "irfftn"]
REAL = ["dct", "idct", "dst", "idst"]


def array():
    rank = draw.choice([1, 1, 2, 2, 3, 5])
    lengths = [1, 2, 3, 4] if rank > 3 else [1, 2, 3, 8, 15, 16, 37, 60]
    lengths += [127, 256, 999, 1009, 4410] * (rank == 1)
    shape = [2 * draw.choice(lengths) for _ in range(rank)]
    dtype = np.dtype(draw.choice([*"fdFD" * 4, "i8", "?", "e", "g", ">f8"]))
    real, imaginary = 9 * numbers.normal(size=(2, *shape))
    a = (real + 1j * imaginary if dtype.kind == "c" else real).astype(
        dtype, order=draw.choice("CF")
    )
    a = a[
        tuple(
            draw.choice([slice(n // 2), slice(None, None, 2), slice(None, None, -2)]) for n in shape
        )
    ]
    oddity = draw.randrange(16)
    if oddity == 0:
        return np.broadcast_to(a[:1], a.shape)
    if oddity == 1:
        record = np.zeros(a.shape, [("byte", "u1"), ("number", dtype)])
        record["number"] = a
        return record["number"]
    if oddity == 2 and dtype.kind in "fc":
        a[(0,) * rank] = np.inf
    return a[:0] if oddity == 3 else a.copy() if oddity < 9 else a


def call():
    a, module = array(), draw.choice([np.fft, scipy.fft])
    more = REAL + [name + "n" for name in REAL] + ["hfftn", "ihfftn"]
    name = draw.choice(LINES + GRIDS + more * (module is scipy.fft))
    options = {"norm": draw.choice([None, "backward", "ortho", "forward"] * 5 + ["other"])}
    if name.endswith("n"):
        options["axes"] = draw.sample(range(a.ndim), draw.randint(1, a.ndim))
        if draw.random() < 0.3:
            options["s"] = [draw.randint(1, 9) for _ in options["axes"]]
    else:
        options["axis"] = draw.choice([*range(-a.ndim, a.ndim)] * 9 + [a.ndim])
        options["n"] = draw.choice([None] * 12 + [1, 2, 7, 12, 64, 101, 0, 8.0])
    if name.strip("in") in REAL:
        options["type"] = draw.randint(1, 4)
        options["orthogonalize"] = draw.choice([None, None, False, True])
    # Where an infinity spreads to in place depends on the algorithm.
    if module is scipy.fft and a.flags.writeable and np.isfinite(a).all():
        options |= {"overwrite_x": draw.random() < 0.3, "workers": draw.choice([None, 2])}
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        try:
            before, result = a.copy(), getattr(module, name)(a, **options)
            if module is np.fft and np.__version__ > "2" and draw.random() < 0.3:
                out = np.zeros_like(result, draw.choice([result.dtype] * 3 + [np.complex128]), "F")
                if out.shape == a.shape and out.dtype == a.dtype and a.flags.writeable:
                    out = before = a
                given = getattr(module, name)(a, out=out, **options)
                options["fills_out"], result = given is out, given.astype(result.dtype)
            assert options.get("overwrite_x") or np.array_equal(a, before)
            outcome = (
                result.dtype.str,
                result.shape,
                result.flags.c_contiguous,
                result.flags.f_contiguous,
            )
        except (ValueError, TypeError, IndexError, RuntimeError, ZeroDivisionError) as error:
            result, outcome = np.zeros(0), repr(error)
    what = f"{module.__name__}.{name} {a.dtype} {a.shape} {a.strides} {options}"
    # From an empty spectrum, NumPy's signal is whatever was in memory.
    numbers = (result.tobytes() if a.size else b"", result.dtype.str)
    return what, outcome, sorted({str(it.message) for it in warned}), numbers


pickle.dump([call() for _ in range(int(sys.argv[1]))], sys.stdout.buffer)
