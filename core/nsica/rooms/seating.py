"""Which output sits where: following seats, and giving a newcomer the seat that fell silent."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nsica.aliases import Array
from nsica.rooms.cells import TINY
from nsica.rooms.seats import Onsets, Seat

HEARD_SUPPORT = 0.015
"""Support, gain and evidence are all shares of a frame's onsets."""
APART = 0.1
"""Seats nearer than this, by `Onsets.distance`, are one."""
CHANCE_GAIN = 0.04
"""Echoes alone give a proposed seat up to about this gain; only the excess is evidence."""
EVIDENCE_FOR_EMPTY = 0.04
EVIDENCE_FOR_TAKEN = 0.08
YIELDING_SUPPORT = 0.03
"""A source with more than this beside a newcomer is still there, and keeps its place."""
SETTLED_SECONDS = 0.6
"""A seat that was heard for less was a guess, and leaving it is no jump."""
FOLLOW_SECONDS = 0.15
WALK_SECONDS = 0.75
WALK_DISTANCE = 0.35
USUAL_FRAME_SECONDS = 0.25
"""Shorter frames hold less evidence each."""


@dataclass(frozen=True)
class Occupant:
    seat: Seat
    evidence: float = 0.0  # recent share of the onsets
    echo: float = 1.0  # the share of its sound that comes from elsewhere
    stride: float = 0.0  # the `Onsets.distance` that the seat moved in the last frame
    heard_seconds: float = 0.0
    silent_seconds: float = 0.0


@dataclass(frozen=True)
class Seating:
    """One place per output, None while it is empty, and what the last frame showed of each."""

    occupants: tuple[Occupant | None, ...]
    heard: Array  # (M,) bool
    arrived: Array  # (M,) bool: seated in the last frame
    jumped: Array  # (M,) bool: and had been settled elsewhere
    waiting: Occupant | None = None  # a proposed seat that still gathers evidence

    @classmethod
    def empty(cls, outputs: int) -> "Seating":
        nobody = np.zeros(outputs, bool)
        return cls((None,) * outputs, nobody, nobody, nobody)

    @property
    def seats(self) -> list[Seat | None]:
        return [occupant.seat if occupant else None for occupant in self.occupants]

    @property
    def seated(self) -> Array:
        return np.array([occupant is not None for occupant in self.occupants])

    @property
    def afresh(self) -> Array:
        """(M,) where nothing that was learned before applies."""
        return self.arrived | ~self.seated

    @property
    def echoes(self) -> Array:
        return np.array([occupant.echo if occupant else 1.0 for occupant in self.occupants])

    @property
    def strides(self) -> Array:
        return np.array([occupant.stride if occupant else 0.0 for occupant in self.occupants])

    def gains(self, sensors: int) -> Array:
        """(M, N); zero for an empty place."""
        return np.array([seat.gains if seat else np.zeros(sensors) for seat in self.seats])

    def delays(self, sensors: int, references: Array) -> Array:
        """(M, N) samples after each source's sensor of `references`; zero for an empty place."""
        delays = np.array([seat.delays if seat else np.zeros(sensors) for seat in self.seats])
        return delays - np.take_along_axis(delays, references[:, None], axis=1)

    def columns(self, omega: Array, sensors: Array) -> Array:
        """(M, K, F) unit direct columns at the K given sensors; zero for an empty place."""
        columns = np.zeros((len(self.occupants), len(sensors), len(omega)), complex)
        for m, seat in enumerate(self.seats):
            if seat:
                gains = seat.gains[sensors] / (np.linalg.norm(seat.gains[sensors]) + TINY)
                columns[m] = Seat(gains, seat.delays[sensors]).column(omega)
        return columns

    def update(self, onsets: Onsets, seconds: float) -> "Seating":
        """The seating after a frame of `seconds` with these onsets."""
        near = _nearness(onsets, self.occupants)
        heard = _supports(onsets, near, 0 * onsets.weights) > HEARD_SUPPORT
        shares = near**2 / (near.sum(axis=0) + TINY)
        occupants = [
            occupant and _follow(occupant, onsets, near[m], shares[m], heard[m], seconds)
            for m, occupant in enumerate(self.occupants)
        ]
        near, waiting = _nearness(onsets, occupants), self.waiting
        arrived, jumped = np.zeros((2, len(occupants)), bool)
        for _ in occupants:
            waiting = _newcomer(onsets, occupants, near.max(axis=0), waiting, seconds)
            if waiting is None:
                break
            seat, nearness = waiting.seat, onsets.nearness(waiting.seat)
            yielding = _supports(onsets, near, nearness) < YIELDING_SUPPORT
            place = _walker(onsets, occupants, yielding, seat)
            if place is not None and (walker := occupants[place]):
                stride = onsets.distance(seat, walker.seat)
                occupants[place] = replace(walker, seat=seat, stride=stride, silent_seconds=0.0)
            else:
                place = _vacancy(occupants, yielding & ~arrived, waiting.evidence)
                if place is None:
                    break
                leaving = occupants[place]
                jumped[place] = leaving is not None and leaving.heard_seconds >= SETTLED_SECONDS
                echo = onsets.echo(nearness, nearness**2 / (nearness + near.sum(axis=0) + TINY))
                occupants[place], arrived[place] = Occupant(seat, echo=echo), True
            near[place], heard[place], waiting = nearness, True, None
        return Seating(tuple(occupants), heard, arrived, jumped, waiting)


def _nearness(onsets: Onsets, occupants: Sequence[Occupant | None]) -> Array:
    """(M, T, F); zero for an empty place."""
    return np.array([onsets.nearness(o.seat) if o else 0 * onsets.weights for o in occupants])


def _supports(onsets: Onsets, near: Array, newcomer: Array) -> Array:
    """(M,) each seat's support beside the other seats and a newcomer."""
    everyone = np.concatenate([near, newcomer[None]])
    others = (np.delete(everyone, m, axis=0).max(axis=0) for m in range(len(near)))
    return np.array([onsets.support(*pair) for pair in zip(near, others, strict=True)])


def _newcomer(
    onsets: Onsets,
    occupants: list[Occupant | None],
    explained: Array,
    waiting: Occupant | None,
    seconds: float,
) -> Occupant | None:
    """A seat that explains onsets which nobody else does, with its evidence over frames."""
    seat = onsets.propose(explained)
    nearness = onsets.nearness(seat)
    excess = min(onsets.gain(nearness, explained), 3 * onsets.support(nearness, explained))
    evidence = (excess - CHANCE_GAIN) * min(1, seconds / USUAL_FRAME_SECONDS)
    if waiting and onsets.distance(seat, waiting.seat) < APART:
        evidence += waiting.evidence
    taken = (occupant.seat for occupant in occupants if occupant)
    if evidence <= 0 or any(onsets.distance(seat, other) < APART for other in taken):
        return None
    return Occupant(seat, evidence)


def _walker(
    onsets: Onsets, occupants: list[Occupant | None], yielding: Array, seat: Seat
) -> int | None:
    """The source that was heard near `seat` a moment ago and has left its own: it walked there."""
    nearby = [
        (distance, m)
        for m, occupant in enumerate(occupants)
        if occupant and yielding[m] and occupant.silent_seconds <= WALK_SECONDS
        if (distance := onsets.distance(seat, occupant.seat)) < WALK_DISTANCE
    ]
    return min(nearby)[1] if nearby else None


def _vacancy(occupants: list[Occupant | None], yielding: Array, evidence: float) -> int | None:
    """An empty place, or else the one that has been silent for longest, if the evidence will do."""
    if None in occupants:
        return occupants.index(None) if evidence > EVIDENCE_FOR_EMPTY else None
    ranked = [
        (occupant.heard_seconds < SETTLED_SECONDS, occupant.silent_seconds, m)
        for m, occupant in enumerate(occupants)
        if occupant and yielding[m]
    ]
    return max(ranked)[-1] if ranked and evidence > EVIDENCE_FOR_TAKEN else None


def _follow(
    occupant: Occupant, onsets: Onsets, nearness: Array, share: Array, heard: bool, seconds: float
) -> Occupant:
    if not heard:
        return replace(occupant, stride=0.0, silent_seconds=occupant.silent_seconds + seconds)
    fresh = float(np.vdot(onsets.weights, share)) + TINY
    evidence = np.exp(-seconds / FOLLOW_SECONDS) * occupant.evidence + fresh
    step = fresh / evidence
    seat = onsets.refine(occupant.seat, share, step)
    echo = (1 - step) * occupant.echo + step * onsets.echo(nearness, share)
    stride = onsets.distance(seat, occupant.seat)
    return Occupant(seat, evidence, echo, stride, occupant.heard_seconds + seconds)
