"""Mixing columns, and what is believed of them, as directions in the plane of two sensors."""

from dataclasses import dataclass

import numpy as np

from nsica.aliases import Array
from nsica.display.paths import CREDIBLE_95
from nsica.history import HistoryView

Pair = tuple[int, int]

WIDENINGS = (1, 2, 5, 10, 20, 50, 100)
TYPICAL_FAN_DEGREES = 16.0
WIDEST_DEVIATION = 90 / CREDIBLE_95
"""With this, the 95% interval holds every direction."""


@dataclass(frozen=True)
class Directions:
    """Columns seen from two sensors. Each array has a value for each column."""

    degrees: Array  # from the first sensor's axis towards the second's
    length: Array  # of the unit column's shadow on the plane
    deviation: Array | None = None  # of `degrees`

    @classmethod
    def of(cls, columns: Array, pair: Pair, spread: Array | None = None) -> "Directions":
        """From columns (..., sensors, outputs), and their coefficients' standard deviations.

        All of the two coefficients' scatter counts as a turn. That is so with two sensors, where
        a unit column can only turn; with more it errs on the wide side.
        """
        first, second = (columns[..., n, :] for n in pair)
        length = np.hypot(first, second) / np.maximum(np.linalg.norm(columns, axis=-2), 1e-300)
        deviation = None
        if spread is not None:
            turn = np.hypot(*(spread[..., n, :] for n in pair)) / np.maximum(length, 1e-9)
            deviation = np.minimum(np.degrees(turn), WIDEST_DEVIATION)
        return cls(np.degrees(np.arctan2(second, first)), length, deviation)

    def facing(self, degrees: Array) -> "Directions":
        """A column's sign is arbitrary: take the one that lies nearer to `degrees`."""
        turned = degrees + (self.degrees - degrees + 90) % 180 - 90
        return Directions(turned, self.length, self.deviation)


def posterior_of(view: HistoryView, frame: int, pair: Pair) -> Directions | None:
    return _of_frame(view.mixing, view.spread, frame, pair)


def prior_of(view: HistoryView, frame: int, pair: Pair) -> Directions | None:
    return _of_frame(view.prior_mixing, view.prior_spread, frame, pair)


def widening(view: HistoryView, pair: Pair) -> int:
    """A round factor by which a run's usual credible intervals become wide enough to see."""
    spread = view.spread if view.prior_spread is None else view.prior_spread
    if view.mixing is None or spread is None:
        return 1
    some = slice(None, None, 1 + view.frames // 200)
    deviation = Directions.of(view.mixing[some], pair, spread[some]).deviation
    assert deviation is not None
    usual = CREDIBLE_95 * np.quantile(deviation, 0.4)  # silences and the start are far wider
    return max(f for f in WIDENINGS if f == 1 or f * usual <= TYPICAL_FAN_DEGREES)


def _of_frame(
    columns: Array | None, spread: Array | None, frame: int, pair: Pair
) -> Directions | None:
    if columns is None or frame < 0:
        return None
    return Directions.of(columns[frame], pair, None if spread is None else spread[frame])
