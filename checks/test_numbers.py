"""Singular matrices and the ends of the range, beside the reference BLAS and LAPACK."""

import ctypes
import itertools
import platform

import numpy as np
import pytest
from conftest import RELEASE, SYSTEM

TYPES = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}
VITRUM = ctypes.CDLL(RELEASE / "libvitrum.so")
ctypes.CDLL(SYSTEM / "blas/libblas.so.3")
REFERENCE = ctypes.CDLL(SYSTEM / "lapack/liblapack.so.3")
LIBM = ctypes.CDLL("libm.so.6")
# Invalid, division by zero, and overflow.
SERIOUS = 0b1101 if platform.machine() == "x86_64" else 0b111

pytestmark = pytest.mark.parametrize("letter", TYPES)


def call(name, *arguments, library=VITRUM):
    """Passes all by address, and returns the serious flags that were raised."""
    arrays = [np.array(it, np.int32) if isinstance(it, int) else it for it in arguments]
    words = [it.encode() if isinstance(it, str) else it.ctypes for it in arrays]
    function, lengths = library[name + "_"], [ctypes.c_size_t(1)] * 4
    LIBM.feclearexcept(SERIOUS)
    function(*words, *lengths)
    return LIBM.fetestexcept(SERIOUS)


def random(letter, *shape, seed=1):
    real, imaginary = np.random.default_rng(seed).uniform(-1, 1, (2, *shape))
    return np.asfortranarray(real + 1j * imaginary if letter in "cz" else real, TYPES[letter])


def times(array, exponent):
    """Multiplies by a power of two, or by one for each row."""
    parts = [np.ldexp(part, exponent) for part in (array.real, array.imag)]
    scaled = np.asfortranarray(parts[0], array.dtype)
    if np.iscomplexobj(array):
        scaled.imag = parts[1]
    return scaled


def exponents(letter):
    info = np.finfo(TYPES[letter])
    ends = (info.minexp + 8, info.maxexp - 8)
    return [*ends, *(it // 2 + step for it in ends for step in (-6, 6))]


def assert_close(got, wanted, letter):
    bound = 2000 * np.finfo(TYPES[letter]).eps * np.abs(wanted).max()
    assert np.abs(got - wanted).max() <= bound


def test_exact_zero_pivots_are_found_as_often_as_by_the_reference(letter):
    def is_found(matrix, library):
        n, info = len(matrix), np.zeros(1, np.int32)
        a = np.array(matrix, TYPES[letter], order="F")
        call(letter + "getrf", n, n, a, n, np.zeros(n, np.int32), info, library=library)
        return info[0] > 0

    pairs = itertools.product(range(1, 10), repeat=4)
    matrices = [[[a, b], [c, d]] for a, b, c, d in pairs if a * d == b * c]
    matrices.append(np.arange(1, 10).reshape(3, 3))
    for n, seed in itertools.product((2, 3, 4, 5, 8, 13, 20, 32), range(12)):
        matrix = random(letter, n, n, seed=seed)
        matrix = (9 * matrix).round() if seed % 2 else matrix
        matrix[-1] = matrix[seed % (n - 1)]
        matrices += [matrix, matrix.T]
    missed = [it for it in matrices if is_found(it, REFERENCE) and not is_found(it, VITRUM)]
    assert not missed and is_found([[1, 2], [3, 6]], VITRUM)


@pytest.mark.parametrize("n", [3, 8, 21, 70])
def test_factorizations_and_solves_scale_with_their_matrix(letter, n):
    """A power of two changes nothing but exponents, and raises no flag."""
    plain = random(letter, n, n) + 2 * n**0.5 * np.eye(n, dtype=TYPES[letter])
    plain, right = np.asfortranarray(plain + plain.conj().T) / 8, random(letter, n, 5)
    one, work = np.ones(1, TYPES[letter]), np.zeros(64 * n + 5000, TYPES[letter])

    def results(exponent):
        info, pivots, found = np.zeros(1, np.int32), np.zeros(n, np.int32), {}
        size = len(work)
        for name, arguments in {
            "gesv": lambda a, b: (n, 5, a, n, pivots, b, n, info),
            "posv": lambda a, b: ("L", n, 5, a, n, b, n, info),
            "gels": lambda a, b: ("N", n, n, 5, a, n, b, n, work, size, info),
            "trsm": lambda a, b: ("L", "U", "N", "N", n, 5, one, a, n, b, n),
            "trsv": lambda a, b: ("L", "C", "N", n, a, n, b, 1),
            "geqrf": lambda a, b: (n, n, a, n, b, work, size, info),
        }.items():
            a, b = times(plain, exponent), times(right, exponent)
            assert not call(letter + name, *arguments(a, b)), (name, exponent)
            assert info[0] == 0, (name, exponent)
            found[name] = times(np.triu(a), -exponent) if name == "geqrf" else b
        return found | {"trsv": found["trsv"][:, 0]}

    wanted = results(0)
    for exponent in exponents(letter):
        for name, got in results(exponent).items():
            assert_close(got, wanted[name], letter)


def test_a_reflector_is_right_up_to_the_largest_norm(letter):
    info = np.finfo(TYPES[letter])
    for size in (info.max * 0.6, info.smallest_subnormal * 3):
        a, tau = np.full((2, 1), size, TYPES[letter]), np.zeros(1, TYPES[letter])
        assert not call(letter + "geqrf", 2, 1, a, 2, tau, tau.copy(), 1, 0)
        assert_close(np.array([a[1, 0], tau[0]]), [2**0.5 - 1, 1 + 0.5**0.5], letter)
        assert abs(-a[0, 0].real - 2**0.5 * size) <= max(1e-5 * size, info.smallest_subnormal)


@pytest.mark.parametrize("shape", [(6, 6), (12, 5), (40, 40), (90, 30)])
def test_least_squares_with_rows_across_the_range(letter, shape):
    (m, n), info = shape, np.zeros(1, np.int32)
    limits, work = np.finfo(TYPES[letter]), np.zeros(9000, TYPES[letter])
    plain, x = random(letter, m, n), random(letter, n, 1, seed=2)
    rows = np.linspace(limits.maxexp - 12, limits.minexp + 12, m).astype(int)[:, None]
    for order in (rows, rows[::-1], np.random.default_rng(3).permutation(rows)):
        # The heaviest equations decide, so those are the well-conditioned ones.
        heaviest = np.argsort(-order[:, 0])[:n]
        mixed = plain.copy()
        mixed[heaviest] += n * np.eye(n, dtype=plain.dtype)
        a, b = times(mixed, order), times(mixed @ x, order)
        call(letter + "gels", "N", m, n, 1, a, m, b, m, work, len(work), info)
        assert info[0] == 0
        assert_close(b[:n], x, letter)


def test_heavy_equations_are_constraints_and_the_rest_keep_their_weights(letter):
    limits, info, work = (
        np.finfo(TYPES[letter]),
        np.zeros(1, np.int32),
        np.zeros(900, TYPES[letter]),
    )
    # x = 5 must hold. Then y = 1 and 2y = 7 leave y = 3, and a residual of length root 5.
    rows = np.array([[limits.minexp + 30]] * 3)
    rows[1] = limits.maxexp - 9
    a = times(np.array([[1, 1], [1, 0], [0, 2]], TYPES[letter]), rows)
    b = times(np.array([[6], [5], [7]], TYPES[letter]), rows)
    call(letter + "gels", "N", 3, 2, 1, a, 3, b, 3, work, len(work), info)
    assert_close(np.abs(times(b, np.array([[0], [0], -rows[0]])))[:, 0], [5, 3, 5**0.5], letter)


def test_a_rotation_is_one_at_any_scale(letter):
    info = np.finfo(TYPES[letter])
    sizes = [0, info.smallest_subnormal, 3 * info.smallest_subnormal, info.tiny, 1, info.max / 2.1]
    phase = 1 + 1j if letter in "cz" else -1
    for first, second in itertools.product(sizes, repeat=2):
        a, b = (np.array([it], TYPES[letter]) * phase for it in (first, second))
        c, s = np.zeros(1, info.dtype), np.zeros(1, TYPES[letter])
        # A real one also gives 1 / c, which may truly overflow.
        assert not call(letter + "rotg", a, b, c, s) or np.isinf(b[0]), (first, second)
        assert abs(c[0] ** 2 + abs(s[0]) ** 2 - 1) < 8 * info.eps and np.isfinite(a[0])


def test_a_complex_quotient_is_right_at_any_scale(letter):
    info = np.finfo(TYPES[letter])
    divisor, dividend = (1 + 1j, 1 - 1j) if letter in "cz" else (1, -1)
    for size in (info.smallest_subnormal, info.max * 0.9):
        a, x = (np.array([it], TYPES[letter]) * size for it in (divisor, dividend))
        call(letter + "trsv", "U", "N", "N", 1, a, 1, x, 1)
        assert_close(x, [dividend / divisor], letter)


def test_an_update_of_rank_two_spreads_nan_as_the_reference_does(letter):
    values = np.array([0, 1, np.nan, np.inf], TYPES[letter])
    choices = np.random.default_rng(4).choice(4, (60, 2, 9), p=[0.45, 0.45, 0.05, 0.05])
    names = ["syr2", "spr2"] if letter in "sd" else ["her2", "hpr2"]
    for (x, y), name, uplo in itertools.product(values[choices], names, "UL"):
        ours, theirs = np.zeros((2, 81), TYPES[letter])
        for a, library in ((ours, VITRUM), (theirs, REFERENCE)):
            call(letter + name, uplo, 9, values[1:], x, 1, y, 1, a, 9, library=library)
        assert (np.isnan(ours) == np.isnan(theirs)).all()
