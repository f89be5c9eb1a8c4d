"""All that the window knows and can do to a run. Views read it and listen to its signals."""

import math
import sys
import time
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QWidget

from nsica.engine import FrameDetail
from nsica.explore.experiment import Experiment
from nsica.files import FileInput
from nsica.recording import Recording
from nsica.run import Fork
from nsica_gui.job import Feed, Job
from nsica_gui.outcome import Activity, Failure, Outcome
from nsica_gui.overlays import Overlays
from nsica_gui.worker import Worker

FLAT_OUT = math.inf
END = sys.maxsize
"""The last frame, for `seek`."""
TICK_MILLISECONDS = 25
PATIENCE_SECONDS = 0.25
"""A rerun that is this quick replaces the curves in one go, without a blank in between."""
COMPILING = Activity("Compiling the method for this computer. That happens only once")


class Workbench(QObject):
    """The experiment, its run so far, and a cursor that follows a clock through it."""

    opened = Signal()
    """Another input took the place of the last, as opposed to a revision of it."""
    experiment_changed = Signal()
    outcome_changed = Signal()
    cursor_changed = Signal()
    detail_changed = Signal()
    transport_changed = Signal()
    activity_changed = Signal()
    failed = Signal(Failure)

    def __init__(self, experiment: Experiment, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.outcome: Outcome | None = None
        """None while an input is being opened."""
        self.cursor = -1
        """The frame whose posterior is shown; -1 before the first."""
        self.detail: FrameDetail | None = None
        """The cursor's frame, or briefly an earlier choice in this run. See `watch_detail`."""
        self.activity: Activity | None = None
        self.overlays = Overlays(self)
        self.is_running = True
        self.is_moving = True
        """Running, or hurrying to a frame that was asked for."""
        self.pace = 1.0

        self._job = Job(experiment)
        self._shown: Job | None = None
        self._clock = 0.0  # where the cursor should be, in seconds
        self._horizon = 0.0  # how far to compute, even ahead of the cursor
        self._sought: int | None = None  # a frame to seek once the frame length is known
        self._retreat: tuple[float, Outcome | None] = (0.0, None)  # the shown run's clock and ghost
        self._ticked = time.monotonic()
        self._waiting_since = -math.inf
        self._detail_views: list[QWidget] = []
        self._reported: Exception | None = None
        self._worker = Worker()
        self._worker.assign(self._job.work)
        QTimer.singleShot(0, self, self._worker.launch)  # once the window is up
        self._timer = QTimer(self, interval=TICK_MILLISECONDS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._tick)
        self._timer.start()

    @property
    def experiment(self) -> Experiment:
        """What the user asked for last. `outcome.experiment` may lag behind for a moment."""
        return self._job.experiment

    @property
    def is_live(self) -> bool:
        """Whether the recording came through `open_live`, and so is in no file."""
        return self._job.feed is not None

    @property
    def files(self) -> FileInput | None:
        """The input, unless it is a scene or a live take."""
        source = self.experiment.input
        return source if isinstance(source, FileInput) and not self.is_live else None

    @property
    def title(self) -> str:
        feed = self._job.feed
        return self.experiment.input.title if feed is None else feed.recording.title

    @property
    def cursor_seconds(self) -> float:
        """The end of the cursor's frame."""
        if self.outcome is None:
            return 0.0
        end = (self.cursor + 1) * self.outcome.view.frame_seconds
        return min(end, self.outcome.recording.seconds)

    @property
    def is_settled(self) -> bool:
        """Whether all that was asked for has been computed and shown."""
        job = self._job
        if job.error is not None:
            return job.error is self._reported
        if job.outcome is not self.outcome or self.is_running or job.is_behind:
            return False
        wanted = self._wanted_detail
        return wanted is None or (self.detail is not None and self.detail.index == wanted)

    def open(self, experiment: Experiment, *, at: float | None = None) -> None:
        """Start on another input and run it, or compute up to `at` seconds and wait there."""
        self._begin(Job(experiment), at)

    def open_live(self, experiment: Experiment, recording: Recording) -> None:
        """Start on a take that `grow` will lengthen. It stands in for `experiment.input`."""
        self._begin(Job(experiment, feed=Feed(recording, True)), None)

    def grow(self, recording: Recording, *, is_growing: bool = True) -> None:
        """Hand over the whole live take so far. `is_growing=False` ends it."""
        for job in (self._job, self._shown):
            if job is not None and job.feed is not None:
                job.feed = Feed(recording, is_growing)
        self._worker.wake()

    def revise(self, experiment: Experiment, *, continues: bool = False) -> None:
        """Rerun as far as the last run got, which becomes the ghost.

        The later steps of one drag say that they `continue`, and leave the ghost as it is.
        """
        job = self._job
        if experiment.input != job.experiment.input:
            self._rerun(Job(experiment), continues)
        elif experiment != job.experiment:
            self._rerun(Job(experiment, job.material, job.feed), continues)

    def fork(self, changes: dict[str, Any], *, continues: bool = False) -> None:
        """Apply `changes` to the frames after the cursor, and drop any later fork."""
        shown, frame = self._shown, self.cursor + 1
        if shown is None or self.outcome is None:
            return
        forks = [fork for fork in shown.experiment.forks if fork.frame <= frame]
        if forks and forks[-1].frame == frame:
            changes = forks.pop().changes | changes
        forks.append(Fork(frame=frame, changes=changes))
        experiment = shown.experiment.model_copy(update={"forks": tuple(forks)})
        parent = shown.run if frame else None
        self._rerun(Job(experiment, shown.material, shown.feed, parent), continues)

    def cancel(self) -> None:
        """Give up a load or a fit, and go back to the last run that was shown."""
        if self._shown is not None and self._shown is not self._job:
            self._return_to(self._shown)
        else:
            self._clock = self._horizon = self.cursor_seconds
            self._job.is_dropped = True
        self.pause()

    def run(self) -> None:
        """Let the cursor move on. From the end, it starts over."""
        if self.outcome and self.outcome.is_finished and self._is_at_end:
            self._clock = 0.0
        else:
            self._clock = self.cursor_seconds if self._shown is self._job else self._clock
        self._resume(is_running=True)

    def pause(self) -> None:
        if self._shown is self._job:
            self._clock = self._horizon = self.cursor_seconds
        self._set_running(False)
        self._tick()

    def seek(self, frame: int) -> None:
        """Pause with the cursor on `frame`, which is computed first if need be."""
        self._sought = frame
        self._resume(is_running=False)

    def seek_seconds(self, seconds: float) -> None:
        """As `seek`, to the frame that holds this moment."""
        if self.outcome is not None:
            self.seek(max(0, math.floor(seconds / self.outcome.view.frame_seconds)))

    def step(self, frames: int = 1) -> None:
        is_on_its_way = not self.is_running and self._shown is self._job
        self.seek((self._job.frames_in(self._clock) - 1 if is_on_its_way else self.cursor) + frames)

    def reset(self) -> None:
        """Forget the run, and wait before the first frame."""
        self._note_retreat()
        self._clock, self._horizon, self._sought = 0.0, 0.0, None
        self._set_running(False)
        self._start(Job(self.experiment, self._job.material, self._job.feed))

    def compute_all(self, until: float = math.inf) -> None:
        """Compute to the end, or `until` so many seconds, without moving the cursor."""
        self._horizon = max(self._horizon, until)
        self._job.wanted_seconds = max(self._clock, self._horizon)

    def set_pace(self, pace: float) -> None:
        """Seconds of signal per second, or `FLAT_OUT`."""
        if self.is_running and self._shown is self._job:
            self._clock = self.cursor_seconds
        self.pace = pace
        self.transport_changed.emit()

    def watch_detail(self, view: QWidget) -> None:
        """Keep `detail` at the cursor whenever `view` is visible."""
        self._detail_views.append(view)
        view.destroyed.connect(lambda: self._detail_views.remove(view))

    def close(self) -> None:
        self._timer.stop()
        self._job.is_dropped = True
        self._worker.cancel()

    @property
    def _wanted_detail(self) -> int | None:
        has_frame = self.cursor >= 0 and self.outcome is not None and self._shown is self._job
        return self.cursor if has_frame and any(v.isVisible() for v in self._detail_views) else None

    @property
    def _is_at_end(self) -> bool:
        return self.outcome is not None and self.cursor + 1 >= self.outcome.total_frames

    def _begin(self, job: Job, at: float | None) -> None:
        self._note_retreat()
        self._clock, self._horizon, self._sought = at or 0.0, 0.0, None
        self._show(None, None)
        self.overlays.set_ghost(None)
        self._set_running(at is None)
        self._start(job)
        self._waiting_since = -math.inf
        self.opened.emit()

    def _rerun(self, job: Job, continues: bool) -> None:
        self._note_retreat()
        outcome = self.outcome
        if outcome is not None:
            if not continues and outcome.view.frames:
                self.overlays.set_ghost(outcome)
            reached = outcome.seconds
            self._horizon = math.inf if outcome.is_finished else max(self._horizon, reached)
            if outcome.is_finished and self._is_at_end:
                self._clock = math.inf
        self._start(job)

    def _start(self, job: Job) -> None:
        if self._job is self._shown:
            self._waiting_since = time.monotonic()
        self._job.is_dropped = True
        self._job = job
        job.wanted_seconds = max(self._clock, self._horizon)
        self._worker.assign(job.work)
        self.experiment_changed.emit()

    def _note_retreat(self) -> None:
        if self._job is self._shown:
            self._retreat = self.cursor_seconds, self.overlays.ghost

    def _return_to(self, job: Job) -> None:
        (self._clock, ghost), self._horizon, self._sought = self._retreat, 0.0, None
        self._set_running(False)
        job.is_dropped = False
        self._start(job)
        self._show(job, job.outcome)
        self.overlays.set_ghost(ghost)

    def _resume(self, is_running: bool) -> None:
        self._job.is_dropped = False
        self._ticked = time.monotonic()
        self._set_running(is_running)
        self._tick()

    def _set_running(self, is_running: bool) -> None:
        job = self._job
        is_hurrying = job is self._shown and job.frames_in(self._clock) > self.cursor + 2
        is_moving = is_running or (is_hurrying and job.error is None)
        if (is_running, is_moving) != (self.is_running, self.is_moving):
            self.is_running, self.is_moving = is_running, is_moving
            self.transport_changed.emit()

    def _tick(self) -> None:
        """Move the clock, show what the worker has reached, and tell it what is wanted next."""
        now = time.monotonic()
        elapsed, self._ticked = now - self._ticked, now
        if self._job.error not in (None, self._reported):
            self._report(self._job)
        job, outcome = self._job, self._job.outcome
        if outcome is not None:
            if self._sought is not None:
                frames = min(max(self._sought + 1, 0), outcome.total_frames)
                self._clock, self._sought = frames * outcome.view.frame_seconds, None
            if self.is_running and (self.pace == FLAT_OUT or outcome.material.is_growing):
                self._clock = math.inf
            elif self.is_running and outcome.view.frames >= job.frames_in(self._clock):
                # The first frame is not kept waiting.
                self._clock = max(self._clock + elapsed * self.pace, outcome.view.frame_seconds)
            is_complete = outcome.view.frames >= job.frames_in(job.wanted_seconds)
            is_overdue = now - self._waiting_since > PATIENCE_SECONDS
            if job is self._shown or is_complete or is_overdue:
                self._show(job, outcome)
                has_no_more = outcome.is_finished or job.error is not None
                is_over = has_no_more and self.cursor + 1 >= outcome.view.frames
                self._set_running(self.is_running and not is_over)
        job.wanted_seconds = max(self._clock, self._horizon)
        job.wanted_detail = self._wanted_detail
        self._worker.wake()
        activity = COMPILING if self._worker.is_compiling else job.activity
        if activity != self.activity:
            self.activity = activity
            self.activity_changed.emit()

    def _show(self, job: Job | None, outcome: Outcome | None) -> None:
        cursor, detail = -1, None
        if job is not None and outcome is not None:
            self._shown = job
            cursor = min(job.frames_in(self._clock), outcome.view.frames) - 1
            detail = job.detail if cursor >= 0 else None
        changes = [
            (self.outcome_changed, outcome is not self.outcome),
            (self.cursor_changed, cursor != self.cursor),
            (self.detail_changed, detail is not self.detail),
        ]
        self.outcome, self.cursor, self.detail = outcome, cursor, detail
        for signal, has_changed in changes:
            if has_changed:
                signal.emit()

    def _report(self, job: Job) -> None:
        """Keep whatever frames there are; with none, go back to the run before."""
        assert job.error is not None
        self._reported = job.error
        has_frames = job.outcome is not None and job.outcome.view.frames > 0
        if not has_frames and self._shown is not None and self._shown is not job:
            self._return_to(self._shown)
        self._set_running(False)
        self.failed.emit(Failure(job.experiment, job.error))
