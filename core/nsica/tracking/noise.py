"""The sensors' noise, from the quietest direction in the quietest parts of the spectrogram.

Learned jointly with free source variances, the noise collapses to zero. But wherever fewer
sources sound than there are sensors, the smallest eigenvalue of the local covariance is noise.
"""

from dataclasses import dataclass

import numpy as np

from nsica.aliases import Array

QUANTILE = 0.15
EMPTY = 0.01  # a band this far under the usual one was filtered out, and says nothing
DEAD = 1e-9  # a direction this far under the strongest one is a dead or copied channel
DEEPEST = 1e-7  # of the frame's power
RECENT_FRAMES = 4
MOST_TILES = 160


@dataclass(frozen=True)
class NoiseFloor:
    """White noise of one variance at every sensor."""

    scatter: Array  # (N, N) slow average of x x', which shows the directions that carry anything
    recent: tuple[float, ...] = ()  # the last frames' own estimates
    variance: float = DEEPEST

    def update(self, cells: Array) -> "NoiseFloor":
        """Learn from the (B, 2, N, K) short-time transform of a frame."""
        sensors = cells.shape[2]
        sounding = cells[cells.any(axis=(1, 2, 3))]
        if not len(sounding):
            return self
        vectors = sounding.transpose(2, 3, 0, 1).reshape(sensors, -1)
        scatter = vectors @ vectors.T / vectors.shape[1]
        slow = 0.99 * self.scatter + scatter
        strengths, directions = np.linalg.eigh(slow)
        live = directions[:, strengths > DEAD * strengths[-1]]
        recent = (*self.recent, _quietest(live.T @ sounding))[-RECENT_FRAMES:]
        return NoiseFloor(slow, recent, max(min(recent), DEEPEST * scatter.trace() / sensors))


def _quietest(cells: Array) -> float:
    """A low quantile of the smallest eigenvalue over tiles of the (B, 2, N, K) spectrogram."""
    count, _, sensors, width = cells.shape
    wanted = max(24, 3 * sensors)  # complex cells in a tile
    tall = min(count, max(2, -(-wanted // width)))
    wide = min(width, -(-wanted // tall))
    rows, bands = count // tall, width // wide
    tiles = cells[: rows * tall, ..., : bands * wide].reshape(rows, 2 * tall, sensors, bands, wide)
    tiles = tiles[:, :, :, :: -(-rows * bands // MOST_TILES)]
    tiles = tiles.transpose(0, 3, 2, 1, 4).reshape(rows, -1, sensors, 2 * tall * wide)
    size = tiles.shape[-1]
    smallest = np.linalg.eigvalsh(tiles @ tiles.mT)[..., 0] / size
    by_band = smallest.mean(axis=0)
    typical = np.sort(by_band)[int(0.8 * len(by_band))]
    kept = np.sort(smallest[:, by_band >= EMPTY * typical], axis=None)
    # Marchenko and Pastur: by this factor the smallest eigenvalue of pure noise falls short.
    shortfall = max(1 - np.sqrt(sensors / size), 0.3) ** 2
    return float(kept[int(QUANTILE * len(kept))] / shortfall) if len(kept) else 0.0
