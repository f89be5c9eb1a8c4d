"""What the tracker asks of a model of the sources.

A frame is cut into B short blocks, within which the mixing barely moves. A block holds K cells
(samples, or frequency bins), and a cell holds R real components that share one variance (a
complex number is two). N counts sensors and M sources. Cells come last, so that loops over
them vectorise.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar, Generic, TypeVar

import numpy as np

from nsica.aliases import Array
from nsica.inspection import Factor
from nsica.shorttime import ShortTime

T = TypeVar("T")
SMEAR = 4.0  # what the ramp misses lies at the edges of a window, and leaks far in frequency


@dataclass(frozen=True)
class Blocks:
    """A frame in cells, scaled so that white noise keeps its variance in every component."""

    cells: Array  # (B, R, N, K), float64, C order
    times: Array  # (B,) rising centres, in frames from the frame's start; past 1 is look-ahead
    smear: float  # variance of time within a block that `ramp` leaves, in frames squared
    weight: float = 1.0  # 1 / redundancy: a half for windows that overlap by half
    ramp: Array | None = None  # `ShortTime.ramp` in frames, to take out motion within a block

    @classmethod
    def short_time(cls, transform: ShortTime, padded: Array, margin: int) -> "Blocks":
        """The frame's short-time transform."""
        times = transform.centres / transform.length
        smear = SMEAR * transform.ramp_error / transform.length**2
        return cls(
            transform.analyse(padded, margin), times, smear, 0.5, transform.ramp / transform.length
        )

    @cached_property
    def is_white(self) -> bool:
        """Whether every principal component of a spectrogram is as even as white noise."""
        cells = self.cells[(self.times > 0) & (self.times < 1), :, :, 1:-1]
        scatter = (cells @ cells.mT).sum(axis=(0, 1))
        powers, directions = np.linalg.eigh(scatter)
        count = cells[:, 0, 0].size
        for power, direction in zip(powers[::-1], directions.T[::-1], strict=True):
            sizes = np.sqrt(((direction @ cells) ** 2).sum(axis=1))
            # The modulus of a complex Gaussian has a squared mean of pi / 4 of its mean square.
            if sizes.sum() ** 2 < (np.pi / 4 - 0.01 - count**-0.5) * count * power:
                return False
        return bool(powers[-1] > 0)


@dataclass(frozen=True)
class CellPrior:
    """Independent Gaussians on the sources' cells."""

    variances: Array  # (B, M, K)
    means: Array | None = None  # (B, R, M, K); None is zero
    log_density: float = 0.0  # of whatever was fitted to get these, summed over all cells


@dataclass(frozen=True)
class CellPosterior:
    """The sources' cells given the data. A cell's variance is (1 - share) times the prior's."""

    prior: CellPrior
    means: Array  # (B, R, M, K)
    shares: Array  # (B, M, K), from 0 to 1: how far the data determine a cell


class SourceModel(ABC, Generic[T]):
    """Sets a Gaussian on every cell of every source. `T` is what it hands from frame to frame."""

    factor: ClassVar[Factor]
    """Describes `refit` to the slow-motion view."""

    margin: int = 0
    """Samples that `analyse` needs on either side of a frame."""

    @abstractmethod
    def initial(self) -> T:
        """The memory before the first frame."""

    @abstractmethod
    def analyse(self, padded: Array, margin: int) -> Blocks:
        """Cut (margin + L + margin, N) samples into blocks."""

    @abstractmethod
    def synthesise(self, cells: Array) -> Array:
        """The frame's (L, M) samples from (B, R, M, K) cells."""

    @abstractmethod
    def refit(self, memory: T, sources: CellPosterior) -> CellPrior:
        """The cells' prior that suits the sources as now estimated. Called on every sweep."""

    def noise_ceiling(self, memory: T) -> float:
        """The most that the noise's variance can be, where the model knows of a limit."""
        return float("inf")

    def learn(self, memory: T, sources: CellPosterior) -> tuple[T, Mapping[str, Array]]:
        """The next frame's memory, and (M,) traces by name. Called once, after the last sweep."""
        return memory, {}
