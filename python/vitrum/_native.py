"""Finds the wheel's command, the run that this process is part of, and libvitrum.so."""

import contextlib
import ctypes
import functools
import os
import subprocess
from pathlib import Path

from ._error import Error


@functools.cache
def command() -> Path:
    """The command that was installed with this package. One on PATH may be of another version."""
    # This takes longer to import than all the rest.
    from importlib import metadata

    # `pip install --target` moves it here, and leaves its list of files wrong.
    places = [Path(__file__).parent.parent / "bin/vitrum"]
    with contextlib.suppress(metadata.PackageNotFoundError):
        places += [
            Path(it.locate()) for it in metadata.files("vitrum") or [] if it.name == "vitrum"
        ]
    for place in places:
        if place.is_file():
            return place.resolve()
    raise Error("the command that belongs to this package is missing; install the wheel again")


def ask(*arguments: str, given: bytes = b"") -> str:
    """What the command prints."""
    done = subprocess.run([command(), *arguments], input=given, capture_output=True, check=False)
    if done.returncode != 0:
        complaint = done.stderr.decode(errors="replace").strip().removeprefix("vitrum: ")
        if done.returncode == 2 and complaint.startswith("error: "):
            usage = complaint.removeprefix("error: ").partition("\n\n")[0]
            raise Error(" ".join(usage.split()), "invalid_arguments")
        raise Error(complaint or f"`vitrum {arguments[0]}` ended with status {done.returncode}")
    return os.fsdecode(done.stdout).removesuffix("\n")


def told_to_tap(name: str) -> str | None:
    """What `run` or `trace` has set VITRUM_INTERNAL_<name> to, if the tap is in this process."""
    if not hasattr(ctypes.CDLL(None), "VITRUM_INTERNAL_TAP_2"):
        return None
    variable = f"VITRUM_INTERNAL_{name}"
    # The tap read it at the start, and the program may have cleared its environment since.
    with contextlib.suppress(OSError):
        for entry in os.fsdecode(Path("/proc/self/environ").read_bytes()).split("\0"):
            if entry.startswith(f"{variable}="):
                return entry.partition("=")[2]
    return os.environ.get(variable)


def _stand_in() -> str | None:
    """The copy that NumPy will load in place of the system's BLAS, if there is one."""
    folders = filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(":"))
    links = (Path(folder, "libblas.so.3") for folder in folders)
    found = next((it.resolve() for it in links if it.exists()), None)
    return str(found) if found and found.name == "libvitrum.so" else None


@functools.cache
def library() -> ctypes.CDLL:
    """Each copy of the library has its own settings, so this is the one that does the work."""
    # The loader matches this with the name inside each library, whatever its file is called.
    with contextlib.suppress(OSError):
        return ctypes.CDLL("libvitrum.so", os.RTLD_NOLOAD)
    # The tap will load this very path at the first call.
    path = told_to_tap("LIBRARY") or _stand_in() or ask("path", "lib")
    try:
        return ctypes.CDLL(path)
    except OSError as error:
        raise Error(f"cannot load {error}") from None
