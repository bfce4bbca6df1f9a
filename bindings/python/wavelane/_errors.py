"""The exceptions and the warning."""

import inspect
import warnings
from typing import Any


class Error(Exception):
    """Base of wavelane's exceptions. Exhausted host memory is MemoryError."""

    __module__ = "wavelane"


class InputError(Error, ValueError):
    """A file, an array or an option cannot be used."""

    __module__ = "wavelane"


class DeviceError(Error, RuntimeError):
    """A device is missing, has failed or has run out of memory."""

    __module__ = "wavelane"


class OutputError(Error, OSError):
    """A result could not be written. A file that was there is left as it was."""

    __module__ = "wavelane"


class ConvergenceError(Error, RuntimeError):
    """The work ran, but its answer failed the check.

    `result` is what would have been returned, such as the best x that was found. `report` is the
    solver's report, if it makes one.
    """

    __module__ = "wavelane"

    def __init__(self, message: str, result: Any = None, report: Any = None) -> None:
        super().__init__(message)
        self.result = result
        self.report = report


class InputWarning(UserWarning):
    """A likely mistake in the input, something that had to be assumed, or a hidden cost."""

    __module__ = "wavelane"


def warn(*messages: str) -> None:
    """Issues warnings that point at the first caller outside this package."""
    level = 1
    frame = inspect.currentframe()
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        level += 1
        frame = frame.f_back
    for message in messages:
        warnings.warn(message, InputWarning, stacklevel=level)
