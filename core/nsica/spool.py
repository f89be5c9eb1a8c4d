"""A growing array that moves to a temporary file once it is large."""

import math
import mmap
import os
import tempfile
import threading
import weakref
from typing import IO

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from nsica.aliases import Array

MEMORY_BYTES = 4 * 2**20


class Spool:
    """Rows that one thread appends while others read `array`.

    The file is written with `write` and mapped only for reading: on a full disk that raises
    `OSError`, where a store into a mapping would kill the process. It has no name, so the system
    removes it however the program ends.
    """

    def __init__(self, row_shape: tuple[int, ...], dtype: DTypeLike) -> None:
        self._rows: Array = np.empty((0, *row_shape), dtype)
        self._length = 0
        self._file: IO[bytes] | None = None
        self._position = threading.Lock()  # on Windows, mapping a file rewinds it

    def __len__(self) -> int:
        return self._length

    @property
    def array(self) -> Array:
        """The rows so far. Later appends leave the returned view as it is."""
        length, rows = self._length, self._rows
        if len(rows) < length:
            assert self._file is not None
            with self._position:
                mapping = mmap.mmap(self._file.fileno(), 0, access=mmap.ACCESS_READ)
            count = length * math.prod(rows.shape[1:])
            rows = np.frombuffer(mapping, rows.dtype, count).reshape(length, *rows.shape[1:])
            self._rows = rows
        return rows[:length]

    def append(self, rows: ArrayLike) -> None:
        block = np.ascontiguousarray(rows, self._rows.dtype)
        end = self._length + len(block)
        if self._file is None and end * block[:1].nbytes > MEMORY_BYTES:
            self._spill()
        if self._file is not None:
            with self._position:
                self._file.seek(0, os.SEEK_END)
                self._file.write(block.data)
                self._file.flush()
        else:
            if end > len(self._rows):
                grown = np.empty((2 * end, *block.shape[1:]), block.dtype)
                grown[: self._length] = self.array
                self._rows = grown
            self._rows[self._length : end] = block
        self._length = end

    def _spill(self) -> None:
        file = tempfile.TemporaryFile(prefix="nsica-")  # noqa: SIM115 - lives as long as the spool
        weakref.finalize(self, file.close)
        file.write(self.array.data)
        self._rows = self.array
        self._file = file
