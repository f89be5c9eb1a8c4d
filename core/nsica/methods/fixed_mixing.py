"""What batch methods share when they end in one mixing matrix for the whole recording."""

from abc import abstractmethod
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from nsica.aliases import Array, Progress
from nsica.inspection import SourceView
from nsica.methods.base import BatchMethod, Frame, S, Step
from nsica.methods.density_view import density_view
from nsica.records import PATH_POINTS, FrameRecord

MOST_VALUES = 400_000
"""A longer recording is learned from a draw of this many values (samples times outputs)."""
EMPTY_AXIS = 1e-10
"""An axis with less than this share of the strongest one's power holds only rounding error."""

F = TypeVar("F", bound="FixedMixing")


def spread_draw(samples: Array, count: int, seed: int) -> Array:
    """At most `count` rows, one at random from each even stretch, so that no tone aliases."""
    if len(samples) <= count:
        return samples
    edges = np.linspace(0, len(samples), count + 1).astype(int)
    return samples[np.random.default_rng(seed).integers(edges[:-1], edges[1:])]


@dataclass(frozen=True)
class Whitening:
    """The M strongest principal axes. The first K of them hold signal; the rest are empty."""

    axes: Array  # (N, M) orthonormal
    deviations: Array  # (K,)

    @classmethod
    def of(cls, samples: Array, outputs: int) -> "Whitening":
        powers, axes = np.linalg.eigh(samples.T @ samples / len(samples))
        powers, axes = powers[::-1][:outputs], axes[:, ::-1][:, :outputs]
        return cls(axes, np.sqrt(powers[powers > EMPTY_AXIS * abs(powers[0])]))

    @property
    def rank(self) -> int:
        return len(self.deviations)

    @property
    def matrix(self) -> Array:
        """(K, N), which takes a sample to K uncorrelated values of unit power."""
        return (self.axes[:, : self.rank] / self.deviations).T

    def mixing(self, demixing: Array) -> Array:
        """(N, M) columns for a (K, K) demixing of whitened samples; empty axes follow as is."""
        found = (self.axes[:, : self.rank] * self.deviations) @ np.linalg.inv(demixing)
        return np.hstack([found, self.axes[:, self.rank :]])


@dataclass(frozen=True)
class FixedMixing:
    """A finished fit. Extend it to keep more of what a method has learned."""

    columns: Array  # (N, M), of unit length
    demixing: Array  # (M, N), an inverse or a Wiener filter; its outputs carry the loudness

    def record(self, samples: Array) -> FrameRecord:
        """Sources and path for (L, N) samples. Add further fields with `dataclasses.replace`."""
        return FrameRecord(samples @ self.demixing.T, np.tile(self.columns, (PATH_POINTS, 1, 1)))


class FixedMixingMethod(BatchMethod[S, F]):
    """A subclass gives `fit`. Nothing is learned frame by frame, so a step has no updates."""

    def step(self, prior: F, frame: Frame) -> Step[F]:
        yield from ()
        return prior, self.report(prior, frame)

    def report(self, fitted: F, frame: Frame) -> FrameRecord:
        return fitted.record(frame.samples)


@dataclass(frozen=True)
class IcaFit(FixedMixing):
    deviations: Array  # (M,) of the outputs; 0 for an empty one
    densities: tuple[tuple[str, Array] | None, ...]  # as `WhitenedIca.density` gives them


class WhitenedIca(FixedMixingMethod[S, IcaFit]):
    """Noise-free ICA, y = W z, of the whitened samples z. A subclass gives `demix`."""

    @abstractmethod
    def demix(self, white: Array, progress: Progress) -> Array:
        """W, (K, K), for (samples, K) whitened samples with K >= 2."""

    def density(self, output: Array) -> tuple[str, Array] | None:
        """A caption and the density at `AMPLITUDES` that was used for this unit-variance output."""
        return None

    def whitening(self, samples: Array) -> Whitening:
        return Whitening.of(samples, self.layout.outputs)

    def fit(self, samples: Array, progress: Progress) -> IcaFit:
        progress(0.0)
        outputs = self.layout.outputs
        drawn = spread_draw(samples, MOST_VALUES // outputs, self.settings.seed)
        whitening = self.whitening(drawn)
        rank = whitening.rank
        found = self.demix(drawn @ whitening.matrix.T, progress) if rank > 1 else np.eye(rank)

        columns = whitening.mixing(found)
        signs = np.sign(columns[np.abs(columns).argmax(axis=0), np.arange(outputs)])
        columns = columns * signs / np.linalg.norm(columns, axis=0)
        demixing = np.linalg.pinv(columns)
        demixing[rank:] = 0
        signals = demixing @ drawn.T
        deviations = signals.std(axis=1)
        order = np.argsort(-deviations, kind="stable")
        densities = (self.density(signals[m] / (deviations[m] or 1.0)) for m in order)
        return IcaFit(columns[:, order], demixing[order], deviations[order], tuple(densities))

    def source_views(
        self, posterior: IcaFit, frame: Frame, record: FrameRecord
    ) -> list[SourceView]:
        signals = (record.sources / np.where(posterior.deviations, posterior.deviations, 1)).T
        return [
            density_view(model[0], "standard deviations", signal, model[1])
            for signal, model in zip(signals, posterior.densities, strict=True)
            if model is not None
        ]
