"""Curves that need no ground truth. Each is None where the method lacks what it is made from."""

import numpy as np

from nsica.aliases import Array
from nsica.history import HistoryView

COINCIDENT_DEGREES = 10.0
"""Undoing two columns this close raises the noise by 15 dB, and every error of theirs with it."""


def angle_between(first: Array, second: Array) -> Array:
    """Degrees between unit columns (..., sensors, outputs), whatever their signs."""
    cosine = abs(np.sum(first * second, axis=-2))
    return np.degrees(np.arccos(np.minimum(cosine, 1)))


def movement(view: HistoryView) -> Array | None:
    """(frames, outputs) degrees that each column turned since the frame before; 0 at first."""
    mixing = view.mixing
    if mixing is None:
        return None
    turned = np.zeros((view.frames, view.layout.outputs))
    turned[1:] = angle_between(mixing[1:], mixing[:-1])
    return turned


def width(view: HistoryView) -> Array | None:
    """(frames, outputs) each column's posterior standard deviation, in degrees."""
    return None if view.spread is None else np.degrees(np.linalg.norm(view.spread, axis=1))


def unreliable(view: HistoryView) -> Array | None:
    """(frames,) whether the columns of two sounding sources nearly coincide."""
    mixing = view.mixing
    if mixing is None:
        return None
    first, second = np.triu_indices(view.layout.outputs, 1)
    cosines = abs(mixing.transpose(0, 2, 1) @ mixing)[:, first, second]
    is_close = cosines > np.cos(np.radians(COINCIDENT_DEGREES))
    if view.active is not None:
        is_close &= view.active[:, first] & view.active[:, second]
    return is_close.any(axis=1)
