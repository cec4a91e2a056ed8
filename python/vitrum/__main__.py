"""`python -m vitrum`: starts this Python again, under `vitrum run` or `vitrum trace`."""

import os
import signal
import sys

from ._error import Error
from ._native import command

_USAGE = """\
usage: python -m vitrum [OPTIONS] (SCRIPT | -m MODULE | -c CODE) [ARG...]
       python -m vitrum COMMAND [ARG...]

Runs Python with its math on vitrum's kernels, then reports on the calls. The second form is the
command `vitrum`, whose commands `python -m vitrum help` lists.

options:
  --trace      Leave every call on the program's own library
  --log FILE   Also keep every record in this file, as JSON Lines
  --check-nan  Name the first call that receives or produces NaN or infinity
  --nested     Also log the calls that libraries make inside other calls"""


def _translate(arguments: list[str]) -> list[str]:
    """Gives the command's arguments."""
    first = arguments[0] if arguments else ""
    is_script = os.path.isfile(first) or os.path.isfile(os.path.join(first, "__main__.py"))
    if first == "--version" or (first.isalpha() and not is_script):
        return arguments
    mode, options, rest = "run", [], list(arguments)
    while rest and (rest[0].startswith("--") or rest[0] == "-h"):
        option = rest.pop(0)
        if option == "--":
            break
        elif option in ("-h", "--help"):
            print(_USAGE)
            sys.exit()
        elif option == "--trace":
            mode = "trace"
        elif option == "--log" and rest:
            options.append(f"--log={rest.pop(0)}")
        else:
            options.append(option)
    if not rest:
        print(_USAGE, file=sys.stderr)
        sys.exit(2)
    # Whatever came before `-m vitrum`, such as -u or -X dev, is meant for the script too.
    own = sys.orig_argv[1 : len(sys.orig_argv) - len(arguments)]
    own = own[:-2] if own[-2:] == ["-m", "vitrum"] else []
    return [mode, *options, "--", sys.executable, *own, *rest]


def _main() -> None:
    arguments = _translate(sys.argv[1:])
    # Python ignores these, which the program would inherit.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    try:
        os.execv(command(), ["vitrum", *arguments])
    except (Error, OSError) as error:
        sys.exit(f"vitrum: {error}")


if __name__ == "__main__":
    _main()
