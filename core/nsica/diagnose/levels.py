"""What the sample values alone tell: offsets, dead and dependent channels, and clipping."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from nsica.aliases import Array
from nsica.scores import kurtosis

LOW_RANK = 1e-8
"""A direction 80 dB under the strongest holds no signal of its own."""
_FAINT = 1e-5


@dataclass(frozen=True)
class Moments:
    count: int
    mean: Array  # (channels,)
    covariance: Array  # (channels, channels)
    roughness: Array  # (channels,) mean square of the step between neighbouring samples

    @classmethod
    def of(cls, blocks: Iterable[Array]) -> "Moments":
        """From blocks of (channels, samples)."""
        count, origin = 0, None
        sums = products = steps = np.zeros(())
        for block in blocks:
            # Measured from a sample of its own, a constant channel has a variance of exactly 0.
            origin = block[:, :1].astype(np.float64) if origin is None else origin
            shifted = np.subtract(block, origin, order="C")
            squares = _products(shifted)
            count += shifted.shape[1]
            sums, products = sums + shifted.sum(axis=1), products + squares
            later, earlier = shifted[:, 1:], shifted[:, :-1]
            ends = shifted[:, 0] ** 2 + shifted[:, -1] ** 2
            steps = steps + 2 * squares.diagonal() - ends - 2 * np.vecdot(later, earlier)
        assert origin is not None
        mean = sums / count
        return cls(
            count, origin[:, 0] + mean, products / count - np.outer(mean, mean), steps / count
        )

    @property
    def variance(self) -> Array:
        return np.maximum(self.covariance.diagonal(), 0)

    def correlation(self, channels: list[int]) -> Array:
        """Free of the channels' gains, so that a quiet one counts as much as a loud one."""
        deviation = np.sqrt(self.variance[channels])
        return self.covariance[np.ix_(channels, channels)] / np.outer(deviation, deviation)


def _products(rows: Array) -> Array:
    # BLAS is slow on a product as thin as two or three rows.
    return np.vecdot(rows[:, None], rows) if len(rows) <= 4 else rows @ rows.T


def live_channels(moments: Moments, survey: Array) -> list[int]:
    """All but the constant ones, and those with only a faint hiss that no other channel shares."""
    variance = moments.variance
    varying = np.flatnonzero(variance).tolist()
    shared = abs(moments.correlation(varying) - np.eye(len(varying))).max(axis=1, initial=0)
    is_hiss = (
        (variance[varying] < _FAINT * variance.max())
        & (moments.roughness[varying] > variance[varying])
        & (shared < max(0.03, 4 / np.sqrt(moments.count)))
    )
    pairs = zip(varying, is_hiss, strict=True)
    return [n for n, hiss in pairs if not (hiss and _is_input_noise(survey[n]))]


def _is_input_noise(values: Array) -> bool:
    """An idle input gives Gaussian noise or toggles its last bits. Anything else is a source."""
    distinct = len(np.unique(values))
    if distinct == 1 or len(values) < 1000:
        return False
    return distinct <= 8 or abs(kurtosis(values[:, None])[0]) < 4 * np.sqrt(24 / len(values))


def rank(moments: Moments, channels: list[int]) -> int:
    powers = np.linalg.eigvalsh(moments.correlation(channels))
    return int((powers > LOW_RANK * powers.max(initial=0)).sum())


def copied_pair(moments: Moments, channels: list[int]) -> tuple[int, int] | None:
    """Two channels that differ only by a gain and an offset."""
    pairs = np.argwhere(np.triu(abs(moments.correlation(channels)) > 1 - 2 * LOW_RANK, 1))
    return (channels[pairs[0, 0]], channels[pairs[0, 1]]) if len(pairs) else None


def has_offset(values: Array, mean: float, deviation: float) -> bool:
    """Whether the mean is sizeable and lasts, unlike that of a slow wave."""
    if abs(mean) <= 0.1 * deviation or len(values) < 32:
        return False
    parts = np.array([part.mean(dtype=np.float64) for part in np.array_split(values, 16)])
    return bool(abs(mean) > parts.std() and abs(mean) > 5 * deviation / np.sqrt(len(values)))


def clipped_share(values: Array) -> float:
    """The share of samples that pile up at the highest or the lowest value.

    The full scale is unknown. A periodic or coarsely quantised signal also repeats its peak, but
    it repeats the values just inside the peak about as often.
    """
    low, high = float(values.min()), float(values.max())
    clipped = 0
    for rail in (low, high):
        count = int(np.count_nonzero(values == rail))
        # Exact zeros are silence, and not a limit.
        if rail and count >= max(8, 1e-4 * len(values)):
            depths = abs(values - rail) / (high - low)
            levels = np.unique((depths * 2**16).astype(np.int32), return_counts=True)[1]
            if len(levels) > 16 and count > 4 * levels[1:9].max():
                clipped += count
    return clipped / len(values)
