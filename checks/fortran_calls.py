"""Calls BLAS and LAPACK by their Fortran names, on NumPy's arrays."""

import ctypes
import platform

import numpy as np
from conftest import RELEASE, SYSTEM

TYPES = {"s": np.float32, "d": np.float64, "c": np.complex64, "z": np.complex128}
VITRUM = ctypes.CDLL(RELEASE / "libvitrum.so")
ctypes.CDLL(SYSTEM / "blas/libblas.so.3")
REFERENCE = ctypes.CDLL(SYSTEM / "lapack/liblapack.so.3")
LIBM = ctypes.CDLL("libm.so.6")
# Invalid, division by zero, and overflow.
SERIOUS = 0b1101 if platform.machine() == "x86_64" else 0b111


def call(name, *arguments, library=VITRUM):
    """Passes all by address, and returns the serious flags that were raised."""
    arrays = [np.array(it, np.int32) if isinstance(it, int) else it for it in arguments]
    words = [it.encode() if isinstance(it, str) else getattr(it, "ctypes", None) for it in arrays]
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


def assert_close(got, wanted, letter, *case):
    bound = 2000 * np.finfo(TYPES[letter]).eps * np.abs(wanted).max()
    assert np.abs(got - wanted).max() <= bound, case
