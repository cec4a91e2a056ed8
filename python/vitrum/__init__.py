"""See a program's BLAS, LAPACK and FFTW calls, and steer the kernels that run them.

Start the program with `python -m vitrum script.py`, or under `vitrum run` or `vitrum trace`:

    with vitrum.record() as calls:
        a @ b
    print(calls)
"""

import _vitrum_threadpoolctl  # noqa: F401

from ._calls import Calls
from ._calls import running_shell as _running_shell
from ._error import Error
from ._magic import load_ipython_extension
from ._record import record
from ._service import (
    JitProfiling,
    Version,
    get_cpu_isa_hints,
    get_default_fpmath_mode,
    get_effective_cpu_isa,
    get_num_threads,
    mkl_verbose,
    onednn_verbose,
    set_cpu_isa_hints,
    set_default_fpmath_mode,
    set_jit_debug,
    set_jit_dump,
    set_jit_profiling_flags,
    set_jit_profiling_jitdumpdir,
    set_max_cpu_isa,
    set_num_threads,
    set_verbose,
    set_verbose_output,
    version,
)

__all__ = [
    "Calls",
    "Error",
    "JitProfiling",
    "Version",
    "get_cpu_isa_hints",
    "get_default_fpmath_mode",
    "get_effective_cpu_isa",
    "get_num_threads",
    "load_ipython_extension",
    "mkl_verbose",
    "onednn_verbose",
    "record",
    "set_cpu_isa_hints",
    "set_default_fpmath_mode",
    "set_jit_debug",
    "set_jit_dump",
    "set_jit_profiling_flags",
    "set_jit_profiling_jitdumpdir",
    "set_max_cpu_isa",
    "set_num_threads",
    "set_verbose",
    "set_verbose_output",
    "version",
]

if (_shell := _running_shell()) is not None:
    load_ipython_extension(_shell)
