"""Whether onsets show a source in a new seat, and which output it should get."""

from dataclasses import dataclass

import numpy as np

from nsica.aliases import Array
from nsica.rooms.occupant import Occupant
from nsica.rooms.seats import Onsets, Seat

APART = 0.1
"""Seats nearer than this, by `Onsets.distance`, are one."""
CHANCE_GAIN = 0.04
"""Echoes alone give a proposed seat up to about this share of the onsets; the rest is evidence."""
WINDOW_GAIN = 0.04
"""The most that one window can add, so that a click is no newcomer."""
SCATTERED_SUPPORT, PEAKED_SUPPORT = 0.15, 0.6
"""Support per gain. Late echoes also crowd at a seat, near zero delay, but far less sharply."""
USUAL_FRAME_SECONDS = 0.25
"""Shorter frames hold less evidence each."""
ENOUGH_EVIDENCE = 0.045
EVIDENCE_PER_SUPPORT = 2.0
"""A strong reflection can pass for a newcomer, so a source that spoke just now is hard to oust."""
PRESENT_SHARE = 0.5
"""How much this frame counts beside the earlier ones in who was heard of late."""
WALK_SECONDS = 0.75
WALK_DISTANCE = 0.35


@dataclass(frozen=True)
class Newcomer:
    """A proposed seat, and the evidence that it has gathered over frames."""

    seat: Seat
    evidence: float


def find_newcomer(
    onsets: Onsets,
    occupants: list[Occupant | None],
    explained: Array,
    waiting: Newcomer | None,
    seconds: float,
) -> Newcomer | None:
    """The best of a fresh proposal and the waiting one at explaining what nobody else does."""
    candidates = [onsets.propose(explained)]
    if waiting:
        candidates.append(onsets.refine(waiting.seat, onsets.nearness(waiting.seat), 1.0))
    worth, found = min(1, seconds / USUAL_FRAME_SECONDS), []
    for seat in candidates:
        if any(o and onsets.distance(seat, o.seat) < APART for o in occupants):
            continue
        nearness = onsets.nearness(seat)
        gains = worth * onsets.gains(nearness, explained)
        peak = worth * onsets.support(nearness, explained) - SCATTERED_SUPPORT * gains.sum()
        peaked_gain = peak / (PEAKED_SUPPORT - SCATTERED_SUPPORT)
        evidence = min(np.minimum(gains, WINDOW_GAIN).sum(), peaked_gain) - worth * CHANCE_GAIN
        if waiting and onsets.distance(seat, waiting.seat) < APART:
            evidence += waiting.evidence
        if evidence > 0:
            found.append(Newcomer(seat, evidence))
    return max(found, key=lambda newcomer: newcomer.evidence, default=None)


def find_walker(onsets: Onsets, yielding: dict[int, Occupant], seat: Seat) -> int | None:
    """The source that was heard near `seat` a moment ago and has left its own: it walked there."""
    nearby = [
        (distance, m)
        for m, occupant in yielding.items()
        if occupant.silent_seconds <= WALK_SECONDS
        and (distance := onsets.distance(seat, occupant.seat)) < WALK_DISTANCE
    ]
    return min(nearby)[1] if nearby else None


def find_vacancy(
    onsets: Onsets,
    occupants: list[Occupant | None],
    yielding: dict[int, Occupant],
    supports: Array,
    newcomer: Newcomer,
) -> int | None:
    """The place for a newcomer with enough evidence.

    In order: an empty one, the one that it had before, one whose source never settled, and the
    one that was least heard of late. It waits for that place rather than take one from a source
    that only draws breath.
    """
    if newcomer.evidence < ENOUGH_EVIDENCE:
        return None
    if None in occupants:
        return occupants.index(None)

    def claim(m: int, occupant: Occupant) -> tuple[bool, bool, float, int]:
        was_there = occupant.former and onsets.distance(occupant.former, newcomer.seat) < APART
        is_free = m in yielding
        lately = occupant.earlier + (0 if is_free else PRESENT_SHARE * supports[m])
        return is_free and bool(was_there), is_free and not occupant.is_settled(onsets), -lately, m

    place = max(claim(m, occupant) for m, occupant in enumerate(occupants) if occupant)[-1]
    if place not in yielding:
        return None
    leaving = yielding[place]
    needed = EVIDENCE_PER_SUPPORT * leaving.earlier * leaving.is_settled(onsets)
    return place if newcomer.evidence >= needed else None
