"""Evens out channels that were recorded at very different gains.

A channel can also be quiet because no source lies in its direction yet. Its noise floor tells the
two apart: a low gain lowers the floor as well.
"""

import numpy as np

from nsica.aliases import Array

BLOCK = 256
CELL = 32  # frequency bins averaged into one estimate of the floor
FLOOR_PERCENTILE = 5
MORE_THAN_HISS = 3.0  # level over floor
SHARED = 0.3  # correlation
COPY = 1e-6  # share of the power that the loudest channel leaves unexplained


def rebalance(gains: Array, levels: Array, window: Array, tolerance_db: float) -> Array | None:
    """Return better gains, of which the smallest is 1, or None if `gains` will do.

    `gains` and the channels' `levels` are (sensors,); `window` is (samples, sensors), centred.
    """
    loudest, least = np.argmax(gains * levels), 10 ** (-tolerance_db / 20)
    is_quiet = (levels > 0) & (gains * levels < least * gains[loudest] * levels[loudest])
    if not is_quiet.any():
        return None
    heard = np.asarray(window[window[:, loudest] != 0], np.float64)
    if len(heard) < BLOCK:
        return None
    floors, powers = _floors(heard), np.mean(heard**2, axis=0)
    norms = np.sqrt(powers * powers[loudest]) * len(heard)
    correlation = abs(heard[:, loudest] @ heard) / np.where(norms > 0, norms, 1)
    # The hiss of an unplugged input must stay faint.
    is_alive = (floors > 0) & ((powers > (MORE_THAN_HISS * floors) ** 2) | (correlation > SHARED))
    # One noise-free source looks the same from any angle and at any gain.
    is_telling = is_alive & (1 - correlation**2 > COPY)
    has_low_floor = gains * floors < least * gains[loudest] * floors[loudest]
    if not (is_quiet & is_telling & has_low_floor).any():
        return None
    return floors[is_alive].max() / np.where(is_alive, floors, floors[is_alive].max())


def _floors(window: Array) -> Array:
    """(sensors,) the level of white noise that would fill each channel's quietest cells."""
    blocks = window[: len(window) // BLOCK * BLOCK].reshape(-1, BLOCK, window.shape[1])
    taper = np.hanning(BLOCK)[:, None]
    power = abs(np.fft.rfft(blocks * taper, axis=1)[:, 1:]) ** 2 / np.sum(taper**2)
    cells = power.reshape(-1, CELL, window.shape[1]).mean(axis=1)
    return np.sqrt(np.percentile(cells, FLOOR_PERCENTILE, axis=0))
