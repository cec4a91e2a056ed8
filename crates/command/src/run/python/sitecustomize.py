"""The tap puts this first on the path. Any version of Python must get through it."""

import os
import sys

_folder = os.path.dirname(__file__)
sys.path[:] = [entry for entry in sys.path if entry != _folder]
sys.path_importer_cache.pop(_folder, None)

if sys.hexversion >= 0x030A0000 and sys.implementation.name == "cpython":
    with open(os.path.join(_folder, "vitrum_imports.py"), "rb") as _source:
        _code = compile(_source.read(), "<frozen vitrum_imports>", "exec")
    exec(_code, {"__name__": "vitrum_imports", "__file__": _source.name})  # noqa: S102

# The user's own takes this one's place. If there is none, `site` expects this very error.
del sys.modules["sitecustomize"]
__import__("sitecustomize")
