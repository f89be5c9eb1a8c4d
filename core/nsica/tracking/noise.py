"""The sensors' noise, from the quietest direction in the quietest parts of the spectrogram.

Learned jointly with free source variances, the noise collapses to zero. But wherever fewer
sources sound than there are sensors, the smallest eigenvalue of the local covariance is noise.
"""

from dataclasses import dataclass

import numpy as np

from nsica.aliases import Array

QUANTILE = 0.15
EMPTY = 0.01  # a band this far under the usual one was filtered out, and says nothing
ROLL_OFF = 0.8  # of the highest live band: above this the filter already bites
DEAD = 1e-9  # a direction this far under the strongest one is a dead or copied channel
DEEPEST = 1e-7  # of the frame's power
BARE_SHARE = 0.1  # of the tiles must hold nothing but noise, to confirm an estimate
UNCONFIRMED = 1e-4  # of the loudest frame: more than this may be a dense source, not noise
FAINT, FAINT_IF_CLIPPED = 3e-5, 3e-3  # of the frame's power
CLIPPED_SAMPLES = 4
RECENT_FRAMES = 4
MOST_TILES = 160


@dataclass(frozen=True)
class NoiseFloor:
    """White noise of one variance at every sensor."""

    scatter: Array  # (N, N) slow average of x x', which shows the directions that carry anything
    recent: tuple[float, ...] = ()  # the last frames' own estimates
    variance: float = DEEPEST
    confirmed: float = 0.0  # the last estimate that came from tiles of nothing but noise
    faint: float = 0.0  # sound below this is too likely hum or distortion to count as evidence
    loudest: float = 0.0  # power of any frame so far

    def update(self, cells: Array, samples: Array) -> "NoiseFloor":
        """Learn from a frame's (B, 2, N, K) short-time transform and its (T, N) samples."""
        # A window next to digital silence is partly empty.
        heard = np.pad(cells.any(axis=(1, 2, 3)), 1, mode="edge")
        sounding = cells[heard[:-2] & heard[1:-1] & heard[2:]]
        if not len(sounding):
            return self
        scatter = samples.T @ samples / len(samples)
        power = float(scatter.trace()) / len(scatter)
        slow = 0.99 * self.scatter + scatter
        strengths, directions = np.linalg.eigh(slow)
        live = directions[:, strengths > DEAD * strengths[-1]]
        estimate, is_bare = _quietest(live.T @ sounding)
        if is_bare and np.linalg.eigvalsh(live.T @ scatter @ live)[0] < 3 * estimate:
            is_bare = is_gaussian(samples @ live, 3 * estimate)
        confirmed = estimate if is_bare else self.confirmed
        recent = (*self.recent, estimate)[-RECENT_FRAMES:]
        loudest = max(self.loudest, power)
        variance = min(*recent, max(2 * confirmed, UNCONFIRMED * loudest))
        faint = power * (FAINT_IF_CLIPPED if _is_clipped(samples) else FAINT)
        return NoiseFloor(slow, recent, max(variance, DEEPEST * power), confirmed, faint, loudest)


def _is_clipped(samples: Array) -> bool:
    """Whether a channel rests at its peak. The distortion looks like a source at one sensor."""
    sizes = abs(np.ascontiguousarray(samples.T))
    peaks = sizes.max(axis=1, keepdims=True)
    return bool((((sizes == peaks) & (peaks > 0)).sum(axis=1) >= CLIPPED_SAMPLES).any())


def is_gaussian(samples: Array, below: float = np.inf) -> bool:
    """Whether the principal components of (T, N) samples, `below` some power, pass for noise.

    The test is on the fourth cumulants E[|y|^2 y y'] - (N + 2) I, which no rotation can hide.
    """
    samples = samples[samples.any(axis=1)]
    powers, directions = np.linalg.eigh(samples.T @ samples / len(samples))
    kept = (powers < below) & (powers > DEAD * powers[-1])
    white = samples @ (directions[:, kept] / np.sqrt(powers[kept]))
    count, size = white.shape
    moments = (white.T * (white**2).sum(axis=1)) @ white / count
    excess = np.sqrt(((moments - (size + 2) * np.eye(size)) ** 2).sum() / max(size, 1))
    return bool(excess < max(0.3, np.sqrt(10 * (size + 2) * (size + 5) / count)))


def _quietest(cells: Array) -> tuple[float, bool]:
    """A low quantile of the smallest eigenvalue over tiles of the (B, 2, N, K) spectrogram.

    Also returns whether enough tiles are bare: as quiet as that in a second direction too.
    """
    count, _, sensors, width = cells.shape
    wanted = max(24, 3 * sensors)  # complex cells in a tile
    tall = min(count, max(2, -(-wanted // width)))
    wide = min(width, -(-wanted // tall))
    rows, bands = count // tall, width // wide
    tiles = cells[: rows * tall, ..., : bands * wide].reshape(rows, 2 * tall, sensors, bands, wide)
    tiles = tiles[:, :, :, :: -(-rows * bands // MOST_TILES)]
    tiles = tiles.transpose(0, 3, 2, 1, 4).reshape(rows, -1, sensors, 2 * tall * wide)
    size = tiles.shape[-1]
    powers = np.linalg.eigvalsh(tiles @ tiles.mT) / size
    by_band = np.sort(powers[..., 0], axis=0)[rows // 2]
    is_live = by_band >= EMPTY * np.sort(by_band)[int(0.8 * len(by_band))]
    if not is_live[-1]:
        is_live[int(ROLL_OFF * np.flatnonzero(is_live).max(initial=0)) + 1 :] = False
    powers = powers[:, is_live]
    if not powers.size:
        return 0.0, False
    smallest = np.sort(powers[..., 0], axis=None)
    # Marchenko and Pastur: by this factor the smallest eigenvalue of pure noise falls short.
    shortfall = max(1 - np.sqrt(sensors / size), 0.3) ** 2
    estimate = float(smallest[int(QUANTILE * len(smallest))] / shortfall)
    return estimate, bool((powers[..., min(1, sensors - 1)] < 1.5 * estimate).mean() > BARE_SHARE)
