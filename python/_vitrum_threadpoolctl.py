"""Registers vitrum's controller as soon as threadpoolctl has been imported.

Under `vitrum run` this is imported while Python starts. So it stands outside the package, and
imports nothing that the program might not have: even importing threadpoolctl sets a variable.
"""

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType

_NAME = "threadpoolctl"


def _register() -> None:
    # Before 3.2 it took no controllers.
    if not hasattr(sys.modules.get(_NAME), "register"):
        return
    try:
        __import__("vitrum._controller")
    except Exception as error:  # noqa: BLE001
        # The program did not ask for this, and may have a `vitrum` of its own.
        print(f"vitrum: threadpoolctl will not see vitrum's threads: {error}", file=sys.stderr)


class _Finder:
    """Leaves the finding to the others, and adds a step to the loading."""

    def find_spec(
        self, name: str, path: "Sequence[str] | None" = None, target: "ModuleType | None" = None
    ) -> "ModuleSpec | None":
        if name != _NAME:
            return None
        later = sys.meta_path[sys.meta_path.index(self) + 1 :]
        specs = (it.find_spec(name, path, target) for it in later if hasattr(it, "find_spec"))
        spec = next(filter(None, specs), None)
        if spec and spec.loader and hasattr(spec.loader, "exec_module"):
            execute = spec.loader.exec_module

            def execute_and_register(module: "ModuleType") -> None:
                execute(module)
                # A loader may serve other modules too.
                if module.__name__ == _NAME:
                    _register()

            spec.loader.exec_module = execute_and_register  # type: ignore[method-assign]
        return spec


if _NAME in sys.modules:
    _register()
else:
    sys.meta_path.insert(0, _Finder())
