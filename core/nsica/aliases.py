"""Type names shared by the whole library."""

from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]

Progress = Callable[[float], None]
"""Told the share done, from 0 to 1. It cancels the work by raising any exception."""


def ignore_progress(share: float) -> None:
    """The `Progress` of a caller that does not watch."""
