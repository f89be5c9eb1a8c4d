"""Waveform outlines at any zoom, in time that does not depend on the signal's length."""

from dataclasses import dataclass

import numpy as np

from nsica.aliases import Array, Progress, ignore_progress
from nsica.blocks import release
from nsica.spool import Spool

BLOCK = 64
FAN_IN = 4
LEVELS = 8
CHUNK_VALUES = 2**19


@dataclass(frozen=True, eq=False)
class Waveforms:
    """Signals (samples, channels) with their outlines and levels. It never changes."""

    samples: Array
    rate: float
    levels: tuple[Array, ...]
    """Level k is (blocks, channels, 2): the extremes of BLOCK * FAN_IN**k samples."""
    low: Array  # (channels,), as are the next three
    high: Array
    mean: Array
    deviation: Array

    @classmethod
    def of(cls, samples: Array, rate: float, progress: Progress = ignore_progress) -> "Waveforms":
        return Pyramid(samples.shape[1], rate).grow(samples, progress)

    @property
    def channels(self) -> int:
        return self.samples.shape[1]

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    @property
    def peak(self) -> Array:
        """(channels,) the farthest that each signal strays from its mean."""
        return np.maximum(self.high - self.mean, self.mean - self.low)

    def outline(self, channel: int, start: float, end: float, pixels: int) -> tuple[Array, Array]:
        """Seconds and values of a line that covers what the samples would cover at this width."""
        first = max(0, int(start * self.rate))
        last = min(len(self.samples), int(end * self.rate) + 2)
        per_pixel = (end - start) * self.rate / max(pixels, 1)
        if per_pixel < 4 or first >= last:
            return np.arange(first, last) / self.rate, self.samples[first:last, channel]
        # Several blocks go to a pixel, so that whole blocks give hardly more bins than pixels.
        size, lows = 1, self.samples[:, channel]
        highs = lows
        for depth, level in enumerate(self.levels):
            if BLOCK * FAN_IN**depth <= per_pixel / (3 if depth else 1) and len(level):
                size, lows, highs = BLOCK * FAN_IN**depth, *level[:, channel].T
        # Bins start on multiples of their width, so that a panned waveform does not shimmer.
        step = max(1, int(per_pixel / size))
        rows = slice(first // size // step * step, min(len(lows), -(-last // size)))
        edges = np.arange(0, rows.stop - rows.start, step)
        times = (rows.start + edges + step / 2) * size / self.rate
        extremes = np.column_stack(
            [np.minimum.reduceat(lows[rows], edges), np.maximum.reduceat(highs[rows], edges)]
        )
        unfinished = self.samples[len(lows) * size : last, channel]
        if len(unfinished):
            times = np.append(times, (last - 1) / self.rate)
            extremes = np.vstack([extremes, [unfinished.min(), unfinished.max()]])
        extremes[1::2] = extremes[1::2, ::-1]  # up one bin and down the next: half the line
        return np.repeat(times, 2), extremes.ravel()


class Pyramid:
    """Summarises a growing signal, reading each sample about once."""

    def __init__(self, channels: int, rate: float) -> None:
        self._rate = rate
        self._levels = [Spool((channels, 2), np.float32) for _ in range(LEVELS)]
        self._count = 0
        self._low = np.full(channels, np.inf)
        self._high = np.full(channels, -np.inf)
        self._mean = np.zeros(channels)
        self._squares = np.zeros(channels)

    def grow(self, samples: Array, progress: Progress = ignore_progress) -> Waveforms:
        """`samples` is the whole signal so far, of which earlier calls saw the start."""
        stride = max(BLOCK, CHUNK_VALUES // samples.shape[1])
        while self._count < len(samples):
            first = len(self._levels[0]) * BLOCK
            chunk = np.array(samples[first : self._count + stride].T, np.float64, order="C")
            self._add_blocks(chunk)
            self._add_levels(chunk[:, self._count - first :])
            release(samples)
            progress(self._count / len(samples))
        return Waveforms(
            samples,
            self._rate,
            tuple(level.array for level in self._levels),
            np.minimum(self._low, self._mean),
            np.maximum(self._high, self._mean),
            self._mean,
            np.sqrt(self._squares / max(self._count, 1)),
        )

    def _add_blocks(self, chunk: Array) -> None:
        lows = highs = chunk
        size = BLOCK
        for depth, level in enumerate(self._levels):
            if depth:
                lows, highs = self._levels[depth - 1].array[len(level) * FAN_IN :].T
                size = FAN_IN
            whole = lows.shape[1] // size * size
            if not whole:
                return
            edges = np.arange(0, whole, size)
            extremes = [
                np.minimum.reduceat(lows[:, :whole], edges, axis=1),
                np.maximum.reduceat(highs[:, :whole], edges, axis=1),
            ]
            level.append(np.transpose(extremes))

    def _add_levels(self, fresh: Array) -> None:
        """Chan's update of mean and variance, which survives a large offset."""
        count, total = fresh.shape[1], self._count + fresh.shape[1]
        shift = fresh.mean(axis=1) - self._mean
        self._squares = self._squares + count * (fresh.var(axis=1) + shift**2 * self._count / total)
        self._mean = self._mean + shift * count / total
        self._low = np.minimum(self._low, fresh.min(axis=1))
        self._high = np.maximum(self._high, fresh.max(axis=1))
        self._count = total
