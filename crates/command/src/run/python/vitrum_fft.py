"""Runs or counts the transforms that are compiled into NumPy and SciPy, through the tap.

Only the innermost functions are replaced, so arguments are still checked by the packages' own code.
Whatever is unusual here goes to the function that was replaced, which also raises every error.
"""

import ctypes
import functools
import itertools
import math
import os
from collections.abc import Callable
from ctypes import c_bool, c_double, c_int, c_int64, c_size_t, c_uint64, c_void_p
from operator import index
from time import perf_counter_ns
from typing import Any, NamedTuple

import numpy as np

Array = Any
Axes = tuple[int, ...]

# The kinds of vitrum_fft.h. A cosine or sine transform adds its type.
FORWARD, INVERSE, COSINE, SINE = 1, 2, 2, 6
# What the tap gives if the input may be gone. 0 is a success.
FAILED = 2
MAX_CACHED_BYTES, MAX_CACHED_PLANS = 128 << 20, 1024
# An array keeps its data's address right after the header that every object has.
DATA = object.__basicsize__
F32, F64, C64, C128 = map(np.dtype, "fdFD")
LETTERS = {F32: "s", F64: "d", C64: "c", C128: "z"}
COMPLEX = {F32: C64, F64: C128, C64: C64, C128: C128}
REAL = {F32: F32, F64: F64, C64: F32, C128: F64}
# What bad arguments raise on the way to a plan.
UNUSUAL = (TypeError, ValueError, LookupError, AttributeError, ArithmeticError, MemoryError)


def native(library: ctypes.CDLL, name: str, returns: Any, *arguments: Any) -> Any:
    function = library[f"vitrum_internal_transform_{name}"]
    function.restype, function.argtypes = returns, arguments
    return function


# Only running a transform takes long enough to let go of the GIL.
quick = ctypes.PyDLL(None)
new = native(quick, "new", c_void_p, c_int, c_size_t, c_void_p, c_double, c_bool, c_bool, c_void_p)
count = native(quick, "count", None, c_void_p, c_int, c_uint64)
run = native(ctypes.CDLL(None), "run", c_int, c_void_p, c_void_p, c_void_p, c_int)
probe = np.empty(1)
COMPUTES = (
    "VITRUM_INTERNAL_LIBRARY" in os.environ
    and c_void_p.from_address(id(probe) + DATA).value == probe.ctypes.data
)


class Plan:
    """The tap's record of a transform. Its handle is None if there can be none."""

    # The module's names may be gone before the last plan is.
    free = native(quick, "free", None, c_void_p)
    handle = None

    def __init__(
        self, a: Array, out: Array, axes: Axes, kind: int, scaling: tuple[float, bool] | None
    ) -> None:
        """With no scaling, it is only for counting."""
        signal, self.bytes = out if kind == INVERSE else a, c_size_t()
        transformed = [range(a.ndim)[axis] for axis in axes]
        order = [axis for axis in range(a.ndim) if axis not in transformed] + transformed
        steps = [[divmod(it.strides[axis], it.itemsize) for it in (a, out)] for axis in order]
        if scaling and (len(order) != a.ndim or any(rest for pair in steps for _, rest in pair)):
            return
        words = [
            word
            for axis, (read, written) in zip(order, steps, strict=True)
            for word in (signal.shape[axis], read[0], written[0], kind * (axis in transformed))
        ]
        # A result has the precision that was used, which an input may lack.
        letter = LETTERS[(COMPLEX if signal.dtype.kind == "c" else REAL)[out.dtype]]
        self.handle = new(
            ord(letter),
            len(order),
            (c_int64 * len(words))(*words),
            *scaling or (1.0, False),
            a is out,
            scaling and ctypes.byref(self.bytes),
        )

    def __del__(self) -> None:
        if self.handle:
            self.free(self.handle)


class Job(NamedTuple):
    """A call that vitrum can do. The arrays' types and shapes suit one another."""

    a: Array
    out: Array
    axes: Axes
    kind: int
    scale: float
    threads: int
    is_orthogonal: bool = False
    # Makes the result from `out`.
    finish: Callable[[Array], Array] | None = None


plans: dict[object, Plan] = {}
# By the arguments of a call that has been made before: its plan, its result's shape and type, and more of its job.
shortcuts: dict[object, tuple[Plan, Axes, Any, int, Callable[[Array], Array] | None]] = {}
cached_bytes = 0


def keep(key: object, plan: Plan) -> Plan:
    global cached_bytes
    if plan.bytes.value <= MAX_CACHED_BYTES:
        cached_bytes += plan.bytes.value
        if cached_bytes > MAX_CACHED_BYTES or len(plans) + len(shortcuts) >= MAX_CACHED_PLANS:
            plans.clear()
            shortcuts.clear()
            cached_bytes = plan.bytes.value
        plans[key] = plan
    return plan


class LostInputError(Exception):
    """A transform in place has stopped halfway."""


def compute(ours: Callable[..., Job | None], args: tuple[Any, ...]) -> Array:
    """Gives the result, or None with the input as it was."""
    a, call = args[0], None
    if type(a) is not np.ndarray:
        return None
    try:
        # 8.0 is equal to 8, but is no length.
        call = (ours, a.dtype, a.shape, a.strides, args[1:], *map(type, args))
        known = shortcuts.get(call)
    except TypeError:
        known = call = None
    if known:
        plan, shape, dtype, threads, finish = known
        out = np.empty(shape, dtype)
    elif a.size and (job := ours(*args)):
        a, out, axes, kind, scale, threads, ortho, finish = job
        key = (
            a.dtype,
            a.shape,
            a.strides,
            out.dtype,
            out.shape,
            out.strides,
            *job[2:5],
            ortho,
            a is out,
        )
        plan = plans.get(key) or keep(key, Plan(a, out, axes, kind, (scale, ortho)))
        if plan.handle is None:
            return None
        # An array among the other arguments cannot be hashed, so here `out` is new.
        if call and a is args[0] and out.flags.c_contiguous and key in plans:
            shortcuts[call] = (plan, out.shape, out.dtype, threads, finish)
    else:
        return None
    if outcome := run(plan.handle, id(a) + DATA, id(out) + DATA, threads):
        if outcome == FAILED:
            raise LostInputError
        return None
    return finish(out) if finish else out


def named_like(own: Callable[..., Array], function: Callable[..., Array]) -> Callable[..., Array]:
    """Pickles find a function by its module and its name."""
    functools.update_wrapper(function, own)
    function.__qualname__ = own.__name__
    return function


def replacing(
    own: Callable[..., Array],
    ours: Callable[..., Job | None],
    describe: Callable[..., tuple[Array, Axes, int, int]],
) -> Callable[..., Array]:
    """`describe` takes the result first, and gives the input, axes, kind and threads to count a call by."""

    def transform(*args: Any, **options: Any) -> Array:
        if COMPUTES and not options:
            try:
                if (result := compute(ours, args)) is not None:
                    return result
            except UNUSUAL:
                pass
            except LostInputError:
                raise MemoryError("there is no memory to finish a transform in place") from None
        began = perf_counter_ns()
        result = own(*args, **options)
        ns = perf_counter_ns() - began
        try:
            a, axes, kind, threads = describe(result, *args, **options)
            key = (a.dtype, a.shape, result.dtype, result.shape, axes, kind, a is result)
            plan = plans.get(key) or keep(key, Plan(a, result, axes, kind, None))
            if plan.handle and result.size:
                count(plan.handle, threads, ns)
        except UNUSUAL:
            pass
        return result

    return named_like(own, transform)


def resized(shape: Axes, axis: int, length: int) -> Axes:
    if len(shape) == 1:
        return (length,)
    lengths = list(shape)
    lengths[axis] = length
    return tuple(lengths)


def fitted(a: Array, axis: int, length: int, dtype: Any) -> Array:
    """The same numbers in this type, cut or padded with zeros along an axis."""
    if a.shape[axis] == length:
        return a if a.dtype is dtype else a.astype(dtype)
    common = (slice(None),) * (axis % a.ndim) + (slice(min(length, a.shape[axis])),)
    if a.shape[axis] > length:
        return a[common].astype(dtype, copy=False)
    padded = np.zeros_like(a, dtype, shape=resized(a.shape, axis, length))
    padded[common] = a
    return padded


def can_take(out: Array, dtype: Any, shape: Axes) -> bool:
    """Whether an array that the caller has given suits a result."""
    return (
        type(out) is np.ndarray and out.flags.writeable and (out.dtype, out.shape) == (dtype, shape)
    )


def filling(out: Array) -> Callable[[Array], Array]:
    def finish(result: Array) -> Array:
        out[...] = result
        return out

    return finish


def numpy_line(
    a: Array,
    n: int,
    axis: int,
    is_real: bool,
    is_forward: bool,
    scale: float,
    dtype: Any,
    out: Array,
) -> Job | None:
    """A transform of NumPy's, in the precision of `dtype`."""
    if n < 1:
        return None
    read = written = n
    source = target = COMPLEX[dtype]
    if is_real and is_forward:
        if a.dtype.kind == "c":
            return None
        source, written = REAL[dtype], n // 2 + 1
    elif is_real:
        target, read = REAL[dtype], n // 2 + 1
    shape, finish = resized(a.shape, axis, written), None
    if out is not None and not can_take(out, target, shape):
        return None
    # The input has to last, in case the call must be done again.
    if out is None or np.may_share_memory(a, out):
        out, finish = np.empty_like(a, target, shape=shape), None if out is None else filling(out)
    kind = FORWARD if is_forward else INVERSE
    return Job(fitted(a, axis, read, source), out, (axis,), kind, scale, 1, finish=finish)


def numpy_signal(a: Array, n: int, axis: int, is_real: bool) -> Array:
    """An array with the kind and shape of the signal that NumPy has padded or converted."""
    if a.shape[axis] == n and (a.dtype.kind == "c") != is_real:
        return a
    return np.broadcast_to(np.zeros((), F64 if is_real else C128), resized(a.shape, axis, n))


def numpy_2(
    a: Array,
    n: int,
    axis: int,
    is_real: bool,
    is_forward: bool,
    norm: str | None,
    out: Array = None,
) -> Job | None:
    if type(n) is bool:
        return None
    n = index(n)
    if norm is None or norm == "backward":
        scale = 1.0 if is_forward else 1 / n
    else:
        scale = {"ortho": 1 / math.sqrt(n), "forward": 1 / n if is_forward else 1.0}[norm]
    dtype = F64 if a.dtype.kind in "biu" else a.dtype
    return numpy_line(a, n, index(axis), is_real, is_forward, scale, dtype, out)


def numpy_2_call(
    _result: Array, a: Array, n: int, axis: int, is_real: bool, is_forward: bool, *_: Any
) -> tuple[Array, Axes, int, int]:
    signal = numpy_signal(a, n, axis, is_real) if is_forward else a
    return signal, (axis,), FORWARD if is_forward else INVERSE, 1


def numpy_1(a: Array, is_real: bool, is_forward: bool, scale: float) -> Job | None:
    """Before version 2 the axis is the last, the precision is double, and a result is in C's order."""
    if a.dtype.kind not in "biufc" or a.dtype.char in "gG":
        return None
    n, is_halved = a.shape[-1], is_real and is_forward
    shape = resized(a.shape, -1, n // 2 + 1 if is_halved else n)
    out = np.empty(shape, F64 if is_real and not is_forward else C128)
    return numpy_line(a, n, -1, is_real, is_forward, float(scale), F64, out)


def numpy_1_call(
    result: Array, a: Array, is_real: bool, is_forward: bool, _: float
) -> tuple[Array, Axes, int, int]:
    return numpy_2_call(result, a, a.shape[-1], -1, is_real, is_forward)


def patch_numpy(module: Any) -> None:
    code = module._raw_fft.__code__
    names = code.co_varnames[: code.co_argcount]
    if names == ("a", "n", "axis", "is_real", "is_forward", "norm", "out"):
        transform = replacing(module._raw_fft, numpy_2, numpy_2_call)

        def _raw_fft(
            a: Array,
            n: int,
            axis: int,
            is_real: bool,
            is_forward: bool,
            norm: Any,
            out: Array = None,
        ) -> Array:
            return transform(a, n, axis, is_real, is_forward, norm, out)

        module._raw_fft = named_like(module._raw_fft, _raw_fft)
    elif names == ("a", "n", "axis", "is_real", "is_forward", "inv_norm"):
        module.pfi.execute = replacing(module.pfi.execute, numpy_1, numpy_1_call)


def scipy_scale(norm: int, points: int) -> float:
    return 1.0 if norm == 0 else {1: 1 / math.sqrt(points), 2: 1 / points}[norm]


def points_of(shape: Axes, axes: Axes) -> int:
    return shape[axes[0]] if len(axes) == 1 else math.prod(shape[axis] for axis in axes)


def real_bins(shape: Axes, axes: Axes) -> tuple[slice, ...]:
    """The bins of a real signal's spectrum that are their own mirror images.

    The sign of their imaginary zero decides whether a negative one's phase is pi or -pi, so it has to be SciPy's.
    """
    bins = [slice(None)] * len(shape)
    for axis in axes:
        bins[axis] = slice(1) if shape[axis] % 2 else slice(0, None, shape[axis] // 2)
    return tuple(bins)


def conjugating(shape: Axes, axes: Axes) -> Callable[[Array], Array]:
    bins = real_bins(shape, axes)

    def finish(spectrum: Array) -> Array:
        np.conjugate(spectrum, spectrum).imag[bins] = 0.0
        return spectrum

    return finish


def mirroring(shape: Axes, axes: Axes, is_forward: bool) -> Callable[[Array], Array]:
    """Completes a real signal's spectrum from the first half of its last axis."""
    n, source, target = shape[axes[-1]], [slice(None)] * len(shape), [slice(None)] * len(shape)
    source[axes[-1]], target[axes[-1]] = slice((n - 1) // 2, 0, -1), slice(n // 2 + 1, None)
    # Along the other axes the first bin is its own image, and the rest are reversed.
    ways = [(slice(1), slice(1)), (slice(None, 0, -1), slice(1, None))]
    parts, bins = [], real_bins(shape, axes)
    for choice in itertools.product(ways, repeat=len(axes) - 1):
        for axis, way in zip(axes, choice, strict=False):
            source[axis], target[axis] = way
        parts.append((tuple(source), tuple(target)))

    def finish(spectrum: Array) -> Array:
        for source, target in parts:
            np.conjugate(spectrum[source], spectrum[target])
        if not is_forward:
            np.conjugate(spectrum, spectrum)
        spectrum.imag[bins] = -0.0
        return spectrum

    return finish


def c2c(a: Array, axes: Axes, is_forward: bool, norm: int, out: Array, threads: int) -> Job | None:
    axes, dtype = tuple(map(index, axes)), COMPLEX[a.dtype]
    scale = scipy_scale(norm, points_of(a.shape, axes)) if norm else 1.0
    if out is None:
        out = np.empty(a.shape, dtype)
    elif out is not a or a.dtype != dtype or not a.flags.writeable:
        return None
    if a.dtype == dtype:
        return Job(a, out, axes, FORWARD if is_forward else INVERSE, scale, threads)
    # Each axis doubles the parts of the mirror image.
    if len(axes) > 4:
        return None
    return Job(a, out, axes, FORWARD, scale, threads, finish=mirroring(a.shape, axes, is_forward))


def r2c(a: Array, axes: Axes, is_forward: bool, norm: int, out: Array, threads: int) -> Job | None:
    if out is not None or a.dtype != REAL[a.dtype]:
        return None
    axes = tuple(map(index, axes))
    out = np.empty(resized(a.shape, axes[-1], a.shape[axes[-1]] // 2 + 1), COMPLEX[a.dtype])
    scale = scipy_scale(norm, points_of(a.shape, axes))
    return Job(
        a,
        out,
        axes,
        FORWARD,
        scale,
        threads,
        finish=None if is_forward else conjugating(a.shape, axes),
    )


def c2r(
    a: Array, axes: Axes, n: int, is_forward: bool, norm: int, out: Array, threads: int
) -> Job | None:
    if out is not None or a.dtype != COMPLEX[a.dtype]:
        return None
    axes = tuple(map(index, axes))
    if n < 1 or a.shape[axes[-1]] != n // 2 + 1:
        return None
    out = np.empty(resized(a.shape, axes[-1], n), REAL[a.dtype])
    scale = scipy_scale(norm, points_of(out.shape, axes))
    return Job(a.conj() if is_forward else a, out, axes, INVERSE, scale, threads)


def trigonometric(own: Callable[..., Array], family: int) -> Callable[..., Array]:
    # Older versions weigh the wrong end of an orthogonal sine transform, and programs have its results.
    column = own(np.array([1.0, 0.0]), 2, (0,), 1, None, 1)
    weighs_alike = abs(column[0] ** 2 + column[1] ** 2 - 1) < 1e-9

    def ours(
        a: Array,
        kind: int,
        axes: Axes,
        norm: int,
        out: Array,
        threads: int,
        ortho: bool | None = None,
    ) -> Job | None:
        if a.dtype != REAL[a.dtype] or not 1 <= index(kind) <= 4:
            return None
        axes, ortho = (
            tuple(map(index, axes)),
            norm == 1 if ortho is None else {False: False, True: True}[ortho],
        )
        if ortho and not weighs_alike:
            return None
        if out is None:
            out = np.empty(a.shape, a.dtype)
        elif not can_take(out, a.dtype, a.shape) or out is not a and np.may_share_memory(a, out):
            return None
        more = 0 if kind != 1 else 1 if family == SINE else -1
        scale = scipy_scale(norm, math.prod(2 * (a.shape[axis] + more) for axis in axes))
        return Job(a, out, axes, family + kind, scale, threads, ortho)

    def describe(
        _result: Array, a: Array, kind: int, axes: Axes, *rest: Any
    ) -> tuple[Array, Axes, int, int]:
        return a, tuple(axes), family + kind, rest[2]

    return replacing(own, ours, describe)


def c2c_call(
    result: Array, a: Array, axes: Axes, is_forward: bool, *rest: Any
) -> tuple[Array, Axes, int, int]:
    return a, tuple(axes), FORWARD if is_forward or a.dtype != result.dtype else INVERSE, rest[2]


def patch_scipy(module: Any) -> None:
    module.c2c = replacing(module.c2c, c2c, c2c_call)
    module.r2c = replacing(
        module.r2c, r2c, lambda _, a, axes, *rest: (a, tuple(axes), FORWARD, rest[3])
    )
    module.c2r = replacing(
        module.c2r, c2r, lambda _, a, axes, *rest: (a, tuple(axes), INVERSE, rest[4])
    )
    module.dct, module.dst = trigonometric(module.dct, COSINE), trigonometric(module.dst, SINE)
