"""What is handed on about each column's direction: a Kalman filter on the unit sphere."""

from dataclasses import dataclass, replace

import numpy as np

from nsica.aliases import Array

UNKNOWN = 1.0  # rad^2, the variance of a direction about which nothing is known
FIRST_SPEED = 0.4  # rad/s, the standard deviation of a new column's velocity
COAST_SECONDS = 2.0  # how long an unseen column keeps its velocity
SECOND_THOUGHTS = 3.0  # seconds
WANDER, TURN = 0.5, 4.0


def unit(columns: Array) -> Array:
    return columns / np.sqrt(np.einsum("nm,nm->m", columns, columns))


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

    @classmethod
    def unknown(cls, columns: Array) -> "Tracks":
        ones = np.ones(columns.shape[1])
        return cls(
            columns=columns,
            velocity=0 * columns,
            variance=UNKNOWN * ones,
            covariance=0 * ones,
            speed_variance=FIRST_SPEED**2 * ones,
            silence=np.inf * ones,
            former=columns,
            since_jump=np.inf,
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
        restless = forgetting**8 * seconds
        columns = unit(self.columns + seconds * self.velocity)
        fade = np.where(self.silence > 0, np.exp(-seconds / COAST_SECONDS), 1)
        velocity = fade * (self.velocity - columns * (columns * self.velocity).sum(axis=0))
        carried = self.covariance + seconds * self.speed_variance
        variance = self.variance + seconds * (self.covariance + carried) + WANDER**2 * restless
        speed_variance = fade**2 * self.speed_variance + TURN**2 * restless
        shrink = np.minimum(1, UNKNOWN / variance)
        return Tracks(
            columns,
            velocity,
            shrink * variance,
            shrink * fade * carried,
            speed_variance,
            self.silence + seconds,
            self.former,
            self.since_jump + seconds,
        )

    def update(self, found: Array, information: Array, active: Array, seconds: float) -> "Tracks":
        """Take over the `found` posterior directions of active sources. The others coast."""
        columns = np.where(active, found, self.columns)
        velocity = self.velocity + (columns - self.columns) * self.covariance / self.variance
        velocity -= columns * (columns * velocity).sum(axis=0)
        # A direction is that of the moment when its source was loudest, not of the centre.
        untimed = (self.velocity**2).sum(axis=0) * seconds**2 * UNTIMED
        error = 1 / np.maximum(information, 1e-12) + untimed + 1e-10
        gain = active / (self.variance + error)
        left = np.where(active, gain * error, 1)
        return Tracks(
            columns,
            velocity,
            left * self.variance,
            left * self.covariance,
            np.maximum(0, self.speed_variance - gain * self.covariance**2),
            np.where(active, 0, self.silence),
            self.former,
            self.since_jump,
        )

    def restart(self, which: Array, columns: Array) -> "Tracks":
        """Put the tracks in the mask `which` at `columns`, with nothing known."""
        return replace(
            self,
            columns=np.where(which, columns, self.columns),
            velocity=np.where(which, 0, self.velocity),
            variance=np.where(which, UNKNOWN, self.variance),
            covariance=np.where(which, 0, self.covariance),
            speed_variance=np.where(which, FIRST_SPEED**2, self.speed_variance),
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

    def widen(self, variance: Array) -> "Tracks":
        return replace(self, variance=self.variance + variance)

    def reach(self) -> Array:
        """(M,) the angle beyond which a column cannot have drifted, but must have jumped."""
        return 0.35 + 4 * np.sqrt(self.variance)


UNTIMED = 0.03
