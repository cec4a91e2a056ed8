"""The package's one exception."""


class Error(RuntimeError):
    """A refusal or a failure. `status` is its name in C, such as "invalid_arguments"."""

    __module__ = "vitrum"

    def __init__(self, message: str, status: str = "runtime_error") -> None:
        super().__init__(message)
        self.status = status
