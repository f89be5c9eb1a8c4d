"""A slowly changing DC offset, estimated causally.

A high-pass filter would be simpler, but its phase shift alone caps the SIR near 20 dB.
"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from nsica.aliases import Array

PROBE_CYCLES = np.arange(2, 10)
SIGNIFICANT = 2.0  # standard errors
NEGLIGIBLE = 0.01  # of the channel's level
DRIFT = 0.02  # of the channel's level, per square root of a second


@dataclass(frozen=True)
class Offset:
    """A Kalman filter on each channel's mean. Arrays are (sensors,)."""

    mean: Array
    variance: Array
    removed: Array  # the mean where it clearly is not zero, so a healthy input stays untouched

    @classmethod
    def unknown(cls, sensors: int) -> "Offset":
        return cls(np.zeros(sensors), np.full(sensors, np.inf), np.zeros(sensors))

    @classmethod
    def of_whole(cls, samples: Array) -> "Offset":
        heard = _without_dropouts(samples)
        if not len(heard):
            return cls.unknown(samples.shape[1])
        mean = heard[0] + (heard - heard[0]).mean(axis=0, dtype=np.float64)
        return cls(mean, np.zeros_like(mean), mean)

    def observe(self, window: Array, rate: float, levels: Array) -> "Offset":
        """Learn from (samples, sensors). `levels` are the channels' highest so far."""
        heard = _without_dropouts(window)
        if not len(heard):
            return self
        # Measured from the first sample, so that a constant channel cancels exactly.
        probed = _probes(len(heard)) @ (heard - heard[0])
        measured, error = heard[0] + probed[0], 2 * np.mean(probed[1:] ** 2, axis=0)
        spread = self.variance + (DRIFT * levels) ** 2 * len(window) / rate
        distrust = np.divide(error, spread + error, out=np.zeros_like(error), where=error > 0)
        mean = measured + distrust * (self.mean - measured)
        variance = (1 - distrust) * error
        is_clear = abs(mean) > np.maximum(SIGNIFICANT * np.sqrt(variance), NEGLIGIBLE * levels)
        return Offset(mean, variance, np.where(is_clear, mean, 0.0))

    def remove(self, samples: Array) -> Array:
        """Digital silence stays silence."""
        if not self.removed.any():
            return samples
        return samples - np.outer(samples.any(axis=1), self.removed)


def _without_dropouts(samples: Array) -> Array:
    return samples if samples.all() else samples[samples.any(axis=1)]


@lru_cache(maxsize=4)
def _probes(length: int) -> Array:
    """Rows that give a tapered mean, and the lowest frequencies, which show how far it may err."""
    phase = 2 * np.pi * (np.arange(length) + 0.5) / length
    taper = 1 - np.cos(phase)
    waves = np.outer(PROBE_CYCLES, phase)
    return np.vstack([np.ones(length), np.cos(waves), np.sin(waves)]) * taper / taper.sum()
