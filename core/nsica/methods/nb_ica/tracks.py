"""What is handed on about each column's direction: a Kalman filter on the unit sphere."""

from dataclasses import dataclass, replace

import numpy as np

from nsica.aliases import Array
from nsica.variational.start import unit

UNKNOWN = 1.0  # rad^2, the variance of a direction about which nothing is known
WANDER, TURN = 0.5, 3.0  # random walks of direction and velocity per root second, at forgetting 1
COAST_SECONDS = 3.0  # an unseen column keeps its velocity at first, and loses it in this time
UNTIMED = 0.03  # frames^2: a direction is that of its source's loudest moment, not of the centre
SECOND_THOUGHTS = 3.0  # seconds for which a jump may be given to another column
REFINING_SECONDS = 0.6  # after a jump, in which its sign may still be corrected
OBTUSE = -0.2  # a cosine clearly past the right angle, at which either sign would do
DOUBT = 0.025  # of a velocity's variance that counts as motion; the bundles show the rest
LEAST_JUMP = 0.35  # rad


@dataclass(frozen=True)
class Tracks:
    """Directions and velocities (N, M). Their covariance (M,) is the same along every axis."""

    columns: Array
    velocity: Array  # rad/s, at right angles to the columns
    variance: Array
    covariance: Array  # of direction with velocity
    speed_variance: Array
    silence: Array  # seconds since each source was active; infinite if it never was
    former: Array  # (N, M) where the columns were before the last jump
    since_jump: float  # seconds
    first_speed: float  # rad/s, the standard deviation of a new column's velocity

    @classmethod
    def unknown(cls, columns: Array, first_speed: float) -> "Tracks":
        ones = np.ones(columns.shape[1])
        return cls(
            columns=columns,
            velocity=0 * columns,
            variance=UNKNOWN * ones,
            covariance=0 * ones,
            speed_variance=first_speed**2 * ones,
            silence=np.inf * ones,
            former=columns,
            since_jump=np.inf,
            first_speed=first_speed,
        )

    @property
    def unused(self) -> Array:
        return np.isinf(self.silence)

    @property
    def spread(self) -> Array:
        """(N, M) standard deviation of each coefficient."""
        return np.sqrt(self.variance * np.maximum(0, 1 - self.columns**2))

    def predict(self, seconds: float, forgetting: float) -> "Tracks":
        """Carry each column on along its great circle, and widen it."""
        # The power spreads useful widths, from 0.0001 to 1 rad, over the range of the setting.
        restless = forgetting**6 * seconds
        columns = unit(self.columns + seconds * self.velocity)
        fade = np.exp(-seconds * np.minimum(self.silence, COAST_SECONDS) / COAST_SECONDS**2)
        velocity = fade * (self.velocity - columns * (columns * self.velocity).sum(axis=0))
        carried = self.covariance + seconds * self.speed_variance
        variance = self.variance + seconds * (self.covariance + carried) + WANDER**2 * restless
        speed_variance = fade**2 * self.speed_variance + TURN**2 * restless
        shrink = np.minimum(1, UNKNOWN / variance)
        return replace(
            self,
            columns=columns,
            velocity=velocity,
            variance=shrink * variance,
            covariance=shrink * fade * carried,
            speed_variance=speed_variance,
            silence=self.silence + seconds,
            since_jump=self.since_jump + seconds,
        )

    def update(self, found: Array, information: Array, active: Array, seconds: float) -> "Tracks":
        """Take over the `found` posterior directions of active sources. The others coast."""
        columns = np.where(active, found, self.columns)
        velocity = self.velocity + (columns - self.columns) * self.covariance / self.variance
        velocity -= columns * (columns * velocity).sum(axis=0)
        untimed = (self.velocity**2).sum(axis=0) * seconds**2 * UNTIMED
        error = 1 / np.maximum(information, 1e-12) + untimed + 1e-10
        gain = active / (self.variance + error)
        left = np.where(active, gain * error, 1)
        return replace(
            self,
            columns=columns,
            velocity=velocity,
            variance=left * self.variance,
            covariance=left * self.covariance,
            speed_variance=np.maximum(0, self.speed_variance - gain * self.covariance**2),
            silence=np.where(active, 0, self.silence),
        )

    def restart(self, which: Array, columns: Array) -> "Tracks":
        """Put the tracks in the mask `which` at `columns`, with nothing known."""
        return replace(
            self,
            columns=np.where(which, columns, self.columns),
            velocity=np.where(which, 0, self.velocity),
            variance=np.where(which, UNKNOWN, self.variance),
            covariance=np.where(which, 0, self.covariance),
            speed_variance=np.where(which, self.first_speed**2, self.speed_variance),
        )

    def jump(self, which: Array, columns: Array) -> "Tracks":
        """As `restart`, but remember for a while where all the columns were."""
        moved = self.restart(which, columns)
        if not which.any() or self.is_unsettled:
            return moved
        return replace(moved, former=self.columns, since_jump=0.0)

    @property
    def is_unsettled(self) -> bool:
        """Whether the last jump may yet turn out to have been another column's."""
        return self.since_jump < SECOND_THOUGHTS

    def faces_away(self, columns: Array) -> Array:
        """(M,) whether a rough first estimate after a jump has left a column the wrong sign."""
        return (self.since_jump < REFINING_SECONDS) & ((columns * self.former).sum(axis=0) < OBTUSE)

    def widen(self, variance: Array) -> "Tracks":
        return replace(self, variance=self.variance + variance)

    def squared_turn(self, seconds: float) -> float:
        """How far, squared, the fastest of the sounding columns is expected to turn in a frame."""
        speeds = (self.velocity**2).sum(axis=0) + DOUBT * self.speed_variance
        sounding = self.silence < 1.5 * seconds
        return float((speeds[sounding] if sounding.any() else speeds).max() * seconds**2)

    def stretch(self, directions: Array) -> Array:
        """(M,) the angle from each column to its direction (N, M or 1). Past 1 it is a jump."""
        cosines = np.minimum(1, np.abs((directions * self.columns).sum(axis=0)))
        return np.arccos(cosines) / (LEAST_JUMP + 4 * np.sqrt(self.variance))
