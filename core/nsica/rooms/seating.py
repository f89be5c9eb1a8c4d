"""Which output sits where: following seats, and giving a newcomer the seat that fell silent."""

from dataclasses import dataclass, replace

import numpy as np

from nsica.aliases import Array
from nsica.rooms.cells import TINY
from nsica.rooms.seats import Onsets, Seat

HEARD_SUPPORT = 0.015
APART = 0.1
"""Seats nearer than this, by `Onsets.distance`, are one."""
CHANCE_GAIN = 0.04
"""Echoes alone give a proposed seat up to about this gain; only the excess is evidence."""
EVIDENCE_FOR_EMPTY = 0.04
EVIDENCE_FOR_TAKEN = 0.08
YIELDING_SUPPORT = 0.03
SETTLED_SECONDS = 0.6
"""A seat that was heard for less was a guess, and leaving it is no jump."""
FOLLOW_SECONDS = 1.0
USUAL_FRAME_SECONDS = 0.25


@dataclass(frozen=True)
class Occupant:
    seat: Seat
    evidence: float = 0.0  # recent share of the onsets, times seconds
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
        return [occupant and occupant.seat for occupant in self.occupants]

    @property
    def seated(self) -> Array:
        return np.array([occupant is not None for occupant in self.occupants])

    def gains(self, sensors: int) -> Array:
        """(M, N); zero for an empty place."""
        return np.array([seat.gains if seat else np.zeros(sensors) for seat in self.seats])

    def delays(self, sensors: int, reference: int) -> Array:
        """(M, N) samples after the `reference` sensor; zero for an empty place."""
        delays = np.array([seat.delays if seat else np.zeros(sensors) for seat in self.seats])
        return delays - delays[:, [reference]]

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
        occupants, waiting = list(self.occupants), self.waiting
        near = np.array([onsets.nearness(s) if s else 0 * onsets.weights for s in self.seats])
        arrived, jumped = np.zeros((2, len(occupants)), bool)
        while not arrived.all():
            waiting = _newcomer(onsets, occupants, near.max(axis=0), waiting, seconds)
            if waiting is None:
                break
            nearness = onsets.nearness(waiting.seat)
            place = _place(onsets, occupants, near, nearness, waiting.evidence)
            if place is None or arrived[place]:
                break
            leaving = occupants[place]
            jumped[place] = leaving is not None and leaving.heard_seconds >= SETTLED_SECONDS
            occupants[place], near[place], arrived[place] = Occupant(waiting.seat), nearness, True
            waiting = None

        heard = arrived | (_supports(onsets, near, 0 * onsets.weights) > HEARD_SUPPORT)
        shares = near**2 / (near.sum(axis=0) + TINY)
        followed = tuple(
            occupant and _follow(occupant, onsets, share, sounding, seconds)
            for occupant, share, sounding in zip(occupants, shares, heard, strict=True)
        )
        return Seating(followed, heard, arrived, jumped, waiting)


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


def _place(
    onsets: Onsets, occupants: list[Occupant | None], near: Array, newcomer: Array, evidence: float
) -> int | None:
    """An empty place, or else the one that has been silent for longest, if the evidence will do."""
    if None in occupants:
        return occupants.index(None) if evidence > EVIDENCE_FOR_EMPTY else None
    if evidence <= EVIDENCE_FOR_TAKEN:
        return None
    supports = _supports(onsets, near, newcomer)
    yielding = [
        (occupant.heard_seconds < SETTLED_SECONDS, occupant.silent_seconds, -supports[m], m)
        for m, occupant in enumerate(occupants)
        if occupant and supports[m] < YIELDING_SUPPORT
    ]
    return max(yielding)[-1] if yielding else None


def _follow(
    occupant: Occupant, onsets: Onsets, share: Array, heard: bool, seconds: float
) -> Occupant:
    if not heard:
        return replace(occupant, silent_seconds=occupant.silent_seconds + seconds)
    fresh = seconds * float(np.vdot(onsets.weights, share)) + TINY
    evidence = np.exp(-seconds / FOLLOW_SECONDS) * occupant.evidence + fresh
    seat = onsets.refine(occupant.seat, share, fresh / evidence)
    return Occupant(seat, evidence, occupant.heard_seconds + seconds)
