"""Where a source is, as a column or as delays, and whether it got there smoothly."""

from dataclasses import dataclass

from nsica.aliases import Array
from nsica.diagnose.traces import angle_between
from nsica.records import FrameRecord

SECONDS_PER_DEGREE = 4e-6  # of delay, as a source turns in front of microphones 8 cm apart
SPEED_MARGIN = 2.0  # a moving source may have sped up unseen
SPEED_MEMORY = 0.5


@dataclass(frozen=True)
class Place:
    """A source's position in the frame whose centre is at `time`."""

    time: float
    vector: Array  # (sensors,)
    is_column: bool
    speed: float = 0.0  # degrees a second, lately

    @classmethod
    def of(cls, record: FrameRecord, output: int, time: float) -> "Place | None":
        if record.mixing is not None:
            return cls(time, record.mixing[:, output], True)
        return None if record.delays is None else cls(time, record.delays[:, output], False)

    def degrees_to(self, other: "Place") -> float:
        if self.is_column:
            return float(angle_between(self.vector[:, None], other.vector[:, None])[0])
        return float(abs(self.vector - other.vector).max() / SECONDS_PER_DEGREE)

    def leap_to(self, later: "Place") -> float:
        """The degrees of the way to `later` that this source's speed does not explain."""
        return self.degrees_to(later) - SPEED_MARGIN * self.speed * (later.time - self.time)

    def glide_to(self, later: "Place") -> "Place":
        speed = self.degrees_to(later) / (later.time - self.time)
        smoothed = max(speed, SPEED_MEMORY * self.speed + (1 - SPEED_MEMORY) * speed)
        return Place(later.time, later.vector, later.is_column, smoothed)

    def describe(self, other: "Place") -> str:
        degrees = self.degrees_to(other)
        if self.is_column:
            return f"its column turned by {degrees:.0f}°"
        return f"its delay changed by {degrees * SECONDS_PER_DEGREE * 1e6:.0f} µs"
