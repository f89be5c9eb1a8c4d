"""Turns frame records into events: a source appeared, stopped, moved or was replaced.

The method's posterior says in which frames a source is active; the output's envelope then dates
each change to within a block. An event waits for its evidence and is dated back.
"""

import copy
import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from nsica.aliases import Array
from nsica.diagnose.place import Place
from nsica.diagnose.timbre import Timbre, spectral_shapes
from nsica.methods.base import Layout
from nsica.records import Event, EventKind, FrameRecord

BLOCK_SECONDS = 1 / 32
MIN_BLOCK_SAMPLES = 8
SOUNDING = 1e-3  # of the source's usual power; breaths lie above this
CHARACTERISTIC = 0.03  # of the usual power; quieter blocks show the noise's timbre
MEMORY_SECONDS = 3.0
HEARING_SECONDS = 0.7  # how long a newcomer is heard before it is named
SHORTEST_SOUND = 0.1  # seconds
TIE_SECONDS = 0.005  # frames and blocks are rounded to whole samples
OTHER_TIMBRE = 0.78  # two excerpts of one voice lie this far apart about one time in twenty
OTHER_PLACE = 15.0  # degrees


@dataclass(frozen=True)
class Heard:
    """One output in one frame."""

    start: float
    block_seconds: float
    power: Array  # (blocks,)
    shapes: Array  # (blocks, bands)
    active: bool
    jumped: bool
    place: Place | None

    @property
    def end(self) -> float:
        return self.start + self.block_seconds * len(self.power)


@dataclass
class Follower:
    """What is known of one output. `follow` rebinds fields and never changes one in place."""

    source: int
    level: float = 0.0
    is_on: bool = False
    last_sound: float = 0.0
    timbre: Timbre = field(default_factory=Timbre)
    place: Place | None = None
    settled: float = 0.0  # before this time, a jump is the method finding its feet
    # A sound that has begun and is not named yet.
    onset: float | None = None
    pause: float = 0.0
    heard_seconds: float = 0.0
    new_timbre: Timbre = field(default_factory=Timbre)
    old_place: Place | None = None

    def follow(self, heard: Heard, shortest_silence: float, is_last: bool) -> Iterator[Event]:
        if heard.active:
            yield from self._listen(heard, shortest_silence)
        if self.onset is not None and (is_last or heard.end - self.onset >= HEARING_SECONDS):
            yield from self._name_newcomer(shortest_silence)
        yield from self._notice_silence(heard.end, shortest_silence)

    def _listen(self, heard: Heard, shortest_silence: float) -> Iterator[Event]:
        kept = math.exp((heard.start - heard.end) / MEMORY_SECONDS)
        power = float(heard.power.mean())
        self.level = kept * self.level + (1 - kept) * power if self.level else power
        quiet_since = self.last_sound
        for block in np.flatnonzero(heard.power > SOUNDING * self.level).tolist():
            time = heard.start + block * heard.block_seconds
            yield from self._notice_silence(time, shortest_silence)
            if not self.is_on and self.onset is None:
                self.onset, self.pause, self.heard_seconds = time, time - self.last_sound, 0.0
                self.new_timbre, self.old_place, self.place = Timbre(), self.place, None
            self.heard_seconds += heard.block_seconds
            self.last_sound = time + heard.block_seconds
        shapes = heard.shapes[heard.power > CHARACTERISTIC * self.level]
        if self.is_on:
            self.timbre = self.timbre.add(shapes, kept)
        else:
            self.new_timbre = self.new_timbre.add(shapes)
        if heard.place is not None and self.last_sound > quiet_since:
            yield from self._track(heard, heard.place, quiet_since)

    def _track(self, heard: Heard, place: Place, quiet_since: float) -> Iterator[Event]:
        before, self.place = self.place, place
        if before is None:
            return
        if before.leap_to(place) < OTHER_PLACE * (0.5 if heard.jumped else 1.5):
            self.place = before.glide_to(place)
        elif self.is_on and heard.start >= self.settled:
            self.settled = heard.start + HEARING_SECONDS
            time = (min(quiet_since, heard.start) + heard.start) / 2
            yield self._event(time, "moved", f"While it sounded, {before.describe(place)} at once.")

    def _notice_silence(self, now: float, shortest_silence: float) -> Iterator[Event]:
        if self.is_on and _is_silence(now - self.last_sound, shortest_silence):
            self.is_on = False
            yield self._event(
                self.last_sound,
                "stopped",
                f"It stayed inactive, or {-10 * math.log10(SOUNDING):.0f} dB under its usual "
                f"level, for {now - self.last_sound:.2f} s.",
            )

    def _name_newcomer(self, shortest_silence: float) -> Iterator[Event]:
        assert self.onset is not None
        onset, self.onset = self.onset, None
        if self.heard_seconds < SHORTEST_SOUND:
            self.last_sound, self.place = onset - self.pause, self.old_place
            return
        changes = self._changes()
        is_first, self.timbre = not self.timbre.count, self.new_timbre
        self.is_on, self.settled = True, onset + 2 * HEARING_SECONDS
        if is_first:
            # A source that sounds from the start did not switch.
            if _is_silence(onset, shortest_silence):
                yield self._event(onset, "appeared", "This output had been silent until then.")
        elif changes:
            evidence = f"After {self.pause:.2f} s of silence {' and '.join(changes)}."
            yield self._event(onset, "replaced", evidence)
        else:
            evidence = f"It came back after {self.pause:.2f} s with the same sound and track."
            yield self._event(onset, "appeared", evidence)

    def _changes(self) -> list[str]:
        changes = []
        distance = self.timbre.distance(self.new_timbre)
        if distance > OTHER_TIMBRE:
            changes.append(f"its spectrum had shifted by {distance:.1f} times its own spread")
        if self.old_place and self.place and self.old_place.leap_to(self.place) > OTHER_PLACE:
            changes.append(self.old_place.describe(self.place))
        return changes

    def _event(self, time: float, kind: EventKind, evidence: str) -> Event:
        return Event(time, self.source, kind, evidence)


def _is_silence(seconds: float, shortest_silence: float) -> bool:
    """A tie is a breath: whole inactive frames often hide a word's faint end or start."""
    return seconds > shortest_silence + TIE_SECONDS


def find_events(
    followers: tuple[Follower, ...],
    record: FrameRecord,
    index: int,
    layout: Layout,
    shortest_silence: float,
    is_last: bool,
) -> tuple[tuple[Follower, ...], tuple[Event, ...]]:
    """Follow every output through frame `index`. Without activity, a method has no events."""
    wanted = max(MIN_BLOCK_SAMPLES, BLOCK_SECONDS * layout.rate)
    length = layout.frame_length // max(1, round(layout.frame_length / wanted))
    count = len(record.sources) // length
    if record.active is None:
        return followers, ()
    blocks = record.sources[: count * length].T.reshape(layout.outputs, count, length)
    power, shapes = np.einsum("mbt,mbt->mb", blocks, blocks) / length, spectral_shapes(blocks)
    start = index * layout.frame_seconds
    updated, events = tuple(map(copy.copy, followers)), list[Event]()
    for m, follower in enumerate(updated):
        heard = Heard(
            start,
            length / layout.rate,
            power[m],
            shapes[m],
            active=bool(count and record.active[m]),
            jumped=record.jumped is not None and bool(record.jumped[m]),
            place=Place.of(record, m, start + layout.frame_seconds / 2),
        )
        events += follower.follow(heard, shortest_silence, is_last)
    return updated, tuple(events)
