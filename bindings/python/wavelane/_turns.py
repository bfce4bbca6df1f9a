"""One thread at a time may use a device, and what lives on it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

from ._errors import Error


class Turns:
    """A lock that refuses, rather than waits for ever, when its holder asks for it again."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._taken = False

    @contextmanager
    def take(self) -> Iterator[None]:
        with self._lock:
            if self._taken:
                raise Error("a solver cannot be used from its own callback, or a signal handler")
            try:
                self._taken = True
                yield
            finally:
                self._taken = False
