"""One frame's journey: conditioning, the method's step, and the way back to the input's units."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from nsica.aliases import Array, Progress, ignore_progress
from nsica.blocks import survey
from nsica.conditioning import Conditioning
from nsica.diagnose.events import Follower, find_events
from nsica.errors import InputError
from nsica.inspection import Factor, Snapshot, SourceView, Update
from nsica.limits import MAX_OUTPUTS, MIN_FRAME_SAMPLES, MIN_VALUE
from nsica.methods import DEFAULT_METHOD, method_class
from nsica.methods.base import BatchMethod, Frame, Layout, OnlineMethod
from nsica.recording import require_supported
from nsica.records import FrameRecord
from nsica.settings import Settings

BATCH_VALUES = 2**22
"""A batch method learns a longer recording from evenly spaced pieces of this size in all."""
BATCH_PIECES = 64


@dataclass(frozen=True)
class State:
    """All that a run knows before frame `index`."""

    index: int
    conditioning: Conditioning
    posterior: Any
    followers: tuple[Follower, ...]


@dataclass(frozen=True)
class FrameDetail:
    """A frame in slow motion: more than a history could keep for every frame."""

    index: int
    samples: Array  # (L, sensors), the frame's input
    record: FrameRecord
    updates: list[tuple[Factor, Snapshot]]
    source_views: list[SourceView]
    particles: Array | None  # (particles, sensors, outputs)


class Engine:
    """A method bound to one input format. It holds no state: callers keep a `State`."""

    def __init__(self, rate: float, sensors: int, method: str, settings: Settings) -> None:
        require_supported(rate, sensors)
        if sensors < 2:
            raise InputError(
                "The input is mono, and separation needs two or more channels. "
                "Use a multichannel recording, or give one mono file per sensor."
            )
        kind = method_class(method)
        outputs = settings.n_sources or min(sensors, MAX_OUTPUTS)
        if outputs > sensors and not kind.separates_more_sources_than_sensors:
            raise InputError(
                f"{method} cannot find {outputs} sources with {sensors} sensors. "
                f"Ask for {sensors} or fewer, or use {DEFAULT_METHOD}."
            )
        length = max(MIN_FRAME_SAMPLES, round(settings.frame_seconds * rate))
        self.layout = Layout(rate, sensors, outputs, length)
        self.method = kind(settings, self.layout)

    @property
    def is_batch(self) -> bool:
        return isinstance(self.method, BatchMethod)

    def start(self, samples: Array, progress: Progress = ignore_progress) -> State:
        """The state before the first frame. Only a batch method is shown `samples`."""
        if isinstance(self.method, BatchMethod):
            samples = survey(samples, BATCH_VALUES // self.layout.sensors, BATCH_PIECES)
            samples = np.asarray(samples, np.float64)
            conditioning = Conditioning.of_whole(samples)
            prior = self.method.fit(conditioning.apply(samples), progress)
        else:
            assert isinstance(self.method, OnlineMethod)
            conditioning, prior = Conditioning.initial(self.layout.sensors), self.method.initial()
        return State(0, conditioning, prior, tuple(map(Follower, range(self.layout.outputs))))

    def span(self, index: int) -> tuple[int, int]:
        """The samples that frame `index` reads, as far as the input reaches."""
        first, margin = index * self.layout.frame_length, self.method.margin
        return max(0, first - margin), first + self.layout.frame_length + margin

    def step(self, state: State, window: Array) -> tuple[State, FrameRecord]:
        """Advance one frame. `window` holds the samples of its `span`."""
        state, frame, length = self._prepare(state, window)
        posterior, record = self._learn(state, frame, lambda update: None)
        record = state.conditioning.restore(replace(record, sources=record.sources[:length]))
        start, stop = self.span(state.index)
        followers, events = find_events(
            state.followers,
            record,
            state.index,
            self.layout,
            self.method.settings.shortest_silence,
            is_last=len(window) < stop - start,
        )
        following = State(state.index + 1, state.conditioning, posterior, followers)
        return following, replace(record, events=events)

    def inspect(self, state: State, window: Array) -> FrameDetail:
        """Take the same step as `step`, and keep what each update did."""
        state, frame, length = self._prepare(state, window)
        conditioning, lead, updates = state.conditioning, self._lead(state.index), []

        def watch(update: Update) -> None:
            seen = update.snapshot()
            terms = conditioning.restore_terms(seen.terms)
            updates.append((update.factor, replace(seen, terms=terms)))

        posterior, record = self._learn(state, frame, watch)
        return FrameDetail(
            state.index,
            conditioning.balanced(window[lead : lead + length]),
            conditioning.restore(replace(record, sources=record.sources[:length])),
            updates,
            self.method.source_views(posterior, frame, record),
            self.method.particles(posterior),
        )

    def _lead(self, index: int) -> int:
        """How many samples of a window come before its frame."""
        return index * self.layout.frame_length - self.span(index)[0]

    def _prepare(self, state: State, window: Array) -> tuple[State, Frame, int]:
        """Return the state to step from, the frame, and how many of its samples are real."""
        window = np.array(window, np.float64, order="C")
        window[abs(window) < MIN_VALUE] = 0
        if isinstance(self.method, OnlineMethod):
            conditioning = state.conditioning.observe(window, self.layout.rate)
            # What was learned in other units, or in silence before any, would mislead.
            has_new_units = conditioning.scale != state.conditioning.scale
            prior = self.method.initial() if has_new_units else state.posterior
            state = replace(state, conditioning=conditioning, posterior=prior)
        margin, lead = self.method.margin, self._lead(state.index)
        padded = np.zeros((self.layout.frame_length + 2 * margin, self.layout.sensors))
        padded[margin - lead : margin - lead + len(window)] = state.conditioning.apply(window)
        length = min(self.layout.frame_length, len(window) - lead)
        return state, Frame(state.index, padded, margin), length

    def _learn(
        self, state: State, frame: Frame, watch: Callable[[Update], None]
    ) -> tuple[Any, FrameRecord]:
        updates = self.method.step(state.posterior, frame)
        while True:
            try:
                update = next(updates)
            except StopIteration as finished:
                return finished.value
            watch(update)
