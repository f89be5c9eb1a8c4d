"""A scene's true silences and events, read from its data alone."""

from collections.abc import Sequence

from nsica.records import Event
from nsica.scenes.model import Part, Scene, Source

SAME_MOMENT = 1e-3


def played(source: Source, seconds: float) -> list[tuple[Part, float]]:
    """The parts that begin within `seconds`, each with the time at which it ends."""
    parts = joined(source.parts)
    return [(p, min(p.end or seconds, seconds)) for p in parts if p.start < seconds]


def joined(parts: Sequence[Part]) -> list[Part]:
    """Parts of one sound that touch become one part."""
    merged: list[Part] = []
    for part in parts:
        if merged and merged[-1].end == part.start and part.sounds_like(merged[-1]):
            merged[-1] = merged[-1].model_copy(update={"end": part.end})
        else:
            merged.append(part)
    return merged


def silences(scene: Scene) -> tuple[tuple[int, float, float], ...]:
    """(source, start, end) for each interval in which a source plays nothing."""
    found = []
    for index, source in enumerate(scene.sources):
        parts = played(source, scene.seconds)
        starts = [0.0, *(end for _, end in parts)]
        ends = [*(part.start for part, _ in parts), scene.seconds]
        found += [(index, a, b) for a, b in zip(starts, ends, strict=True) if b - a > SAME_MOMENT]
    return tuple(found)


def events(scene: Scene) -> tuple[Event, ...]:
    """Every change after time 0, in order of time."""
    found = [event for index in range(len(scene.sources)) for event in _of_source(scene, index)]
    return tuple(sorted(found, key=lambda event: event.time))


def _of_source(scene: Scene, index: int) -> list[Event]:
    source = scene.sources[index]
    if scene.room:
        moves = [seat.time for seat in source.seats[1:]]
    else:
        moves = [jump.time for jump in source.path.jumps if source.path.kind == "jumping"]

    found: list[Event] = []
    previous, last_end = None, 0.0
    for part, end in played(source, scene.seconds):
        follows_silence = part.start - last_end > SAME_MOMENT
        has_moved = any(last_end <= time <= part.start for time in moves)
        if previous and not follows_silence:
            found.pop()  # the previous part's stop
        if previous and not part.sounds_like(previous):
            found.append(Event(part.start, index, "replaced", f"{part.title} takes over."))
        elif previous and has_moved:
            found.append(Event(part.start, index, "replaced", f"{part.title} returns elsewhere."))
        elif follows_silence:
            found.append(Event(part.start, index, "appeared", f"{part.title} starts."))
        for time in moves:
            if part.start < time < end:
                found.append(Event(time, index, "moved", f"{part.title} jumps to another place."))
        found.append(Event(end, index, "stopped", f"{part.title} stops."))
        previous, last_end = part, end
    return [event for event in found if event.time < scene.seconds]
