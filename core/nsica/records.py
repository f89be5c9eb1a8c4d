"""What a method reports about one frame. N counts sensors, M outputs and L samples."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from nsica.aliases import Array

PATH_POINTS = 5
"""A frame's mixing is given at this many evenly spaced times, its start and end included."""

EventKind = Literal["appeared", "stopped", "moved", "replaced"]


@dataclass(frozen=True)
class Event:
    """Something that happened to an output, dated to when it happened."""

    time: float
    source: int
    kind: EventKind
    evidence: str


@dataclass(frozen=True)
class FrameRecord:
    """One frame's results. What a method does not define is None, on every frame."""

    sources: Array
    """(L, M). They carry the loudness: columns times sources give back the mixture."""
    path: Array | None = None
    """(PATH_POINTS, N, M) unit columns across the frame. None where mixing has delays."""
    spread: Array | None = None
    """(N, M) posterior standard deviation of each unit column's coefficients at the centre."""
    prior_mixing: Array | None = None
    """(N, M) unit columns that the prior expected at the centre."""
    prior_spread: Array | None = None
    """(N, M) as `spread`, before the frame was seen."""
    active: Array | None = None
    """(M,) whether each source is sounding."""
    jumped: Array | None = None
    """(M,) whether the method gave up a column's track and restarted it elsewhere."""
    ard: Array | None = None
    """(M, N) diagonals of E[alpha] E[H], in 1 / signal units squared."""
    terms: Mapping[str, float] = field(default_factory=dict)
    """The negative free energy by term, in nats per time step. The first is the likelihood."""
    surprise: float | None = None
    """Nats per time step by which the frame fits the prior's mixing worse than the posterior's."""
    noise: Array | None = None
    """(N,) noise variance at each sensor."""
    delays: Array | None = None
    """(N, M) seconds by which each source reaches a sensor later than the first sensor."""
    traces: Mapping[str, Array] = field(default_factory=dict)
    """Further learned quantities, each (M,), under the names in `Method.traces`."""
    balance: Array | None = None
    """(N,) gains by which the engine evened out the channels; the columns describe the result."""
    events: tuple[Event, ...] = ()
    """Events that the engine announced at this frame."""

    @property
    def mixing(self) -> Array | None:
        """(N, M) unit columns at the frame's centre."""
        return None if self.path is None else self.path[PATH_POINTS // 2]

    @property
    def free_energy(self) -> float | None:
        """The negative free energy, in nats per time step."""
        return sum(self.terms.values()) if self.terms else None
