"""Edits of a scene. Each returns a new scene, so undo is a list of old ones.

Sources, parts and sensors are counted from 0. An impossible edit raises `InputError`.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from nsica.aliases import Array
from nsica.errors import InputError, refusing_invalid
from nsica.scenes.model import MAX_SOURCES, Jump, Motion, Part, Scene, Seat, Source
from nsica.scenes.motion import column_at, columns_at, rotate, turned_by
from nsica.scenes.script import joined
from nsica.scenes.sounds import SOUNDS
from nsica.settings import Model

SHORTEST_PART = 0.05
M = TypeVar("M", bound=Model)


def change(model: M, /, **changes: Any) -> M:
    """A validated copy of a scene, or of any piece of one, with some fields changed."""
    with refusing_invalid("The scene cannot be changed so"):
        return type(model)(**(dict(model) | changes))


def change_source(scene: Scene, source: int, **changes: Any) -> Scene:
    sources = list(scene.sources)
    sources[source] = change(sources[source], **changes)
    return change(scene, sources=sources)


def change_path(scene: Scene, source: int, **changes: Any) -> Scene:
    """Change a `Motion`. A path that becomes "jumping" gets a first jump half way through."""
    path = change(scene.sources[source].path, **changes)
    edited = change_source(scene, source, path=path)
    if path.kind == "jumping" and not path.jumps and "jumps" not in changes:
        return add_jump(edited, source, scene.seconds / 2)
    return edited


def change_part(scene: Scene, source: int, part: int, **changes: Any) -> Scene:
    parts = list(scene.sources[source].parts)
    parts[part] = change(parts[part], **changes)
    return change_source(scene, source, parts=parts)


def change_seat(scene: Scene, source: int, time: float, **changes: Any) -> Scene:
    """Change the seat that a source has at `time`."""
    seats = list(scene.sources[source].seats)
    index = sum(seat.time <= time for seat in seats[1:])
    seats[index] = change(seats[index], **changes)
    return change_source(scene, source, seats=seats)


def add_source(scene: Scene) -> Scene:
    """Add a sound that is not yet playing, as far as possible from the other sources."""
    if len(scene.sources) == MAX_SOURCES:
        raise InputError(f"A scene holds at most {MAX_SOURCES} sources. Remove one first.")
    taken = [seat.bearing for source in scene.sources for seat in source.seats]
    bearing = max(range(15, 166, 5), key=lambda free: min(abs(free - other) for other in taken))
    source = Source(
        parts=(Part(sound=_unused_sound(scene)),),
        path=Motion(column=_free_direction(scene, 0)),
        seats=(Seat(bearing=bearing),),
    )
    return _recounted(scene, [*scene.sources, source])


def remove_source(scene: Scene, source: int) -> Scene:
    if len(scene.sources) == 1:
        raise InputError("A scene needs a source. Add another before removing this one.")
    return _recounted(scene, _without(scene.sources, source))


def add_sensor(scene: Scene) -> Scene:
    """Add a sensor whose gains differ as much as possible from those of the others."""
    rows = columns_at(scene, [0])[0]
    gains = 0.7 * np.array(_farthest_from(rows.T))
    sources = [
        _with_columns(source, [_rounded(np.append(_unit(c), gain)) for c in _stops(source.path)])
        for source, gain in zip(scene.sources, gains, strict=True)
    ]
    return _recounted(scene, sources)


def remove_sensor(scene: Scene, sensor: int = -1) -> Scene:
    """A source that only this sensor heard is then heard equally by the rest."""
    if scene.sensors == 2:
        raise InputError("Separation needs two sensors, so neither can be removed.")
    kept = _without(range(1, scene.sensors + 1), sensor)
    sources = []
    for source in scene.sources:
        columns = [np.delete(_unit(column), sensor) for column in _stops(source.path)]
        heard = [_rounded(c if np.abs(c).max() > 0.01 else np.ones_like(c)) for c in columns]
        plane = [kept.index(n) + 1 for n in source.path.plane if n in kept]
        sources.append(_with_columns(source, heard, plane=plane if len(plane) == 2 else (1, 2)))
    return _recounted(scene, sources)


def set_interval(scene: Scene, source: int, part: int, start: float, end: float) -> Scene:
    """Drag one part's edges. They stop at its neighbours and at the scene's ends."""
    parts = scene.sources[source].parts
    earliest = (parts[part - 1].end or 0) if part else 0
    latest = min([scene.seconds, *(later.start for later in parts[part + 1 :])])
    start = max(earliest, min(round(start, 3), latest - SHORTEST_PART))
    end = min(latest, max(round(end, 3), start + SHORTEST_PART))
    is_open = end == scene.seconds and part == len(parts) - 1
    return change_part(scene, source, part, start=start, end=None if is_open else end)


def toggle(scene: Scene, source: int, time: float) -> Scene:
    """Fill the silence at `time` with a part, or cut half a second out of the part there."""
    parts = list(scene.sources[source].parts)
    index = sum(part.start <= time for part in parts)
    before = parts[index - 1] if index else None
    if before and time < (before.end or np.inf):
        stop, resume = round(time - 0.25, 3), round(time + 0.25, 3)
        pieces = [change(before, end=stop)] if stop > before.start else []
        pieces += [change(before, start=resume)] if resume < (before.end or scene.seconds) else []
        parts[index - 1 : index] = pieces
    else:
        start = (before.end or 0) if before else 0
        end = parts[index].start if index < len(parts) else None
        parts.insert(index, change(_nearest_part(scene, source, time, time), start=start, end=end))
    return change_source(scene, source, parts=joined(parts))


def remove_part(scene: Scene, source: int, part: int) -> Scene:
    return change_source(scene, source, parts=_without(scene.sources[source].parts, part))


def replace_sound(scene: Scene, source: int, sound: str | Path, part: int | None = None) -> Scene:
    """Play a name in `SOUNDS`, or the file at a `Path`, in one part or in all of a source's."""
    new = {"file": sound.absolute()} if isinstance(sound, Path) else {"sound": sound}
    for index in range(len(scene.sources[source].parts)) if part is None else [part]:
        scene = change_part(scene, source, index, **({"sound": None, "file": None} | new))
    return scene


def point_column(
    scene: Scene, source: int, time: float, degrees: float, pair: tuple[int, int] = (0, 1)
) -> Scene:
    """Shift a path so that at `time` the column has this angle in the plane of two sensors."""
    path = scene.sources[source].path
    column = np.array(column_at(path, scene.speed, [time])[:, 0])
    reach = max(np.hypot(*column[list(pair)]), 0.1)
    column[list(pair)] = reach * np.cos(np.radians(degrees)), reach * np.sin(np.radians(degrees))
    at_start = rotate(column, path.plane, -turned_by(path, scene.speed, np.array([time])))
    stops = _stops(path)
    index = sum(jump.time <= time for jump in path.jumps) if path.kind == "jumping" else 0
    stops[index] = _rounded(at_start[:, 0])
    return change_source(scene, source, path=_with_columns(scene.sources[source], stops).path)


def add_jump(scene: Scene, source: int, time: float) -> Scene:
    """Make a source jump at `time` to the freest direction, or in a room to the opposite side."""
    old = scene.sources[source]
    if scene.room:
        seat = old.seats[sum(seat.time <= time for seat in old.seats[1:])]
        across = change(seat, time=time, bearing=(180 - seat.bearing) % 360)
        seats = {seat.time: seat for seat in (*old.seats, across)}
        return change_source(scene, source, seats=[seats[at] for at in sorted(seats)])
    jumps = {jump.time: jump.column for jump in old.path.jumps}
    jumps[time] = _free_direction(scene, time)
    listed = [{"time": at, "column": jumps[at]} for at in sorted(jumps)]
    return change_path(scene, source, kind="jumping", jumps=listed)


def _recounted(scene: Scene, sources: Sequence[Source]) -> Scene:
    """With more sources than sensors, only the scene can say how many outputs to ask for."""
    is_crowded = len(sources) > len(sources[0].path.column)
    return change(scene, sources=sources, outputs=len(sources) if is_crowded else None)


def _nearest_part(scene: Scene, source: int, start: float, end: float) -> Part:
    return max(
        scene.sources[source].parts,
        key=lambda part: min(end, part.end or scene.seconds) - max(start, part.start),
        default=Part(sound=_unused_sound(scene)),
    )


def _unused_sound(scene: Scene) -> str:
    used = {part.sound for source in scene.sources for part in source.parts}
    return next((sound for sound in SOUNDS if sound not in used), "laplace")


def _free_direction(scene: Scene, time: float) -> tuple[float, ...]:
    return _farthest_from(columns_at(scene, [time])[0])


def _farthest_from(vectors: Array) -> tuple[float, ...]:
    """A unit vector at a wide angle to every column of `vectors`: the best of many draws."""
    draws = np.random.default_rng(0).standard_normal((2000, len(vectors)))
    draws /= np.linalg.norm(draws, axis=1, keepdims=True)
    return _rounded(draws[np.abs(draws @ vectors).max(axis=1).argmin()])


def _stops(path: Motion) -> list[tuple[float, ...]]:
    return [path.column, *(jump.column for jump in path.jumps)]


def _with_columns(source: Source, stops: Sequence[tuple[float, ...]], **changes: Any) -> Source:
    jumps = [Jump(time=j.time, column=c) for j, c in zip(source.path.jumps, stops[1:], strict=True)]
    return change(source, path=change(source.path, column=stops[0], jumps=jumps, **changes))


def _unit(column: tuple[float, ...]) -> Array:
    return np.array(column) / np.linalg.norm(column)


def _rounded(column: Array) -> tuple[float, ...]:
    """Four decimals keep a saved scene readable."""
    return tuple(np.round(column, 4).tolist())


def _without(items: Sequence[Any], index: int) -> list[Any]:
    rest = list(items)
    del rest[index]
    return rest
