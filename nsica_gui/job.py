"""One experiment's computation, cut into short pieces for the worker thread."""

import math
import time
from dataclasses import dataclass

from nsica.diagnose.checkup import check
from nsica.display.pyramid import Pyramid, Waveforms
from nsica.engine import FrameDetail
from nsica.explore.experiment import Experiment
from nsica.methods import REGISTRY
from nsica.recording import Recording
from nsica.run import Run
from nsica.scenes import Scene
from nsica.scores import Scoreboard
from nsica_gui.outcome import Activity, Material, Outcome
from nsica_gui.worker import Cancelled

SLICE_SECONDS = 0.015


@dataclass(frozen=True)
class Feed:
    """A recording that is handed over ready-made, such as a live take."""

    recording: Recording
    is_growing: bool


class Job:
    """The model writes the wishes and reads the results. Only the worker calls `work`.

    Each attribute has one writer and is replaced whole, so neither side needs a lock.
    """

    def __init__(
        self,
        experiment: Experiment,
        material: Material | None = None,
        feed: Feed | None = None,
        parent: Run | None = None,
    ) -> None:
        """`material` saves loading again. With a `parent`, only the last fork is computed."""
        self.experiment = experiment
        self.material = material
        self.run: Run | None = None
        self._parent = parent

        self.feed = feed
        self.wanted_seconds = 0.0
        self.wanted_detail: int | None = None
        self.is_dropped = False

        self.outcome: Outcome | None = None
        self.detail: FrameDetail | None = None
        self.activity: Activity | None = None
        self.error: Exception | None = None

        self._fed: Feed | None = None
        self._mixtures: Pyramid | None = None
        self._detail_due = 0.0
        self._slice = SLICE_SECONDS

    def frames_in(self, seconds: float) -> int:
        """How many frames end by `seconds`."""
        if self.outcome is None:
            return 0
        outcome = self.outcome
        if seconds >= outcome.recording.seconds:
            return outcome.total_frames
        return min(math.floor(seconds / outcome.view.frame_seconds + 1e-6), outcome.total_frames)

    @property
    def is_behind(self) -> bool:
        outcome = self.outcome
        return outcome is None or outcome.view.frames < self.frames_in(self.wanted_seconds)

    @property
    def owes_detail(self) -> bool:
        wanted, detail = self.wanted_detail, self.detail
        return wanted is not None and (detail is None or detail.index != wanted)

    def work(self) -> bool:
        """Do the most urgent piece of work, and return whether there was any."""
        if self.is_dropped or self.error is not None:
            return False
        try:
            if self.feed is not self._fed and self.feed is not None:
                self._take_in(self.feed)
            if self.material is None:
                self._load()
            elif self.outcome is None:
                self._prepare(self.material)
            elif self.owes_detail and (not self.is_behind or time.monotonic() > self._detail_due):
                self._inspect()
            elif self.is_behind:
                self._advance()
            else:
                return False
        except Cancelled:
            pass
        except Exception as error:
            self.error = error
        self.activity = None
        return True

    def _report(self, text: str, share: float | None = None) -> None:
        if self.is_dropped:
            raise Cancelled
        self.activity = Activity(text, share)

    def _load(self) -> None:
        doing = "Mixing the scene" if isinstance(self.experiment.input, Scene) else "Reading"
        self._report(doing)
        recording = self.experiment.load(lambda share: self._report(doing, share))
        checkup = check(recording, lambda share: self._report("Checking the recording", share))

        def progress(share: float) -> None:
            self._report("Outlining the waveforms", share)

        truth, rate = recording.truth, recording.rate
        mixtures = Waveforms.of(recording.samples, rate, progress)
        sources = None if truth is None else Waveforms.of(truth.sources, rate, progress)
        self.material = Material(recording, checkup, mixtures, sources)

    def _take_in(self, feed: Feed) -> None:
        recording = feed.recording
        self._mixtures = self._mixtures or Pyramid(recording.sensors, recording.rate)
        checkup = self.material.checkup if self.material and feed.is_growing else check(recording)
        mixtures = self._mixtures.grow(recording.samples)
        self.material = Material(recording, checkup, mixtures, None, True, feed.is_growing)
        self._fed = feed
        if self.run is not None:
            self._publish(self.run, self.material)

    def _prepare(self, material: Material) -> None:
        self._report("Loading the method")
        experiment, recording = self.experiment, material.recording
        self._plan = experiment.plan(recording, material.checkup)
        if self._parent is None:
            run = Run(recording, self._plan.method, self._plan.settings, experiment.forks)
        else:
            run = self._parent.fork(experiment.forks[-1].frame, **experiment.forks[-1].changes)
        self._outputs = Pyramid(run.engine.layout.outputs, recording.rate)
        self._scoreboard = None if recording.truth is None else Scoreboard(recording)
        self.run, self._parent = run, None
        self._publish(run, material)

    def _advance(self) -> None:
        assert self.run is not None and self.material is not None
        run, title = self.run, REGISTRY[self.run.method].title
        deadline = time.monotonic() + self._slice
        try:
            while len(run.history) < self.frames_in(self.wanted_seconds) and not self.is_dropped:
                run.advance(lambda share: self._report(f"Fitting {title}", share))
                if time.monotonic() > deadline:
                    break
        finally:
            self._publish(run, self.material)

    def _inspect(self) -> None:
        frame, started = self.wanted_detail, time.monotonic()
        if self.run is not None and frame is not None:
            self.detail = self.run.inspect(frame)
        # A run that is behind spends at most a quarter of its time on slow motion.
        self._detail_due = time.monotonic() + min(1.0, 3 * (time.monotonic() - started))

    def _publish(self, run: Run, material: Material) -> None:
        run.recording, run.is_growing = material.recording, material.is_growing
        started = time.thread_time()
        view = run.history.view()
        self.outcome = Outcome(
            self.experiment,
            material,
            self._plan,
            run.engine.method,
            run.total_frames,
            view,
            self._outputs.grow(view.sources),
            self._scoreboard.update(view) if self._scoreboard and view.frames else None,
        )
        # Scoring a long run takes a while, so it is then done less often.
        self._slice = min(0.25, max(SLICE_SECONDS, 4 * (time.thread_time() - started)))
