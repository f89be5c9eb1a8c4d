"""A method stepping through a recording, with rewind and fork."""

import copy
import math
from collections.abc import Sequence
from typing import Any

from pydantic import NonNegativeInt

from nsica.aliases import Array, Progress, ignore_progress
from nsica.blocks import release
from nsica.engine import Engine, FrameDetail, State
from nsica.errors import InputError
from nsica.history import History
from nsica.methods import make_settings
from nsica.recording import Recording
from nsica.records import FrameRecord
from nsica.settings import Model, Settings, declarations

MAX_CHECKPOINTS = 512
RELEASE_FRAMES = 16


class Fork(Model):
    """Settings that change from `frame` on."""

    frame: NonNegativeInt
    changes: dict[str, Any]


class Run:
    """Computes frames in order into `history`. Any earlier frame replays from a checkpoint.

    For live input, set `recording` to a longer one as samples arrive and keep `is_growing` true
    until the take ends: a frame then waits for its look-ahead.
    """

    def __init__(
        self, recording: Recording, method: str, settings: Settings, forks: Sequence[Fork] = ()
    ) -> None:
        self.recording = recording
        self.method = method
        self.settings = settings
        self.is_growing = False
        self.engine = Engine(recording.rate, recording.sensors, method, settings)
        self.history = History(self.engine.layout, recording.samples.dtype)
        self._set_forks(forks)
        self._state: State | None = None
        self._checkpoints: dict[int, State] = {}
        self._stride = 1

    @property
    def total_frames(self) -> int:
        samples, length = len(self.recording.samples), self.engine.layout.frame_length
        if self.is_growing:
            return max(0, samples - self.engine.method.margin) // length
        return math.ceil(samples / length)

    @property
    def is_finished(self) -> bool:
        return len(self.history) >= self.total_frames

    def advance(self, progress: Progress = ignore_progress) -> FrameRecord:
        """Compute the next frame. `progress` follows a batch method's fit, before the first."""
        state = self._state or self.engine.start(self.recording.samples, progress)
        following, record = self._step(state)
        self._remember(state)
        self.history.append(record)
        self._state = following
        if following.index % RELEASE_FRAMES == 0:
            release(self.recording.samples)
        return record

    def finish(self, progress: Progress = ignore_progress) -> "Run":
        while not self.is_finished:
            self.advance(progress)
            progress(1.0 if self.engine.is_batch else len(self.history) / self.total_frames)
        return self

    def state_at(self, frame: int) -> State:
        """The prior of a frame that has been computed, or of the next one."""
        if self._state is None or not 0 <= frame <= self._state.index:
            raise IndexError(f"frame {frame} has not been reached")
        if frame == self._state.index:
            return self._state
        state = self._checkpoints[frame - frame % self._stride]
        while state.index < frame:
            state, _ = self._step(state)
        return state

    def inspect(self, frame: int) -> FrameDetail:
        """Replay a frame one update at a time."""
        return self._engine_at(frame).inspect(self.state_at(frame), self._window(frame))

    def fork(self, frame: int, **changes: Any) -> "Run":
        """A run that equals this one before `frame` and has `changes` from there on."""
        twin = copy.copy(self)
        kept = [fork for fork in self.forks if fork.frame <= frame]
        twin._set_forks([*kept, Fork(frame=frame, changes=changes)])
        twin._state = self.state_at(frame)
        twin._checkpoints = {at: state for at, state in self._checkpoints.items() if at < frame}
        twin.history = self.history.copy(frame)
        return twin

    def _set_forks(self, forks: Sequence[Fork]) -> None:
        self.forks = tuple(sorted(forks, key=lambda fork: fork.frame))
        if self.forks and self.engine.is_batch:
            raise InputError(f"{self.method} fits the whole recording at once, so it cannot fork.")
        self._engines = [(0, self.engine)]
        values = self.settings.model_dump()
        for fork in self.forks:
            values |= fork.changes
            settings = make_settings(self.method, **values)
            for name, declared in declarations(type(settings)).items():
                if declared.structural and getattr(settings, name) != getattr(self.settings, name):
                    raise InputError(
                        f"{declared.title} changes the shape of the posterior, so a run cannot "
                        "fork on it. Rerun from the start instead."
                    )
            engine = Engine(self.recording.rate, self.recording.sensors, self.method, settings)
            self._engines.append((fork.frame, engine))

    def _engine_at(self, frame: int) -> Engine:
        return next(engine for first, engine in reversed(self._engines) if first <= frame)

    def _window(self, frame: int) -> Array:
        return self.recording.samples[slice(*self._engine_at(frame).span(frame))]

    def _step(self, state: State) -> tuple[State, FrameRecord]:
        return self._engine_at(state.index).step(state, self._window(state.index))

    def _remember(self, state: State) -> None:
        """Keep evenly spaced checkpoints, thinning them so that memory stays bounded."""
        if state.index % self._stride == 0:
            self._checkpoints[state.index] = state
        if len(self._checkpoints) > MAX_CHECKPOINTS:
            self._stride *= 2
            self._checkpoints = {
                at: kept for at, kept in self._checkpoints.items() if at % self._stride == 0
            }
