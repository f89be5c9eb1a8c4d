"""The orthonormal transform that turns a frame's samples into cells, under which (8) holds."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.fft import dct

from nsica.aliases import Array

BLOCK_SECONDS = 0.016  # between blocks, whose windows are twice as long
LOW_BAND = 8000  # Hz
LEAST_BLOCK = 32
CLEAR_LEAD = 0.008  # about twice what chance gives in a frame of Gaussian noise
GAUSSIAN_FLATNESS = np.sqrt(2 / np.pi)


@dataclass(frozen=True)
class Blocks:
    """Cosine transforms of overlapping blocks (the MDCT), which end with the signal.

    The last block takes the samples that are left over.
    """

    length: int
    count: int

    @classmethod
    def of(cls, length: int, rate: float) -> "Blocks":
        return cls(length, max(1, round(length / max(LEAST_BLOCK, BLOCK_SECONDS * rate))))

    @property
    def size(self) -> int:
        return self.length // self.count

    @property
    def edges(self) -> Array:
        """(count + 1,) where the blocks begin and end, in samples and in cells alike."""
        return np.r_[np.arange(self.count) * self.size, self.length]

    @cached_property
    def times(self) -> Array:
        """(length,) the middle of each cell's block, in frames from the frame's middle."""
        edges = self.edges / self.length
        return np.repeat((edges[:-1] + edges[1:] - 1) / 2, np.diff(self.edges))

    @cached_property
    def frequencies(self) -> Array:
        """(length,) each cell's place in its block, from 0 to `size` - 1."""
        return np.concatenate([np.arange(n) * self.size // n for n in np.diff(self.edges)])

    def grid(self, cells: Array) -> Array:
        """A view of (channels, length) as (channels, count, size), without what is left over."""
        return cells[:, : self.size * self.count].reshape(len(cells), self.count, self.size)

    def analyse(self, signals: Array) -> Array:
        return self._cosines(self._fold(np.array(signals, order="C"), 1), 2)

    def synthesise(self, cells: Array) -> Array:
        return self._fold(self._cosines(cells, 3), -1)

    def low_band(self, cells: Array) -> Array:
        """The cells up to 8 kHz. Resampling and codecs often leave the higher ones empty."""
        return self.grid(cells)[:, :, : round(2 * BLOCK_SECONDS * LOW_BAND)].reshape(len(cells), -1)

    def _cosines(self, signals: Array, last_kind: int) -> Array:
        """DCT-IV suits a block that is folded at its end. The last block is not."""
        split = self.size * (self.count - 1)
        body = dct(self.grid(signals)[:, :-1], 4, norm="ortho")
        last = dct(signals[:, split:], last_kind, norm="ortho")
        return np.hstack([body.reshape(len(signals), split), last])

    def _fold(self, signals: Array, sign: int) -> Array:
        """Rotate, in place, the samples that mirror each other about each inner edge."""
        blocks, (cosine, sine) = self.grid(signals), self._taper
        before, after = blocks[:, :-1, : -len(sine) - 1 : -1], blocks[:, 1:, : len(sine)]
        sine = sign * sine
        before[:], after[:] = cosine * before - sine * after, cosine * after + sine * before
        return signals

    @cached_property
    def _taper(self) -> tuple[Array, Array]:
        half = self.size // 2
        angle = np.pi / 4 * (1 - (np.arange(half) + 0.5) / half)
        return np.cos(angle), np.sin(angle)


def lead_of_samples(samples: Array, cosines: Array) -> float:
    """By how much the samples are further from Gaussian than their cosine transform."""
    return _non_gaussianity(samples) - _non_gaussianity(cosines)


def is_sparse(domain: str, lead: float) -> bool:
    """Whether to model cosines and not samples, given the setting and `lead_of_samples`."""
    return lead < CLEAR_LEAD if domain == "auto" else domain == "dct"


def _non_gaussianity(cells: Array) -> float:
    """How far the channels' ratio of mean magnitude to RMS lies from a Gaussian's."""
    rms = np.sqrt(np.einsum("nt,nt->n", cells, cells) / cells.shape[1])
    distance = np.abs(np.abs(cells).mean(axis=1) - GAUSSIAN_FLATNESS * rms)
    return float(distance.sum() / rms.sum()) if rms.any() else 0.0
