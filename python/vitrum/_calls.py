"""A list of calls, which shows itself as the command's report."""

import json
import linecache
import sys
from collections.abc import Iterable, Iterator
from typing import Any

from ._error import Error
from ._native import ask

Record = dict[str, Any]

_ROWS_IN_REPR = 5


class Calls(list[Record]):
    """The `call` records of the JSON log, in the order in which they began. Prints as a table."""

    __module__ = "vitrum"

    def table(self, by: str | None = None, top: int | None = None) -> str:
        """The text of `vitrum report --this-machine`, whose `--by` and `--top` these are."""
        options = {"by": by, "top": top}
        return report(self, [f"--{key}={it}" for key, it in options.items() if it is not None])

    def __str__(self) -> str:
        return self.table()

    def __repr__(self) -> str:
        try:
            return self.table(top=_ROWS_IN_REPR)
        except Error:
            return f"<{len(self)} calls>"


def report(calls: list[Record], options: list[str], others: Iterable[Record] = ()) -> str:
    """`others` are more records for the log."""
    if not calls:
        return "no calls"
    records = [*_with_source(calls), *others]
    log = "".join(json.dumps(record, separators=(",", ":")) + "\n" for record in records)
    return ask("report", "--this-machine", *options, "-", given=log.encode())


def running_shell() -> Any:
    """IPython's shell, or None. A program that has not imported IPython is not made to."""
    get_ipython = getattr(sys.modules.get("IPython"), "get_ipython", None)
    return get_ipython() if get_ipython else None


def _name(file: str) -> str:
    """Only a notebook's own kernel knows the number of the cell that a file stands for."""
    describe = getattr(getattr(running_shell(), "compile", None), "format_code_name", None)
    words = describe(file) if describe else None
    return " ".join(words) if words else file


def _with_source(calls: list[Record]) -> Iterator[Record]:
    """The calls with their cells named, and then the text of their files, as Python has it."""
    names: dict[str, str] = {}
    for call in calls:
        if file := call.get("caller", {}).get("file"):
            if file not in names:
                names[file] = _name(file)
            call = call | {"caller": call["caller"] | {"file": names[file]}}
        yield call
    for file, name in names.items():
        for number, text in enumerate(linecache.getlines(file), start=1):
            printable = text.encode(errors="replace").decode()
            yield {"v": 1, "event": "source", "file": name, "line": number, "text": printable}
