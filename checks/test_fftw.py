"""libvitrum.so's transforms against Debian's FFTW."""

import ctypes
import subprocess
from ctypes import byref, c_int, c_int64, c_void_p
from pathlib import Path

import numpy as np
import pytest
from conftest import RELEASE

ROOT = Path(__file__).parent.parent
LIBRARY = RELEASE / "libvitrum.so"
TYPES = {"float32": 1, "float64": 2, "complex64": 3, "complex128": 4}
FFTW_ESTIMATE = 64
SHAPES = [
    *[(n,) for n in (1, 2, 3, 30, 64, 243, 1000, 1009, 2018, 4096, 10007, 65536, 100003)],
    *[(5, 7), (64, 48), (127, 250), (3, 5, 7), (32, 17, 40)],
]


def pointer(array):
    return c_void_p(array.ctypes.data)


def steps(array):
    return [stride // array.itemsize for stride in array.strides]


def random(shape, dtype):
    parts = np.random.default_rng(1).uniform(-1, 1, (2, *shape))
    return (parts[0] + 1j * parts[1] if np.dtype(dtype).kind == "c" else parts[0]).astype(dtype)


def spread(array):
    """The same values in column-major order, with a gap after each."""
    view = np.zeros((2, *array.shape), array.dtype, order="F")[0]
    view[...] = array
    return view


def fftw(source, target, shape, sign):
    """Transforms a packed batch into `target`."""
    prefix, library = ("fftwf", "fftw3f") if source.real.itemsize == 4 else ("fftw", "fftw3")
    library = ctypes.CDLL(f"lib{library}.so.3")
    suffix = {"cc": "", "fc": "_r2c", "cf": "_c2r"}[source.dtype.kind + target.dtype.kind]
    planner = library[f"{prefix}_plan_many_dft{suffix}"]
    planner.restype = c_void_p
    source = source.copy()  # FFTW's real inverse overwrites its input.
    arrays = [arg for it in (source, target) for arg in (pointer(it), None, 1, it[0].size)]
    options = [FFTW_ESTIMATE] if suffix else [sign, FFTW_ESTIMATE]
    plan = c_void_p(planner(len(shape), (c_int * 3)(*shape), len(source), *arrays, *options))
    assert plan
    library[f"{prefix}_execute"](plan)
    library[f"{prefix}_destroy_plan"](plan)
    return target


def layout(array):
    distance, *strides = steps(array)
    return (c_int64 * 4)(*[*strides, 0, 0][:3], distance)


def assert_close(ours, theirs):
    error = np.linalg.norm(ours - theirs) / np.linalg.norm(theirs)
    assert error < 10 * np.finfo(ours.dtype).eps


@pytest.mark.parametrize("arrange", [np.copy, spread])
@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("shape", SHAPES, ids=str)
def test_both_directions_agree(shape, dtype, arrange):
    signal = random((3, *shape), dtype)
    bins = shape[-1] if signal.dtype.kind == "c" else shape[-1] // 2 + 1
    spectrum = np.zeros((3, *shape[:-1], bins), np.result_type(dtype, np.complex64))
    x, y = arrange(signal), arrange(spectrum)
    vitrum, plan = ctypes.CDLL(LIBRARY), c_void_p()
    sizes = len(shape), (c_int64 * 3)(*shape), c_int64(3)
    assert vitrum.vitrum_fft_create(byref(plan), TYPES[dtype], *sizes, layout(x), layout(y)) == 0

    assert vitrum.vitrum_fft_forward(plan, pointer(x), pointer(y)) == 0
    assert_close(y, fftw(signal, spectrum, shape, -1))

    y[...] = spectrum
    assert vitrum.vitrum_fft_inverse(plan, pointer(y), pointer(x)) == 0
    assert_close(x, fftw(spectrum, signal, shape, 1))
    assert vitrum.vitrum_fft_destroy(plan) == 0


@pytest.mark.parametrize("sign", [-1, 1])
def test_the_header_makes_a_library_with_fftws_names(sign, tmp_path):
    path = tmp_path / "adapter.so"
    flags = ["-shared", "-fPIC", "-Wall", "-Wextra", "-Werror", f"-Wl,-rpath,{LIBRARY.parent}"]
    sources = ["-DVITRUM_FFTW_EXPORT", "-xc", ROOT / "include/compat/fftw3.h", "-xnone", LIBRARY]
    subprocess.run(["cc", *flags, *sources, "-o", path], check=True)
    adapter = ctypes.CDLL(path)
    adapter.fftw_plan_dft_1d.restype = c_void_p
    x, y = random((1, 1009), "complex128"), np.zeros((1, 1009), "complex128")
    plan = c_void_p(adapter.fftw_plan_dft_1d(1009, pointer(x), pointer(y), sign, 0))
    adapter.fftw_execute(plan)
    adapter.fftw_destroy_plan(plan)
    assert_close(y, fftw(x, np.zeros_like(y), (1009,), sign))
