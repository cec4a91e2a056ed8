"""Gets a region's calls back from the command. The collector's regions.rs is the other end."""

import contextlib
import json
import os
import socket
import warnings
from collections.abc import Iterator
from dataclasses import dataclass

from ._calls import Calls
from ._error import Error
from ._native import told_to_tap

_NOT_STARTED = (
    "vitrum.record() needs a program that was started under vitrum, as by "
    "`python -m vitrum script.py`, `vitrum run -- python script.py` or "
    "`vitrum trace -- python script.py`"
)


@dataclass
class _Mark:
    """A place in the log, with every call that had returned before it."""

    offset: int
    lost: int


def _mark(folder: str, since: _Mark | None, calls: Calls) -> _Mark:
    """Also adds this process's calls since an earlier mark to `calls`."""
    try:
        with socket.socket(socket.AF_UNIX) as command, command.makefile("rb") as answer:
            # The program's default is not meant for this, and a backlog takes time to write.
            command.settimeout(None)
            _connect(command, folder)
            first, _, rest = answer.readline().decode(errors="replace").strip().partition(" ")
            if not first.isdigit():
                raise OSError(f"it cannot write its log: {rest}" if rest else "it has ended")
            mark = _Mark(int(first), int(rest))
            if since:
                command.sendall(b"%d\n" % since.offset, socket.MSG_NOSIGNAL)
                if _gather(answer, calls) != mark.offset - since.offset:
                    raise OSError("it gave only a part of the log")
            return mark
    except OSError as error:
        raise Error(f"cannot get the calls from the vitrum command: {error}") from None


def _connect(command: socket.socket, folder: str) -> None:
    try:
        # A socket's path has room for only 107 bytes.
        opened = os.open(folder, os.O_PATH)
        try:
            command.connect(f"/proc/self/fd/{opened}/regions-1")
        finally:
            os.close(opened)
    except (FileNotFoundError, ConnectionRefusedError):
        raise OSError("it has ended, is on another machine, or is of another version") from None


def _gather(lines: Iterator[bytes], calls: Calls) -> int:
    """Returns how many bytes there were."""
    ours, size = b'"pid":%d,' % os.getpid(), 0
    for line in lines:
        size += len(line)
        # A line may be cut where another command appends to the same log.
        if ours in line and line.startswith(b'{"v":1,"event":"call"') and line.endswith(b"}\n"):
            calls.append(json.loads(line))
    calls.sort(key=lambda call: call.get("timestamp_ns", 0))
    return size


@contextlib.contextmanager
def record() -> Iterator[Calls]:
    """Captures the calls that return, on any thread of this process, while the block runs.

    The list is filled when the block ends, even by an exception. Raises `Error` unless the program
    was started under `vitrum run`, `vitrum trace` or `python -m vitrum`.
    """
    folder = told_to_tap("COLLECTOR")
    if folder is None:
        raise Error(_NOT_STARTED)
    calls = Calls()
    start = _mark(folder, None, calls)
    try:
        yield calls
    except BaseException:
        # The block's own exception matters more.
        with contextlib.suppress(Error):
            _mark(folder, start, calls)
        raise
    if (lost := _mark(folder, start, calls).lost - start.lost) > 0:
        message = f"the run lost {lost} records meanwhile, so calls may be missing"
        warnings.warn(message, RuntimeWarning, stacklevel=3)
