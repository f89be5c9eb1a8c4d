"""A frame's short-time spectrum, split into each cell's loudness and direction."""

from dataclasses import dataclass

import numpy as np

from nsica.aliases import Array

TINY = 1e-30
FAINT = 0.004
"""A cell at this share of the frame's mean power counts half: its direction is partly noise."""


def squared(values: Array) -> Array:
    return values.real**2 + values.imag**2


@dataclass(frozen=True)
class Cells:
    """T windows of N sensors in F frequency bins."""

    directions: Array  # (T, N, F) complex, of unit length over sensors; zero in digital silence
    power: Array  # (T, F), summed over sensors
    weights: Array  # (T, F) from 0 to 1: how far a direction can be trusted

    @classmethod
    def of(cls, parts: Array) -> "Cells":
        """From the (T, 2, N, F) real and imaginary parts that `ShortTime.analyse` gives."""
        power = np.einsum("tcnf,tcnf->tf", parts, parts)
        unit = parts / np.sqrt(power + TINY)[:, None, None]
        weights = power / (power + FAINT * power.mean() + TINY)
        return cls(unit[:, 0] + 1j * unit[:, 1], power, weights)


class Bands:
    """Overlapping triangular bands whose heights add up to 1 in every bin."""

    def __init__(self, bins: int, count: int) -> None:
        self.count = count
        position = np.linspace(0, count - 1, bins, endpoint=False)
        self._lower = position.astype(int)
        self._upper_height = position - self._lower
        self._starts = np.searchsorted(self._lower, np.arange(count - 1))
        self._widths = self.gather(np.ones(bins))

    def gather(self, values: Array) -> Array:
        """(..., bins) -> (..., bands) weighted sums."""
        upper = np.add.reduceat(values * self._upper_height, self._starts, axis=-1)
        sums = np.zeros((*values.shape[:-1], self.count), values.dtype)
        sums[..., :-1] = np.add.reduceat(values * (1 - self._upper_height), self._starts, axis=-1)
        sums[..., 1:] += upper
        return sums

    def spread(self, values: Array) -> Array:
        """(..., bands) -> (..., bins) by linear interpolation."""
        lower, upper = values.take(self._lower, axis=-1), values.take(self._lower + 1, axis=-1)
        return lower + (upper - lower) * self._upper_height

    def smooth(self, values: Array) -> Array:
        return self.spread(self.gather(values) / self._widths)
