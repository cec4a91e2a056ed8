"""Singular matrices, NaN and graded rows, beside the reference BLAS and LAPACK."""

import itertools

import numpy as np
import pytest
from fortran_calls import REFERENCE, TYPES, VITRUM, assert_close, call, random, times

pytestmark = pytest.mark.parametrize("letter", TYPES)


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


def test_an_update_of_rank_two_spreads_nan_as_the_reference_does(letter):
    values = np.array([0, 1, np.nan, np.inf], TYPES[letter])
    choices = np.random.default_rng(4).choice(4, (60, 2, 9), p=[0.45, 0.45, 0.05, 0.05])
    names = ["syr2", "spr2"] if letter in "sd" else ["her2", "hpr2"]
    for (x, y), name, uplo in itertools.product(values[choices], names, "UL"):
        ours, theirs = np.zeros((2, 81), TYPES[letter])
        for a, library in ((ours, VITRUM), (theirs, REFERENCE)):
            call(letter + name, uplo, 9, values[1:], x, 1, y, 1, a, 9, library=library)
        assert (np.isnan(ours) == np.isnan(theirs)).all()
