"""Mixing columns as curves over time."""

import numpy as np

from nsica.aliases import Array
from nsica.history import HistoryView
from nsica.records import PATH_POINTS

CREDIBLE_95 = 1.96
LOWEST_DEGREES = -15.0
"""Angles wrap here and half a turn on, away from the axes and diagonals where columns often sit."""
MOST_DETAILED_FRAMES = 500


def sampled_path(view: HistoryView) -> tuple[Array, Array, Array]:
    """Times (T,), unit columns (T, sensors, outputs), and the frame (T,) of each.

    A short run gives the whole path within each frame; a long one, the centres alone.
    """
    assert view.path is not None and view.mixing is not None
    frames = np.arange(view.frames)
    if view.frames > MOST_DETAILED_FRAMES:
        return view.times, view.mixing, frames
    times = (frames[:, None] + np.linspace(0, 1, PATH_POINTS)).ravel() * view.frame_seconds
    return times, view.path.reshape(-1, *view.path.shape[2:]), frames.repeat(PATH_POINTS)


def angles(columns: Array) -> Array:
    """(T, outputs) degrees of two-sensor columns (T, 2, outputs), whatever their signs.

    The point after a wrap is NaN, so that no line is drawn across the plot.
    """
    degrees = np.degrees(np.arctan2(columns[:, 1], columns[:, 0]))
    degrees = (degrees - LOWEST_DEGREES) % 180 + LOWEST_DEGREES
    degrees[1:][abs(np.diff(degrees, axis=0)) > 135] = np.nan
    return degrees
