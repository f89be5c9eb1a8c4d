"""Walks through an array of any length in constant memory."""

import math
import mmap
from collections.abc import Iterator
from typing import Any

import numpy as np

from nsica.aliases import Array, Progress

BLOCK_VALUES = 2**18


def in_blocks(array: Array, rows: int | None = None) -> Iterator[Array]:
    """Yield consecutive slices of `rows` rows, by default about `BLOCK_VALUES` values each."""
    rows = rows or max(1, BLOCK_VALUES // max(1, math.prod(array.shape[1:])))
    for first in range(0, len(array), rows):
        yield array[first : first + rows]
        release(array)


def excerpt(array: Array, start: int, rows: int) -> Array:
    """A copy of some rows, which leaves none of the array's pages in memory."""
    copy = array[start : start + rows].copy()
    release(array)
    return copy


def survey(array: Array, rows: int, pieces: int) -> Array:
    """The whole array if it has at most `rows` rows, or else that many in evenly spaced pieces."""
    if len(array) <= rows:
        return array
    starts = np.linspace(0, len(array) - rows // pieces, pieces).astype(int)
    return np.concatenate([excerpt(array, start, rows // pieces) for start in starts])


def release(array: Array) -> None:
    """Hand back the pages of an array that is mapped for reading; they return when next read.

    Otherwise every page that was ever touched counts as this process's memory.
    """
    owner: Any = array
    while not isinstance(owner, mmap.mmap | None):
        owner = owner.obj if isinstance(owner, memoryview) else getattr(owner, "base", None)
    # A writable mapping may hold private changes. Windows trims mapped pages by itself.
    if owner is not None and hasattr(mmap, "MADV_DONTNEED") and memoryview(owner).readonly:
        owner.madvise(mmap.MADV_DONTNEED)


def part_of(progress: Progress, low: float, high: float) -> Progress:
    """The progress of one stage, which fills the whole from `low` to `high`."""
    return lambda share: progress(low + (high - low) * min(1.0, share))
