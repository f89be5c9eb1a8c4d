"""Edits of the moments at which a source changes place: jumps, or in a room its later seats."""

from collections.abc import Sequence

from nsica.scenes.editing import SHORTEST_PART, change, change_path, change_source
from nsica.scenes.model import Jump, Scene, Seat


def jump_times(scene: Scene, source: int) -> list[float]:
    return [jump.time for jump in _jumps(scene, source)]


def seat_at(scene: Scene, source: int, time: float) -> Seat:
    seats = scene.sources[source].seats
    return seats[sum(seat.time <= time for seat in seats[1:])]


def move_jump(scene: Scene, source: int, jump: int, time: float) -> Scene:
    """It stops short of its neighbours and of the scene's ends."""
    jumps = list(_jumps(scene, source))
    bounds = [0.0, *jump_times(scene, source), scene.seconds]
    earliest, latest = bounds[jump] + SHORTEST_PART, bounds[jump + 2] - SHORTEST_PART
    if earliest <= latest:
        jumps[jump] = change(jumps[jump], time=round(min(max(time, earliest), latest), 3))
    return _with_jumps(scene, source, jumps)


def remove_jump(scene: Scene, source: int, jump: int) -> Scene:
    jumps = list(_jumps(scene, source))
    del jumps[jump]
    return _with_jumps(scene, source, jumps)


def _jumps(scene: Scene, source: int) -> Sequence[Jump | Seat]:
    one = scene.sources[source]
    if scene.room:
        return one.seats[1:]
    return one.path.jumps if one.path.kind == "jumping" else ()


def _with_jumps(scene: Scene, source: int, jumps: Sequence[Jump | Seat]) -> Scene:
    if scene.room:
        return change_source(scene, source, seats=[scene.sources[source].seats[0], *jumps])
    return change_path(scene, source, jumps=jumps, kind="jumping" if jumps else "fixed")
