"""Where each source was last seen, and the undoing of a jump that the wrong output made.

If a source jumps while another pauses, either output may follow it. The mistake shows when the
paused source sounds again: a second output then jumps to the place that the first one left.
"""

from dataclasses import dataclass, replace

import numpy as np

from nsica.aliases import Array
from nsica.tracking.fit import Fit
from nsica.tracking.path import ColumnBelief, knot_weights
from nsica.tracking.scout import ON_LINE, Sightings

SEEN = 20  # sightings in a frame; blends of other sources give fewer
SAME_SEAT = 0.2  # radians
LONGEST_PAUSE = 3.0  # seconds


@dataclass(frozen=True)
class Whereabouts:
    """Times are in seconds before now, and infinite for what has never happened."""

    seen: Array  # (M,) when a source last filled tiles of its own
    jumped: Array  # (M,)
    left: Array  # (M, N) the column from which it jumped

    @classmethod
    def unknown(cls, outputs: int, sensors: int) -> "Whereabouts":
        never = np.full(outputs, np.inf)
        return cls(never, never, np.zeros((outputs, sensors)))

    def update(self, fit: Fit, sightings: Sightings, seconds: float) -> "Whereabouts":
        """After a frame of this length."""
        outputs, grid = len(self.seen), sightings.grid
        owners = fit.hypothesis.owners(grid)
        columns = fit.path.columns(knot_weights(grid))[np.arange(len(grid))[:, None], owners]
        angles = sightings.angles(columns)[sightings.times < 1]
        counts = np.bincount(angles.argmin(axis=1)[angles.min(axis=1) < ON_LINE], None, outputs)
        has_jumped = fit.hypothesis.owners(np.array([1 - 1e-9]))[0] >= outputs
        return Whereabouts(
            np.where(counts >= SEEN, 0.0, self.seen + seconds),
            np.where(has_jumped, 0.0, self.jumped + seconds),
            np.where(has_jumped[:, None], fit.hypothesis.path.basis[:outputs, 0], self.left),
        )

    def forget(self, outputs: Array) -> "Whereabouts":
        """Without the jumps of these (M,) outputs, so that no exchange is made twice."""
        return replace(self, jumped=np.where(outputs, np.inf, self.jumped))

    def mistaken(self, fit: Fit) -> tuple[int, int] | None:
        """An output that jumped lately, and one, unseen since, that now takes its old place."""
        for index, (second, time) in enumerate(fit.hypothesis.jumps, len(self.seen)):
            column = fit.path.columns(knot_weights(np.array([time])))[0, index]
            is_recent = self.jumped <= min(self.seen[second], LONGEST_PAUSE)
            likeness = abs(self.left @ column) * is_recent
            likeness[second] = 0
            if time < 1 and likeness.max() > np.cos(SAME_SEAT):
                return int(likeness.argmax()), second
        return None

    def exchange(self, columns: ColumnBelief, first: int, second: int) -> ColumnBelief:
        """The columns as if the second output had jumped, each signed like its forerunner."""
        pair = columns.take([second, first])
        forerunners = np.array([self.left[first], columns.basis[second, 0]])
        signs = np.copysign(1, (pair.basis[:, 0] * forerunners).sum(axis=1))
        return columns.put([first, second], replace(pair, basis=signs[:, None, None] * pair.basis))
