"""`%%vitrum`, which runs a cell of IPython or Jupyter and shows its report."""

import ast
import time
from contextlib import ExitStack
from typing import Any

from ._calls import report
from ._error import Error
from ._native import ask, told_to_tap
from ._record import record

_NOT_STARTED = (
    "%%vitrum needs a kernel that was started under vitrum, as by `vitrum run -- jupyter lab` or "
    "`python -m vitrum -m IPython`"
)


def load_ipython_extension(shell: Any) -> None:
    """Registers `%%vitrum`. `%load_ext vitrum` calls this, and so does `import vitrum`."""

    def vitrum(line: str, cell: str) -> object:
        """Runs the cell, and shows where its math time went. Takes `--by` and `--top`."""
        return _run(shell, line.split(), cell)

    shell.register_magic_function(vitrum, "cell")


def _run(shell: Any, options: list[str], cell: str) -> object:
    if told_to_tap("COLLECTOR") is None:
        raise Error(_NOT_STARTED)
    # The magic's own line counts too, so that the numbers are those that the editor shows.
    blank_lines = len(cell) - len(cell.lstrip("\n"))
    source = "\n" * (1 + blank_lines) + shell.transform_cell(cell)
    file = shell.compile.cache(source, len(shell.history_manager.input_hist_raw) - 1)
    tree = ast.parse(source, file)
    last = tree.body[-1] if tree.body else None
    shown: ast.expr = ast.Constant(None, lineno=1, col_offset=0)
    if isinstance(last, ast.Expr):
        shown = last.value
        tree.body.pop()
    statements = compile(tree, file, "exec")
    expression = compile(ast.Expression(shown), file, "eval")

    # A bad option must not cost the time of the cell.
    ask("report", *options, "--help")
    recording = ExitStack()
    calls = recording.enter_context(record())
    started, began = time.time_ns(), time.perf_counter_ns()
    try:
        exec(statements, shell.user_global_ns, shell.user_ns)  # noqa: S102
        value = eval(expression, shell.user_global_ns, shell.user_ns)
    finally:
        ns = time.perf_counter_ns() - began
        recording.close()
        run = {"v": 1, "event": "run", "timestamp_ns": started, "ns": ns, "cell": True}
        print(report(calls, options, [run]))
    return None if cell.rstrip().endswith(";") else value
