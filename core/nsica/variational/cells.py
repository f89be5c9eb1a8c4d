"""The orthonormal transform that turns a frame's samples into cells, under which (8) holds."""

from dataclasses import dataclass

import numpy as np
from scipy.fft import dct

from nsica.aliases import Array

BLOCK_SECONDS = 0.031
LEAST_BLOCK = 64
GAUSSIAN_FLATNESS = np.sqrt(2 / np.pi)


@dataclass(frozen=True)
class Blocks:
    """Cosine transforms of consecutive blocks. The last takes the samples that are left over."""

    length: int
    count: int

    @classmethod
    def of(cls, length: int, rate: float) -> "Blocks":
        return cls(length, max(1, round(length / max(LEAST_BLOCK, BLOCK_SECONDS * rate))))

    @property
    def edges(self) -> Array:
        """(count + 1,) where the blocks begin and end, in samples and in cells alike."""
        return np.r_[np.arange(self.count) * (self.length // self.count), self.length]

    def analyse(self, signals: Array) -> Array:
        return self._transform(signals, 2)

    def synthesise(self, cells: Array) -> Array:
        return self._transform(cells, 3)

    def _transform(self, signals: Array, kind: int) -> Array:
        size, rest = divmod(self.length, self.count)
        even = size * (self.count - bool(rest))
        body = signals[:, :even].reshape(len(signals), -1, size)
        found = dct(body, kind, norm="ortho").reshape(len(signals), -1)
        return np.hstack([found, dct(signals[:, even:], kind, norm="ortho")]) if rest else found


def non_gaussianity(cells: Array) -> float:
    """How far the channels' ratio of mean magnitude to RMS lies from a Gaussian's."""
    rms = np.sqrt(np.einsum("nt,nt->n", cells, cells) / cells.shape[1])
    distance = np.abs(np.abs(cells).mean(axis=1) - GAUSSIAN_FLATNESS * rms)
    return float(distance.sum() / rms.sum()) if rms.any() else 0.0
