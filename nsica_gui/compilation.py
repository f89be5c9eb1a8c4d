"""Tells when numba compiles, which it does once for each method after installation."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from numba.core import event


class _Listener(event.Listener):
    def __init__(self, tell: Callable[[bool], None]) -> None:
        self._tell = tell
        self._depth = 0

    def on_start(self, event: event.Event) -> None:
        self._depth += 1
        self._tell(True)

    def on_end(self, event: event.Event) -> None:
        self._depth -= 1
        self._tell(self._depth > 0)


def watch_compilation(tell: Callable[[bool], None]) -> AbstractContextManager[Any]:
    """Within this context, `tell` hears when compilation starts and ends."""
    return event.install_listener("numba:compile", _Listener(tell))
