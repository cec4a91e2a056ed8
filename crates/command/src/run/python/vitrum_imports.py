"""Hands the modules that compute transforms to `vitrum_fft`, as soon as each is imported.

Every Python under the command runs this, so it imports nothing that is not there already.
"""

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from importlib.machinery import ModuleSpec
    from types import ModuleType
    from typing import Any

PATCHES = {
    "numpy.fft._pocketfft": "patch_numpy",
    "scipy.fft._pocketfft.pypocketfft": "patch_scipy",
}
patches: "dict[str, Any]" = {}


def patch(name: str, module: "ModuleType") -> None:
    """A Python with no ctypes, or one that has lost the tap, keeps its own transforms."""
    try:
        if not patches:
            with open(os.path.join(os.path.dirname(__file__), "vitrum_fft.py"), "rb") as source:
                # The report takes code of this name for Python's own.
                code = compile(source.read(), "<frozen vitrum_fft>", "exec")
            names = {"__name__": "vitrum_fft"}
            exec(code, names)  # noqa: S102
            patches.update(names)
        patches[PATCHES[name]](module)
    except (ImportError, OSError, AttributeError):
        pass


class Finder:
    @classmethod
    def find_spec(
        cls, name: str, path: "Sequence[str] | None", target: "ModuleType | None" = None
    ) -> "ModuleSpec | None":
        if name not in PATCHES:
            return None
        from importlib.machinery import ExtensionFileLoader, SourceFileLoader

        later = [
            it for it in sys.meta_path[sys.meta_path.index(cls) + 1 :] if hasattr(it, "find_spec")
        ]
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in later)), None)
        # Loaders of these kinds serve one module each.
        if spec and isinstance(loader := spec.loader, (ExtensionFileLoader, SourceFileLoader)):

            def exec_module(module: "ModuleType") -> None:
                vars(loader).pop("exec_module", None)
                loader.exec_module(module)
                patch(name, module)

            vars(loader)["exec_module"] = exec_module
        return spec


sys.meta_path.insert(0, Finder)
