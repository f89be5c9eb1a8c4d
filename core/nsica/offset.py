"""A slowly changing DC offset, estimated causally.

A high-pass filter would be simpler, but its phase shift alone caps the SIR near 20 dB.
"""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from nsica.aliases import Array

PROBE_CYCLES = np.arange(2, 10)
WANDER = 0.035  # of a channel's level: a frame's mean strays this far on a source's own rumble
SIGNIFICANT = 3.0  # standard errors
MEMORY_SECONDS = 5.0


@dataclass(frozen=True)
class Offset:
    """A weighted running mean of each channel. Arrays are (sensors,).

    All channels share the weights and the decision to remove the mean. Otherwise what is taken
    away would leave the span of the sources, and look like another source.
    """

    mean: Array
    variance: Array
    weight: float
    removed: Array  # the mean if it clearly is not zero, so that a healthy input stays untouched

    @classmethod
    def unknown(cls, sensors: int) -> "Offset":
        return cls(np.zeros(sensors), np.zeros(sensors), 0.0, np.zeros(sensors))

    @classmethod
    def of_whole(cls, samples: Array) -> "Offset":
        heard = _without_dropouts(samples)
        if not len(heard):
            return cls.unknown(samples.shape[1])
        mean = heard[0] + (heard - heard[0]).mean(axis=0, dtype=np.float64)
        return cls(mean, np.zeros_like(mean), np.inf, mean)

    def observe(self, window: Array, rate: float, loudest: Array) -> "Offset":
        """Learn from (samples, sensors). `loudest` are the channels' highest levels so far."""
        heard = _without_dropouts(window)
        if not len(heard):
            return self
        # Measured from the first sample, so that a constant channel cancels exactly.
        shifted = heard - heard[0]
        probed = _probes(len(heard)) @ shifted
        powers = np.einsum("tn,tn->n", shifted, shifted) / len(heard)
        is_constant = powers == 0
        if is_constant.all():
            return replace(self, removed=heard[0].copy())
        powers = np.maximum(powers - probed[0] ** 2, loudest**2)
        error = 2 * np.mean(probed[1:] ** 2, axis=0) + WANDER**2 * powers
        weight = 1 / error.sum()
        total = weight + self.weight * np.exp(-len(window) / rate / MEMORY_SECONDS)
        share = weight / total
        mean = self.mean + share * (heard[0] + probed[0] - self.mean)
        variance = (1 - share) ** 2 * self.variance + share**2 * error
        is_clear = (mean**2 > SIGNIFICANT**2 * variance)[~is_constant].any()
        return Offset(mean, variance, total, np.where(is_constant, heard[0], mean * is_clear))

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
