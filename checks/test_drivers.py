"""The eigenvalue, SVD and least-squares drivers, where callers can tell them from the reference's."""

import itertools

import numpy as np
import pytest
from fortran_calls import REFERENCE, TYPES, VITRUM, call, random

pytestmark = pytest.mark.parametrize("letter", TYPES)

# Each driver's arguments. Those in brackets are only in the complex form.
DRIVERS = {
    "ev": "job uplo n a n w work lwork [rwork]",
    "evd": "job uplo n a n w work lwork [rwork] [lrwork] iwork liwork",
    "evr": "job A uplo n a n - - - - - found w u n ints work lwork [rwork] [lrwork] iwork liwork",
    "evx": "job A uplo n a n - - - - - found w u n work lwork [rwork] iwork ints",
    "gv": "1 job uplo n a n b n w work lwork [rwork]",
    "gvd": "1 job uplo n a n b n w work lwork [rwork] [lrwork] iwork liwork",
    "gvx": "1 job A uplo n a n b n - - - - - found w u n work lwork [rwork] iwork ints",
    "gesdd": "job m n a m w u m vt n work lwork [rwork] iwork",
    "gesvd": "job job m n a m w u m vt n work lwork [rwork]",
    "gelsd": "m n nrhs a m b long w cutoff found work lwork [rwork] iwork",
    "gelss": "m n nrhs a m b long w cutoff found work lwork [rwork]",
}


def drive(letter, stem, a, job, library=VITRUM, uplo="L", query=False, nrhs=1):
    """Returns every argument after the call. vitrum gets null for the scalars that are not read."""
    (m, n), dtype, real = a.shape, TYPES[letter], np.finfo(TYPES[letter]).dtype
    size = 8 if query else 9 * max(m, n) ** 2 + 9000
    given = {"job": job, "uplo": uplo, "m": m, "n": n, "long": max(m, n), "nrhs": nrhs}
    given |= {"a": a.copy(order="F"), "b": np.eye(max(m, n), dtype=dtype, order="F")}
    given |= {"u": np.zeros((m, m), dtype, "F"), "vt": np.zeros((n, n), dtype, "F")}
    given |= {"w": np.zeros(min(m, n), real), "cutoff": np.full(1, -1, real)}
    given |= {"work": np.zeros(size, dtype), "rwork": np.zeros(size, real)}
    given |= {name: np.zeros(size, np.int32) for name in ("iwork", "ints", "found", "info")}
    given |= dict.fromkeys(("lwork", "lrwork", "liwork"), -1 if query else size)
    given |= {"-": None if library is VITRUM else np.zeros(1, real), "1": 1, "A": "A"}
    words = [it.strip("[]") for it in DRIVERS[stem].split() if letter in "cz" or it[0] != "["]
    name = stem if stem.startswith("ge") else ("he" if letter in "cz" else "sy") + stem
    call(letter + name, *(given[it] for it in words), given["info"], library=library)
    return given


@pytest.mark.parametrize("stem", DRIVERS)
def test_a_query_gives_at_least_the_references_sizes(letter, stem):
    sides = (1, 2, 30, 100, 700)
    shapes = itertools.product(sides, sides) if "ge" in stem else zip(sides, sides, strict=True)
    jobs = {"gesdd": "NSAO", "gesvd": "NSA", "gelsd": "N", "gelss": "N"}.get(stem, "NV")
    for shape, job, nrhs in itertools.product(shapes, jobs, (1, 400)):
        a = np.zeros(shape, TYPES[letter])
        ours, theirs = (
            drive(letter, stem, a, job, it, "L", True, nrhs) for it in (VITRUM, REFERENCE)
        )
        assert ours["info"][0] == 0
        for name in ("work", "rwork", "iwork"):
            assert ours[name][0].real >= theirs[name][0].real, (shape, job, nrhs, name)


@pytest.mark.parametrize("stem", [it for it in DRIVERS if not it.startswith("gel")])
def test_values_are_the_references_and_so_are_most_signs(letter, stem):
    is_svd, agreed = stem.startswith("ge"), []
    for n, seed in itertools.product((2, 3, 7, 20), range(12)):
        shape = [(n, n), (4 * n, n), (n, n + n // 2), (n, 3 * n)][seed % 4] if is_svd else (n, n)
        a, job, uplo = random(letter, *shape, seed=seed), "S" if is_svd else "V", "LU"[seed % 2]
        ours, theirs = (drive(letter, stem, a, job, it, uplo) for it in (VITRUM, REFERENCE))
        assert np.allclose(ours["w"], theirs["w"], atol=1e-4)
        vectors = "u" if is_svd or stem[-1] in "rx" else "a"
        agreed.append(np.allclose(ours[vectors], theirs[vectors], atol=1e-2))
    # The reference's own signs from `evr` change with the last digit of its input.
    # In single precision, so do some from its other drivers.
    assert stem == "evr" or np.mean(agreed) >= (0.9 if letter in "dz" else 0.75)


@pytest.mark.parametrize("stem", DRIVERS)
def test_a_matrix_that_is_not_finite_gives_nan(letter, stem):
    for n, bad in itertools.product((2, 40), (np.nan, np.inf)):
        a = np.eye(n, dtype=TYPES[letter])
        a[1, 1] = bad
        done = drive(letter, stem, a, "N")
        assert np.isnan(done["w"]).all()
        if stem == "gesdd":
            assert done["info"][0] == (-4 if np.isnan(bad) else 0)
        if stem == "gelss":
            assert np.isnan(done["a"]).all()


@pytest.mark.parametrize("stem", ["gelsd", "gelss"])
def test_the_default_cutoff_is_the_references(letter, stem):
    for small in (0.3, 0.7, 1.5):
        a = np.diag([1, small * np.finfo(TYPES[letter]).eps]).astype(TYPES[letter])
        ours, theirs = (drive(letter, stem, a, "N", it)["found"][0] for it in (VITRUM, REFERENCE))
        assert ours == theirs


def test_gecon_leaves_a_nearly_null_vector_in_its_workspace(letter):
    """The reference's tgsyl reads it."""
    n, dtype, real = 6, TYPES[letter], np.finfo(TYPES[letter]).dtype
    a = np.triu(random(letter, n, n)) + 2 * np.eye(n, dtype=dtype)
    a[3, 3] = 1e-4
    work, rcond, spare = np.zeros(4 * n, dtype), np.zeros(1, real), np.zeros(4 * n)
    call(f"{letter}gecon", "1", n, np.asfortranarray(a), n, np.ones(1, real), rcond, work, spare, 0)
    vector = work[n : 2 * n]
    assert 0 < np.linalg.norm(a @ vector) < 1e-2 * np.linalg.norm(vector)
