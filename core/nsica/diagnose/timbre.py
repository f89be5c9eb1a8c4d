"""What a source sounds like, in just enough detail to tell when it has become another."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from nsica.aliases import Array

BANDS = 18
DYNAMIC_RANGE = 1e-4
SHRINKAGE = 0.2  # a second of sound is too little to trust a full covariance
LEAST_VARIANCE = 0.1


def spectral_shapes(blocks: Array) -> Array:
    """(..., samples) to (..., bands): the log of each band's share of the block's power."""
    taper, edges = _analysis(blocks.shape[-1])
    spectrum = np.fft.rfft(blocks * taper)
    bands = np.add.reduceat(spectrum.real**2 + spectrum.imag**2, edges, axis=-1)
    total = np.maximum(bands.sum(axis=-1, keepdims=True), np.finfo(float).tiny)
    return np.log(bands / total + DYNAMIC_RANGE)


@lru_cache(maxsize=8)
def _analysis(length: int) -> tuple[Array, Array]:
    edges = np.geomspace(1, length // 2, BANDS, endpoint=False)
    return np.hanning(length), np.unique(edges.astype(int))


@dataclass(frozen=True)
class Timbre:
    """Weighted sums of spectral shapes: a Gaussian over what the source has sounded like."""

    count: float = 0.0
    total: Array | float = 0.0
    squares: Array | float = 0.0

    def add(self, shapes: Array, kept: float = 1.0) -> "Timbre":
        """Take in (blocks, bands), and keep the share `kept` of what was known."""
        return Timbre(
            kept * self.count + len(shapes),
            kept * self.total + shapes.sum(axis=0),
            kept * self.squares + shapes.T @ shapes,
        )

    def distance(self, other: "Timbre") -> float:
        """The Mahalanobis distance between the two means, per band, under the pooled spread."""
        if min(self.count, other.count) < 2:
            return 0.0
        means = [np.asarray(one.total / one.count) for one in (self, other)]
        spread = (self.squares / self.count + other.squares / other.count) / 2
        spread = spread - (np.outer(means[0], means[0]) + np.outer(means[1], means[1])) / 2
        diagonal = np.diag(SHRINKAGE * np.diag(spread) + LEAST_VARIANCE)
        change = means[0] - means[1]
        squared = change @ np.linalg.solve((1 - SHRINKAGE) * spread + diagonal, change)
        return float(np.sqrt(squared / len(change)))
