"""Separation of a signal that arrives in blocks."""

from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nsica.aliases import Array
from nsica.engine import Engine, State
from nsica.errors import InputError
from nsica.methods import DEFAULT_METHOD, make_settings
from nsica.recording import as_rate, as_samples
from nsica.records import FrameRecord


class Separator:
    """Takes blocks of any size and returns frames as they finish, in constant memory.

    Further keywords are the method's settings. A batch method answers only on `flush`.
    """

    def __init__(
        self, rate: float, n_channels: int, method: str = DEFAULT_METHOD, **settings: Any
    ) -> None:
        if not isinstance(n_channels, int | np.integer):
            raise InputError(f"The count of channels is {n_channels!r}. Give a whole number.")
        chosen = make_settings(method, **settings)
        self.engine = Engine(as_rate(rate), int(n_channels), method, chosen)
        self._state: State | None = None
        self._blocks: list[Array] = []
        self._dropped = 0  # samples that came before the kept blocks
        self._received = 0
        self._ended = False

    @property
    def frame_seconds(self) -> float:
        return self.engine.layout.frame_seconds

    @property
    def look_ahead(self) -> int:
        """How many samples past a frame's end an online method waits for."""
        return self.engine.method.margin

    def push(self, block: ArrayLike) -> list[FrameRecord]:
        """Add (samples, channels) and return the frames that this completes."""
        if self._ended:
            raise InputError("This stream was flushed. Make a new Separator for more samples.")
        samples, sensors = as_samples(block), self.engine.layout.sensors
        if samples.size and samples.shape[1] != sensors:
            raise InputError(
                f"A block has the shape {samples.shape}. Pass (samples, {sensors}); "
                "transpose it if its rows are the channels."
            )
        # A copy, because audio callbacks reuse their buffers.
        self._blocks.append(np.array(samples, np.float64).reshape(-1, sensors))
        self._received += len(self._blocks[-1])
        return self._drain()

    def flush(self) -> list[FrameRecord]:
        """End the stream and return its remaining frames. The last may be short."""
        self._ended = True
        return self._drain()

    def _is_ready(self) -> bool:
        index = self._state.index if self._state else 0
        if self._ended:
            return index * self.engine.layout.frame_length < self._received
        return not self.engine.is_batch and self.engine.span(index)[1] <= self._received

    def _drain(self) -> list[FrameRecord]:
        if not self._is_ready():
            return []
        kept, records = np.concatenate(self._blocks), []
        self._state = self._state or self.engine.start(kept)
        while self._is_ready():
            start, stop = self.engine.span(self._state.index)
            window = kept[start - self._dropped : stop - self._dropped]
            self._state, record = self.engine.step(self._state, window)
            records.append(deepcopy(record))  # it shares arrays with the posterior
        needed_from = self.engine.span(self._state.index)[0]
        self._blocks, self._dropped = [kept[needed_from - self._dropped :].copy()], needed_from
        return records
