"""Which output sits where: following seats, and giving a newcomer the seat that fell silent."""

from dataclasses import dataclass

import numpy as np

from nsica.aliases import Array
from nsica.rooms.cells import TINY
from nsica.rooms.newcomers import Newcomer, find_newcomer, find_vacancy, find_walker
from nsica.rooms.occupant import Occupant
from nsica.rooms.seats import Onsets, Seat

YIELDING_SUPPORT = 0.03
"""A source with more than this beside a newcomer is still there, and keeps its place."""


@dataclass(frozen=True)
class Seating:
    """One place per output, None while it is empty, and what the last frame showed of each."""

    occupants: tuple[Occupant | None, ...]
    heard: Array  # (M,) bool
    arrived: Array  # (M,) bool: seated in the last frame
    jumped: Array  # (M,) bool: and had been settled elsewhere
    waiting: Newcomer | None = None
    spectrum: Array | None = None  # of the onsets, while a source was heard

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
        occupants, waiting = list(self.occupants), self.waiting
        heard, arrived, jumped = np.zeros((3, len(occupants)), bool)
        near = _nearness(onsets, occupants)
        shares = near**2 / (near.sum(axis=0) + TINY)
        for m, support in enumerate(_supports(onsets, near, 0 * onsets.weights)):
            if occupant := occupants[m]:
                occupant = occupant.listen(onsets, support, seconds)
                if occupant.support:
                    occupant, heard[m] = occupant.follow(onsets, near[m], shares[m], seconds), True
                occupants[m] = occupant

        near = _nearness(onsets, occupants)
        for _ in occupants:
            waiting = find_newcomer(onsets, occupants, near.max(axis=0), waiting, seconds)
            if waiting is None:
                break
            nearness = onsets.nearness(waiting.seat)
            supports = _supports(onsets, near, nearness)
            faded = (supports < YIELDING_SUPPORT) & ~arrived
            yielding = {
                m: o for m, o in enumerate(occupants) if o and faded[m] and not o.outranks(onsets)
            }
            if (place := find_walker(onsets, yielding, waiting.seat)) is not None:
                occupants[place] = yielding[place].walk_to(waiting.seat, onsets)
            elif (
                place := find_vacancy(onsets, occupants, yielding, supports, waiting)
            ) is not None:
                leaving = yielding.get(place)
                arrived[place], former = True, None
                if leaving:
                    jumped[place] = leaving.is_settled(onsets)
                    former = leaving.seat if jumped[place] else leaving.former
                echo = onsets.echo(nearness, nearness**2 / (nearness + near.sum(axis=0) + TINY))
                occupants[place] = Occupant(waiting.seat, echo, onsets.level, former)
            else:
                break
            near[place], heard[place], waiting = nearness, True, None
        spectrum = onsets.spectrum if heard.any() else self.spectrum
        return Seating(tuple(occupants), heard, arrived, jumped, waiting, spectrum)


def _nearness(onsets: Onsets, occupants: list[Occupant | None]) -> Array:
    """(M, T, F); zero for an empty place."""
    return np.array([onsets.nearness(o.seat) if o else 0 * onsets.weights for o in occupants])


def _supports(onsets: Onsets, near: Array, newcomer: Array) -> Array:
    """(M,) each seat's support beside the other seats and a newcomer."""
    everyone = np.concatenate([near, newcomer[None]])
    others = (np.delete(everyone, m, axis=0).max(axis=0) for m in range(len(near)))
    return np.array([onsets.support(*pair) for pair in zip(near, others, strict=True)])
