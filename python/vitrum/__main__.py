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
command `vitrum`, whose commands `python -m vitrum help` lists. A plain word is always taken for one,
so write a script of such a name as ./NAME.

options:
  --trace      Leave every call on the program's own library
  --log FILE   Also keep every record in this file, as JSON Lines
  -o FILE      Also write the report to this file, in the format of its ending
  --no-report  Print no report
  --check-nan  Name the first call that receives or produces NaN or infinity
  --nested     Also log the calls that libraries make inside other calls"""


def _translate(arguments: list[str]) -> list[str]:
    """Gives the command's arguments."""
    first = arguments[0] if arguments else ""
    if first == "--version" or first.isalpha():
        return arguments
    mode, options, rest = "run", [], list(arguments)
    while rest and (rest[0].startswith("--") or rest[0] in ("-h", "-o")):
        option = rest.pop(0)
        if option == "--":
            break
        elif option in ("-h", "--help"):
            print(_USAGE)
            sys.exit()
        elif option == "--trace":
            mode = "trace"
        elif option in ("--log", "--output", "-o") and rest:
            options.append(f"{'--output' if option == '-o' else option}={rest.pop(0)}")
        else:
            options.append(option)
    if not rest:
        print(_USAGE, file=sys.stderr)
        sys.exit(2)
    return [mode, *options, "--", sys.executable, *_python_options(len(arguments)), *rest]


def _python_options(arguments: int) -> list[str]:
    """Whatever came before `-m vitrum`, such as -u or -X dev, is meant for the script too."""
    own = sys.orig_argv[1 : len(sys.orig_argv) - arguments]
    # Python also takes -um vitrum and -umvitrum.
    if own[-1:] == ["vitrum"]:
        own[-2:] = ["".join(own[-2:])]
    if not own or not own[-1].endswith("mvitrum"):
        return []
    letters = own.pop().removesuffix("mvitrum")
    return own if letters == "-" else [*own, letters]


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
