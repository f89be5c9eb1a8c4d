"""A scene as plain data: who plays what, when, and from where."""

from itertools import pairwise
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from nsica.limits import MAX_OUTPUTS
from nsica.scenes.sounds import PITCHED, SOUNDS
from nsica.settings import Model, setting

MIN_SENSORS = 2
MAX_SENSORS = 8
MAX_SOURCES = 8
MAX_VALUES = 120_000_000
"""Samples of all sensors and sources together: about 1 GB."""

MotionKind = Literal["fixed", "circling", "swaying", "jumping"]


class Part(Model):
    """An interval in which a source plays one sound: a name in `SOUNDS`, or the user's `file`."""

    sound: str | None = None
    file: Path | None = None
    start: NonNegativeFloat = 0.0
    end: PositiveFloat | None = None  # None plays to the scene's end
    frequency: float = setting(
        440.0,
        "Frequency",
        "The pitch of a sine or sawtooth, or the resonance of autoregressive noise.",
        low=0.1,
        high=20_000.0,
        unit="Hz",
        log=True,
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if (self.sound is None) == (self.file is None):
            raise ValueError("give either a sound or a file")
        if self.sound is not None and self.sound not in SOUNDS:
            raise ValueError(f"there is no sound {self.sound!r}; choose from {', '.join(SOUNDS)}")
        if self.end is not None and self.end <= self.start:
            raise ValueError("end must come after start")
        return self

    @property
    def title(self) -> str:
        return self.file.stem if self.file else SOUNDS[str(self.sound)]

    def sounds_like(self, other: "Part") -> bool:
        return self.model_copy(update={"start": other.start, "end": other.end}) == other


class Jump(Model):
    time: PositiveFloat
    column: tuple[float, ...]


class Motion(Model):
    """The path of a source's mixing column. Only the fields of its `kind` take effect.

    `column` gives the gain at each sensor at time 0; its length does not matter. Circling and
    swaying turn it in the `plane` of two sensors, counted from 1.
    """

    column: tuple[float, ...]
    kind: MotionKind = setting("fixed", "Path", "How the source's column moves.")
    turn: float = setting(
        18.0, "Turn", "How fast a circling column turns.", low=-720.0, high=720.0, unit="°/s"
    )
    swing: float = setting(
        20.0, "Swing", "How far a swaying column goes each way.", low=-90.0, high=90.0, unit="°"
    )
    period: float = setting(
        4.0, "Period", "The time of one sway to and fro.", low=0.1, high=60.0, unit="s", log=True
    )
    plane: tuple[PositiveInt, PositiveInt] = (1, 2)
    jumps: tuple[Jump, ...] = ()

    @model_validator(mode="after")
    def _check(self) -> Self:
        for column in (self.column, *(jump.column for jump in self.jumps)):
            if not 1e-9 < max(map(abs, column), default=0) < 1e9:
                raise ValueError("the largest gain of a column must lie between 1e-9 and 1e9")
            if len(column) != len(self.column):
                raise ValueError("a jump's column needs as many gains as the first column")
        if self.plane[0] == self.plane[1] or max(self.plane) > len(self.column):
            raise ValueError("plane must name two different sensors that the column has gains for")
        if any(a.time >= b.time for a, b in pairwise(self.jumps)):
            raise ValueError("jumps must be in order of time")
        return self


class Seat(Model):
    """Where a source is in a room, from `time` on."""

    time: NonNegativeFloat = 0.0
    bearing: float = setting(
        90.0,
        "Bearing",
        "The angle from the line of the microphones; 90° is straight ahead.",
        low=0.0,
        high=360.0,
        unit="°",
    )
    distance: float = setting(
        1.0, "Distance", "From the middle of the microphones.", low=0.3, high=1.8, unit="m"
    )


class Source(Model):
    """One source. It is silent between its parts. In a room, `seats` stand in for `path`."""

    parts: tuple[Part, ...]
    path: Motion
    seats: tuple[Seat, ...] = Field((Seat(),), min_length=1)
    level: float = setting(
        0.0, "Level", "The source's loudness while it plays.", low=-60.0, high=20.0, unit="dB"
    )

    @model_validator(mode="after")
    def _check(self) -> Self:
        if any(a.end is None or a.end > b.start for a, b in pairwise(self.parts)):
            raise ValueError("parts must be in order of time and must not overlap")
        if any(a.time >= b.time for a, b in pairwise(self.seats)):
            raise ValueError("seats must be in order of time")
        return self

    @property
    def title(self) -> str:
        return ", then ".join(dict.fromkeys(part.title for part in self.parts)) or "Silence"


class Room(Model):
    """A simulated room with the microphones in a line near its middle."""

    reverberation: float = setting(
        0.15,
        "Reverberation time",
        "How long an echo takes to fall by 60 dB.",
        low=0.11,
        high=0.8,
        unit="s",
        symbol="T60",
        log=True,
    )
    spacing: float = setting(
        0.08,
        "Microphone spacing",
        "The distance between neighbouring microphones.",
        low=0.01,
        high=0.5,
        unit="m",
        log=True,
    )


class Scene(Model):
    """A mixture with known answers. The same scene always gives the same samples."""

    title: str = "Untitled scene"
    description: str = ""
    speed: float = setting(
        1.0,
        "Speed",
        "Multiplies the pace of every circling or swaying column.",
        low=0.0,
        high=8.0,
        unit="×",
    )
    snr: float = setting(
        40.0,
        "Signal to noise",
        "How far the white noise at the sensors lies below the mixture.",
        low=-10.0,
        high=120.0,
        unit="dB",
    )
    seconds: float = setting(
        5.0, "Length", "How long the scene lasts.", low=0.5, high=600.0, unit="s", log=True
    )
    rate: int = setting(
        16_000,
        "Sample rate",
        "The bundled clips hold nothing above 8 kHz.",
        low=1000,
        high=96_000,
        unit="Hz",
        log=True,
        advanced=True,
    )
    seed: int = setting(
        0,
        "Seed",
        "Picks the excerpts of the clips, the generators' samples and the noise.",
        low=0,
        high=2**31 - 1,
    )
    outputs: int | None = Field(None, ge=1, le=MAX_OUTPUTS)
    """The count of outputs that the scene is meant for, used where the settings name none."""
    room: Room | None = None
    sources: tuple[Source, ...] = Field(min_length=1, max_length=MAX_SOURCES)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if any(len(source.path.column) != self.sensors for source in self.sources):
            raise ValueError("every source's column needs one gain for each sensor")
        if not MIN_SENSORS <= self.sensors <= MAX_SENSORS:
            raise ValueError(f"a scene has {MIN_SENSORS} to {MAX_SENSORS} sensors")
        if self.length * (self.sensors + len(self.sources)) > MAX_VALUES:
            raise ValueError("the scene is too large; shorten it or lower its sample rate")
        for source in self.sources:
            if any(p.sound in PITCHED and 2 * p.frequency >= self.rate for p in source.parts):
                raise ValueError("a generator's frequency must be under half the sample rate")
        return self

    @property
    def sensors(self) -> int:
        return len(self.sources[0].path.column)

    @property
    def length(self) -> int:
        return round(self.seconds * self.rate)

    @property
    def files(self) -> tuple[Path, ...]:
        """The user's files that the scene plays."""
        parts = (part for source in self.sources for part in source.parts)
        return tuple(dict.fromkeys(part.file for part in parts if part.file))
