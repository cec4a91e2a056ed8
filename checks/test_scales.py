"""Every routine at the ends of the range. Where the true result is representable, it is returned."""

import ctypes
import itertools

import numpy as np
import pytest
from fortran_calls import TYPES, VITRUM, assert_close, call, exponents, random, times

pytestmark = pytest.mark.parametrize("letter", TYPES)

# A routine's real and complex names, and its arguments. In each, c is a product of alpha, a and b,
# plus a multiple of itself. `real` is a real alpha, and `half` and `rhalf` are betas.
PRODUCTS = """
scal scal: n alpha c 1
axpy axpy: n alpha a 1 c 1
axpby axpby: n alpha a 1 half c 1
omatcopy omatcopy: C T n n alpha a n c n
gemv gemv: N n n alpha a n b 1 half c 1
gemv gemv: C n n alpha a n b 1 half c 1
gbmv gbmv: N n n 1 1 alpha a n b 1 half c 1
gbmv gbmv: C n n 1 1 alpha a n b 1 half c 1
symv hemv: L n alpha a n b 1 half c 1
sbmv hbmv: U n 2 alpha a n b 1 half c 1
spmv hpmv: L n alpha a b 1 half c 1
trmv trmv: U N N n a n c 1
tbmv tbmv: L C N n 2 a n c 1
tpmv tpmv: U T N n a c 1
ger geru: n n alpha a 1 b 1 c n
ger gerc: n n alpha a 1 b 1 c n
syr her: U n real a 1 c n
spr hpr: L n real a 1 c
syr2 her2: L n alpha a 1 b 1 c n
spr2 hpr2: U n alpha a 1 b 1 c
gemm gemm: N N n n n alpha a n b n half c n
gemm gemm: C T n n n alpha a n b n half c n
gemmt gemmt: L N T n n alpha a n b n half c n
gemm_batch_strided gemm_batch_strided: N N n n n alpha a n 0 b n 0 half c n 9999 1
symm symm: L U n n alpha a n b n half c n
symm hemm: R L n n alpha a n b n half c n
syrk syrk: U N n n alpha a n half c n
syrk herk: L C n n real a n rhalf c n
syr2k syr2k: L T n n alpha a n b n half c n
syr2k her2k: U N n n alpha a n b n rhalf c n
trmm trmm: L U N N n n alpha a n c n
trmm trmm: R L C N n n alpha a n c n
"""

# In each, c is replaced by the solution of a system with the matrix a, band or packed.
SOLVES = """
trsv trsv: L C N n a n c 1
trsv trsv: U N N n a n c 1
tbsv tbsv: L N N n 2 band n c 1
tbsv tbsv: L C N n 2 band n c 1
tpsv tpsv: L N N n packed c 1
tpsv tpsv: L T N n packed c 1
trsm trsm: L U N N n n alpha a n c n
trsm trsm: R L C N n n alpha a n c n
gesv gesv: n n a n pivots c n info
getrs getrs: C n n a n pivots c n info
posv posv: L n n a n c n info
posv posv: U n 1 a n c n info
gels gels: N n n n a n c n work 20000 info
"""


def entries(table, letter):
    for line in table.strip().splitlines():
        names, words = line.split(":")
        yield names.split()[letter in "cz"], words.split()


def result(letter, name, words, n, operands, scales):
    """Returns c after a call in which each operand is scaled by its own power of two."""
    values = {key: times(it, scales.get(key, 0)) for key, it in operands.items()}
    half = np.full(1, 0.5, TYPES[letter])
    values |= {"n": n, "half": half, "rhalf": half.real.copy(), "real": values["alpha"].real.copy()}
    values |= {"pivots": np.arange(1, n + 1, dtype=np.int32), "info": np.zeros(1, np.int32)}
    values["work"] = np.zeros(20000, TYPES[letter])
    if name == "getrs":
        call(letter + "getrf", n, n, values["a"], n, values["pivots"], values["info"])
    arguments = [int(it) if it.isdigit() else values.get(it, it) for it in words]
    assert not call(letter + name, *arguments) and not values["info"][0], (name, words, scales)
    return values["c"]


@pytest.mark.parametrize("n", [3, 21, 70])
def test_a_product_scales_with_its_factors(letter, n):
    operands = {key: random(letter, n, n, seed=ord(key)) / 2 for key in "abc"}
    operands["alpha"] = random(letter, 1)
    for name, words in entries(PRODUCTS, letter):
        in_place = name in ("scal", "trmv", "tbmv", "tpmv", "trmm")
        factors = ["alpha" if it == "real" else it for it in words if it in ("alpha", "real")]
        factors += [it for it in words if it in ("a", "b")] + ["c"] * in_place
        factors += ["a"] * (name in ("syr", "her", "spr", "hpr", "syrk", "herk"))
        part = np.s_[:, 0] if "1" in words and in_place else np.s_[:]
        wanted = result(letter, name, words, n, operands, {})[part]
        for exponent, first, second in itertools.product(exponents(letter), factors, factors):
            # One factor is at an extreme, and another may make up for it.
            scales = {second: -exponent // factors.count(second) + np.sign(exponent) * 2}
            scales[first] = exponent // factors.count(first)
            total = sum(scales.get(it, 0) for it in factors)
            scales = scales if in_place else scales | {"c": total}
            got = result(letter, name, words, n, operands, scales)[part]
            assert_close(times(got, -total), wanted, letter, name, words, scales)


@pytest.mark.parametrize("n", [3, 8, 21, 70])
def test_a_solution_scales_with_its_system(letter, n):
    a = random(letter, n, n) + 2 * n**0.5 * np.eye(n, dtype=TYPES[letter])
    a = np.asfortranarray(a + a.conj().T) / 8
    band = np.column_stack([np.roll(column, -at) for at, column in enumerate(a.T)])
    operands = {"a": a, "band": band, "packed": a.T[np.triu_indices(n)]}
    operands |= {"c": random(letter, n, n), "alpha": random(letter, 1)}
    for name, words in entries(SOLVES, letter):
        part = np.s_[:, 0] if "1" in words else np.s_[:]
        wanted = result(letter, name, words, n, operands, {})[part]
        for exponent in exponents(letter):
            for left, right in ((exponent, exponent), (0, exponent), (-exponent, 0)):
                scales = {"a": left, "band": left, "packed": left, "c": right}
                got = result(letter, name, words, n, operands, scales)[part]
                assert_close(times(got, left - right), wanted, letter, name, words, scales)


@pytest.mark.parametrize("shape", [(3, 2), (21, 8), (90, 70)])
def test_orthogonal_transformations_are_right_up_to_the_largest_norm(letter, shape):
    (m, n), limits = shape, np.finfo(TYPES[letter])
    # The columns have length 0.9 and are close to the first axis, which is the worst case.
    plain = random(letter, m, n) + 2 * m**0.5 * np.eye(m, 1, dtype=TYPES[letter])
    plain += 2 * m**0.5 * np.eye(m, n, dtype=TYPES[letter]) / 4
    plain = np.asfortranarray(0.9 * plain / np.linalg.norm(plain, axis=0))
    work, info = np.zeros(20000, TYPES[letter]), np.zeros(1, np.int32)
    apply, adjoint = ("unmqr", "C") if letter in "cz" else ("ormqr", "T")

    def results(exponent):
        def run(name, *arguments):
            assert not call(letter + name, *arguments, work, len(work), info), (name, exponent)

        a, left, tau = times(plain, exponent), times(plain, exponent), np.zeros(n, TYPES[letter])
        right = times(plain.conj().T, exponent)
        run("geqrf", m, n, a, m, tau)
        run(apply, "L", adjoint, m, n, n, a, m, tau, left, m)
        run(apply, "R", "N", n, m, n, a, m, tau, right, n)
        found = [np.tril(a, -1), tau, *(times(it, -exponent) for it in (np.triu(a), left, right))]
        for trans, matrix in itertools.product(("N", adjoint), (plain, plain.conj().T)):
            a, b = times(matrix, exponent), times(plain[:, :1], exponent)
            run("gels", trans, *a.shape, 1, a, len(a), b, m)
            found.append(b[: a.shape[trans == "N"]])
        return found

    wanted = results(0)
    for exponent in (*exponents(letter), limits.maxexp):
        for index, pair in enumerate(zip(results(exponent), wanted, strict=True)):
            assert_close(*pair, letter, index, exponent)


@pytest.mark.parametrize("n", [1, 7, 300])
def test_reductions_and_rotations_scale_with_their_vectors(letter, n):
    x, y, limits = random(letter, n), random(letter, n, seed=2), np.finfo(TYPES[letter])
    mixed = {"c": "sc", "z": "dz"}.get(letter, letter)

    real = np.ctypeslib.as_ctypes_type(limits.dtype)

    def value(name, *arrays, kind=real, output=()):
        function = VITRUM["cblas_" + name]
        function.restype = kind
        words = [word for it in arrays for word in (it.ctypes, 1)]
        return function(n, *words, *(it.ctypes for it in output))

    def dot(x, y):
        output = np.zeros(1, x.dtype)
        if letter in "sd":
            return output + value(letter + "dot", x, y)
        value(letter + "dotc_sub", x, y, output=[output])
        return output

    def results(exponent):
        a, b = times(x, exponent), times(y, exponent)
        sizes = np.array([value(mixed + "nrm2", a), value(mixed + "asum", a / 8)], limits.dtype)
        found = [sizes, dot(a, y), dot(times(x, -exponent), b), a, b]
        index = value(f"i{letter}amax", a, kind=ctypes.c_size_t)
        c, s = np.array([[0.6], [0.8]], limits.dtype)
        assert not call({"c": "cs", "z": "zd"}.get(letter, letter) + "rot", n, a, 1, b, 1, c, s)
        if letter in "sd":
            assert not call(letter + "rotm", n, a, 1, b, 1, np.array([0, 0, 0.5, -0.5, 0], x.dtype))
        return index, [times(it, -exponent * (at != 2)) for at, it in enumerate(found)]

    index, wanted = results(0)
    for exponent in exponents(letter):
        assert results(exponent)[0] == index
        for pair in zip(results(exponent)[1], wanted, strict=True):
            assert_close(*pair, letter, exponent)
    # Here the sum of a complex element's parts overflows, though each is finite.
    top = times(x, limits.maxexp)
    assert value(f"i{letter}amax", top, kind=ctypes.c_size_t) == index


def test_a_modified_rotation_zeroes_its_second_element_at_any_scale(letter):
    dtype = np.finfo(TYPES[letter]).dtype
    name = "srotmg" if dtype == np.float32 else "drotmg"
    for weight, size, (x, y) in itertools.product(
        [0, *exponents(letter)], [0, *exponents(letter)], [(0.7, 0.2), (0.2, -0.7)]
    ):
        # The result's first element carries the length, but for a weight near 1.
        if not exponents(letter)[0] <= weight // 2 + size <= exponents(letter)[1]:
            continue
        d1, d2, x1, y1 = times(np.array([[1], [2], [x], [y]], dtype), [[weight]] * 2 + [[size]] * 2)
        d1, d2, x1, y1, param = d1.copy(), d2.copy(), x1.copy(), y1.copy(), np.zeros(5, dtype)
        assert not call(name, d1, d2, x1, y1, param), (weight, size)
        length = np.sqrt(d1) * times(abs(x1), -size - weight // 2) / 2 ** (weight % 2 / 2)
        assert_close(length, [(x * x + 2 * y * y) ** 0.5], letter, weight, size)
        first, second = np.array([[x], [y]], dtype)
        call(name[:-1], 1, first, 1, second, 1, param)
        assert_close(
            np.sqrt([d1, d2]) * abs(times(np.array([first, second]), -(weight // 2))),
            [length * 2 ** (weight % 2 / 2), [0]],
            letter,
            weight,
            size,
        )


def test_a_reflector_is_right_up_to_the_largest_norm(letter):
    info = np.finfo(TYPES[letter])
    for size in (info.max * 0.6, info.smallest_subnormal * 3):
        a, tau = np.full((2, 1), size, TYPES[letter]), np.zeros(1, TYPES[letter])
        assert not call(letter + "geqrf", 2, 1, a, 2, tau, tau.copy(), 1, 0)
        assert_close(np.array([a[1, 0], tau[0]]), [2**0.5 - 1, 1 + 0.5**0.5], letter)
        assert abs(-a[0, 0].real - 2**0.5 * size) <= max(1e-5 * size, info.smallest_subnormal)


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
