"""Lets threadpoolctl see and limit vitrum's threads. Importing this registers it."""

import contextlib

import threadpoolctl

from ._error import Error
from ._native import library, told_to_tap
from ._service import version_of

_MOST_THREADS = 1024


class VitrumController(threadpoolctl.LibController):
    """threadpoolctl makes one for each copy of the library that is loaded."""

    user_api = "blas"
    internal_api = "vitrum"
    # With its ending, or it would match the tap and the plugin too.
    filename_prefixes = ("libvitrum.so",)
    check_symbols = ("vitrum_get_num_threads",)

    def get_num_threads(self) -> int:
        return int(self.dynlib.vitrum_get_num_threads())

    def set_num_threads(self, num_threads: int) -> None:
        count = max(1, min(int(num_threads), _MOST_THREADS))
        # threadpoolctl ends a limit by setting the old count. vitrum then has to go back to following
        # the program's own library.
        if hasattr(self.dynlib, "vitrum_internal_unset_num_threads"):
            self.dynlib.vitrum_internal_unset_num_threads()
        if self.get_num_threads() != count:
            self.dynlib.vitrum_set_num_threads(count)

    def get_version(self) -> str:
        return str(version_of(self.dynlib))


threadpoolctl.register(VitrumController)  # type: ignore[no-untyped-call]

# The tap loads the library at the first call, too late for a limit around that call. If it cannot
# be loaded, the tap says so.
if told_to_tap("LIBRARY"):
    with contextlib.suppress(Error):
        library()
