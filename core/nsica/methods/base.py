"""The contract between a method and the engine that runs it."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Mapping
from dataclasses import dataclass
from typing import ClassVar, Generic, TypeVar

from nsica.aliases import Array, Progress
from nsica.inspection import Node, SourceView, Trace, Update
from nsica.records import FrameRecord
from nsica.settings import Settings

S = TypeVar("S", bound=Settings)
P = TypeVar("P")

Step = Generator[Update, None, tuple[P, FrameRecord]]


@dataclass(frozen=True)
class Layout:
    """The sizes that stay fixed during a run."""

    rate: float
    sensors: int
    outputs: int
    frame_length: int

    @property
    def frame_seconds(self) -> float:
        return self.frame_length / self.rate

    @property
    def max_margin(self) -> int:
        """The longest look-ahead that an online method may ask for."""
        return max(64, int(0.128 * self.rate))


@dataclass(frozen=True)
class Frame:
    """One frame with `margin` samples of its neighbours on either side.

    Offsets are removed and the first sound is scaled to unit power, but later frames may be
    far louder, far quieter or exactly zero. Beyond the recording's ends the samples are zero.
    """

    index: int
    padded: Array  # (margin + frame_length + margin, sensors), float64
    margin: int

    @property
    def samples(self) -> Array:
        """(frame_length, sensors)"""
        return self.padded[self.margin : len(self.padded) - self.margin]


class Method(ABC, Generic[S, P]):
    """A step from (prior, frame) to (posterior, record).

    An instance holds only what follows from its settings. All that a run has learned is in the
    posterior `P`: plain data that a step never modifies. Rewind, fork and replay rely on that.
    """

    settings_type: ClassVar[type[Settings]] = Settings
    graph: ClassVar[tuple[Node, ...]] = ()
    traces: ClassVar[Mapping[str, Trace]] = {}
    objective: ClassVar[str] = ""
    """A sentence on what `FrameRecord.terms` add up to: a strict bound, or an approximation."""
    separates_more_sources_than_sensors: ClassVar[bool] = False

    margin: int = 0
    """Samples wanted on either side of a frame, at most `Layout.max_margin`."""

    def __init__(self, settings: S, layout: Layout) -> None:
        self.settings = settings
        self.layout = layout

    @abstractmethod
    def step(self, prior: P, frame: Frame) -> Step[P]:
        """Yield after each factor update, then return the posterior and the record."""

    def source_views(self, posterior: P, frame: Frame, record: FrameRecord) -> list[SourceView]:
        """Each source's model against this frame's data, where the method has such a model."""
        return []

    def particles(self, posterior: P) -> Array | None:
        """(particles, sensors, outputs) equally weighted columns, where the method samples."""
        return None


class OnlineMethod(Method[S, P]):
    """Sees each frame once, and nothing past its margin."""

    @abstractmethod
    def initial(self) -> P:
        """The prior of the first frame."""


class BatchMethod(Method[S, P]):
    """Sees the whole recording first, then reports frame by frame like any other method."""

    @abstractmethod
    def fit(self, samples: Array, progress: Progress) -> P:
        """Learn from (samples, sensors) of zero mean and unit power. Call `progress` often."""
