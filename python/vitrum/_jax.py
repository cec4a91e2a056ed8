"""The `jax_plugins` entry point. JAX imports this and calls `initialize` before its first work."""

from typing import Any

from ._error import Error
from ._native import ask

_NAME = "vitrum"
# JAX's CPU has 0. The plugin compiles nothing, so it must never be the default.
_PRIORITY = -100


def initialize() -> None:
    """Registers the plugin, unless the program has done so itself.

    Every JAX program in the environment comes through here. `register_plugin` would have each warn
    of an experimental platform, and fail if the plugin does. This way only a program that asks for
    vitrum's devices hears of a failure, and under JAX_PLATFORMS=cpu nothing is loaded.
    """
    from jax._src import xla_bridge
    from jaxlib import xla_client

    def make_client() -> Any:
        if not hasattr(xla_bridge, "make_pjrt_c_api_client"):
            raise Error("before JAX 0.7.1, name the plugin in PJRT_NAMES_AND_LIBRARY_PATHS")
        if not xla_client.pjrt_plugin_loaded(_NAME):
            xla_client.load_pjrt_plugin_dynamically(_NAME, ask("path", "pjrt"))
        return xla_bridge.make_pjrt_c_api_client(_NAME)

    if not xla_bridge.is_known_platform(_NAME):
        xla_bridge.register_backend_factory(
            _NAME, make_client, priority=_PRIORITY, fail_quietly=True
        )
