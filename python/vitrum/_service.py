"""The service functions. Settings are global, and a call beats the environment."""

import ctypes
import enum
import operator
import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, TypeVar

from ._error import Error
from ._native import library

_Name = TypeVar("_Name", bound=str)
_FpmathMode = Literal["strict", "bf16", "f16", "any", "tf32"]
_Hints = Literal["no_hints", "prefer_ymm"]

# The numbers are those of vitrum.h. Where two names share one, the first is the one given back.
_FPMATH_MODES: dict[_FpmathMode, int] = {"strict": 0, "bf16": 1, "f16": 2, "any": 3, "tf32": 4}
_HINTS: dict[_Hints, int] = {"no_hints": 0, "prefer_ymm": 1}
_ISAS = {
    "default": 0x0,
    "sse41": 0x1,
    "avx": 0x3,
    "avx2": 0x7,
    "avx2_vnni": 0xF,
    "avx2_vnni_2": 0x1F,
    "avx512_core": 0x27,
    "avx512_core_vnni": 0x67,
    "avx512_core_bf16": 0xE7,
    "avx10_1_512": 0x1EF,
    "avx10_1_512_amx": 0xFEF,
    "avx10_1_512_amx_fp16": 0x1FEF,
    "avx512_core_fp16": 0x1EF,
    "avx512_core_amx": 0xFEF,
    "avx512_core_amx_fp16": 0x1FEF,
    "neon": 0x1000_0000,
}


class JitProfiling(enum.IntFlag):
    """Which profilers are told of each generated kernel."""

    __module__ = "vitrum"

    NONE = 0
    VTUNE = 1
    LINUX_PERFMAP = 2
    LINUX_JITDUMP = 4
    LINUX_PERF = 6
    LINUX_JITDUMP_USE_TSC = 8


@dataclass(frozen=True)
class Version:
    """The library's version, its git commit or "N/A", and its runtimes by oneDNN's numbers."""

    __module__ = "vitrum"

    major: int
    minor: int
    patch: int
    hash: str
    cpu_runtime: int
    gpu_runtime: int

    def __str__(self) -> str:
        return f"{self.major}.{self.minor}.{self.patch}"


class _CVersion(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_int) for name in ("major", "minor", "patch")),
        ("hash", ctypes.c_char_p),
        *((name, ctypes.c_uint) for name in ("cpu_runtime", "gpu_runtime")),
    )


def _call(name: str, *arguments: object) -> int:
    return int(library()[f"vitrum_{name}"](*arguments))


def _text(name: str, *arguments: object) -> str:
    function = library()[f"vitrum_{name}"]
    function.restype = ctypes.c_char_p
    return bytes(function(*arguments)).decode(errors="replace")


def _checked(name: str, *arguments: object) -> None:
    if status := _call(name, *arguments):
        raise Error(_text("last_error"), _text("status_name", status))


def _path(name: str, path: str | os.PathLike[str]) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise Error(f"{name} is {path!r}, but a path has no zero byte", "invalid_arguments")
    return encoded


def _int(what: str, value: int) -> int:
    """ctypes would drop the high bits in silence."""
    value = operator.index(value)
    if ctypes.c_int(value).value != value:
        raise Error(f"{what} is {value}, which is out of range", "invalid_arguments")
    return value


def _number(what: str, name: str, numbers: Mapping[_Name, int]) -> int:
    for known, number in numbers.items():
        if known == str(name).strip().lower():
            return number
    raise Error(f"{what} is {name!r}, but must be one of {', '.join(numbers)}", "invalid_arguments")


def _name(number: int, numbers: Mapping[_Name, int]) -> _Name:
    for name, known in numbers.items():
        if known == number:
            return name
    raise Error(f"libvitrum.so answered {number:#x}, which this package is too old to name")


def version_of(copy: ctypes.CDLL) -> Version:
    function = copy["vitrum_version"]
    function.restype = ctypes.POINTER(_CVersion)
    it = function().contents
    return Version(it.major, it.minor, it.patch, it.hash.decode(), it.cpu_runtime, it.gpu_runtime)


def version() -> Version:
    """The version of the library that the other functions act on."""
    return version_of(library())


def set_verbose(level: int) -> None:
    """0 logs nothing, 1 executions and rejected calls, 2 also creation and compilation."""
    _checked("set_verbose", _int("level", level))


def onednn_verbose(level: int) -> None:
    """As `set_verbose`, and the default format becomes oneDNN's."""
    _checked("onednn_verbose", _int("level", level))


def mkl_verbose(mode: int) -> int:
    """0 is off, and 1 and 2 log calls, by default in oneMKL's format. Returns the new mode."""
    if (new := _call("mkl_verbose", _int("mode", mode))) < 0:
        raise Error(_text("last_error"), "invalid_arguments")
    return new


def set_num_threads(count: int) -> None:
    """The most threads that one call may use, the caller's included: 1 to 1024."""
    _checked("set_num_threads", _int("count", count))


def get_num_threads() -> int:
    """The most threads that one call may use. Small calls use fewer."""
    return _call("get_num_threads")


def set_default_fpmath_mode(mode: _FpmathMode) -> None:
    """Names the narrower type that f32 work may use from now on. It never touches f64."""
    _checked("set_default_fpmath_mode", _number("mode", mode, _FPMATH_MODES))


def get_default_fpmath_mode() -> _FpmathMode:
    """The narrower type that f32 work may use."""
    mode = ctypes.c_uint()
    _checked("get_default_fpmath_mode", ctypes.byref(mode))
    return _name(mode.value, _FPMATH_MODES)


def set_max_cpu_isa(isa: str) -> None:
    """Caps the ISA, as at "avx2". Succeeds once, and only before the ISA is first used or read."""
    _checked("set_max_cpu_isa", _number("isa", isa, _ISAS))


def get_effective_cpu_isa() -> str:
    """The highest ISA that both the machine and the cap allow. This fixes the cap and the hints."""
    number = _call("get_effective_cpu_isa")
    return _name(number, _ISAS) if number else "baseline"


def set_cpu_isa_hints(hints: _Hints) -> None:
    """Succeeds once, and only before the hints are first used or read."""
    _checked("set_cpu_isa_hints", _number("hints", hints, _HINTS))


def get_cpu_isa_hints() -> _Hints:
    """This fixes the hints."""
    return _name(_call("get_cpu_isa_hints"), _HINTS)


def set_jit_dump(enable: bool) -> None:
    """Whether to write each kernel that is made afterwards to vitrum_dump_NAME.bin."""
    _checked("set_jit_dump", _int("enable", enable))


def set_jit_debug(enable: bool) -> None:
    """Whether to announce each kernel that is made afterwards to GDB."""
    _checked("set_jit_debug", _int("enable", enable))


def set_jit_profiling_flags(flags: JitProfiling | int) -> None:
    """Chooses the profilers that are told of each kernel. The default is VTUNE."""
    _checked("set_jit_profiling_flags", _int("flags", flags))


def set_jit_profiling_jitdumpdir(folder: str | os.PathLike[str] | None) -> None:
    """The jitdump goes under `folder`/.debug/jit. None restores the order JITDUMPDIR, HOME, "."."""
    _checked("set_jit_profiling_jitdumpdir", None if folder is None else _path("folder", folder))


def set_verbose_output(path: str | os.PathLike[str]) -> None:
    """Appends the log to this file from now on. It does not turn the log on."""
    _checked("set_verbose_output", _path("path", path))
