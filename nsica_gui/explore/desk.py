"""What a session keeps beside its experiment: notes, pinned runs and the layout."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, Self

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QPlainTextEdit

from nsica.aliases import Progress
from nsica.errors import InputError, refusing_invalid
from nsica.explore.session import MAX_PINS, PinnedRun
from nsica.settings import Model
from nsica_gui.job import Job
from nsica_gui.outcome import Material, Outcome, Pin
from nsica_gui.timeline.registry import DEFAULT_PANELS, PANELS
from nsica_gui.widgets import in_words
from nsica_gui.window import Window
from nsica_gui.worker import Task


class Layout(Model):
    panels: tuple[str, ...] = DEFAULT_PANELS
    span: tuple[float, float] | None = None  # seconds on show, if not all
    docks: str = ""  # Qt's own record of where they are

    @classmethod
    def of(cls, window: Window) -> Self:
        timeline = window.timeline
        is_whole = timeline.span == (0, timeline.seconds)
        span = None if is_whole or window.model.outcome is None else timeline.span
        return cls(panels=tuple(timeline.panels), span=span, docks=window.dock_state())

    @classmethod
    def from_table(cls, table: dict[str, Any]) -> Self:
        with refusing_invalid("Bad layout"):
            layout = cls.model_validate(table)
        if unknown := [name for name in layout.panels if name not in PANELS]:
            raise InputError(f"There is no panel {unknown[0]!r}. Choose from: {', '.join(PANELS)}.")
        return layout

    def table(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True)


def computed_seconds(outcome: Outcome | None) -> float | None:
    """How far a run has got, or None at its end."""
    if outcome is None:
        return 0.0
    return None if outcome.is_finished else outcome.seconds


class Desk(QObject):
    """Notes and pinned runs stay while inputs come and go, until another session is opened."""

    changed = Signal()

    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._overlays = window, window.model.overlays
        self._awaited: tuple[PinnedRun, ...] = ()
        self._task: Task | None = None
        self.notes = QPlainTextEdit(window, tabChangesFocus=True)
        self.notes.hide()
        self.notes.setAccessibleName("Notes")
        self.notes.setFrameShape(QPlainTextEdit.Shape.NoFrame)
        self.notes.setPlaceholderText(
            "What you tried and what you saw. Notes are saved with the session."
        )
        self.notes.textChanged.connect(self.changed)
        self._overlays.changed.connect(self.changed)
        window.add_dock("notes", "Notes", lambda: self.notes, keys="N")

    @property
    def text(self) -> str:
        return self.notes.toPlainText()

    @property
    def pins(self) -> tuple[PinnedRun, ...]:
        """Those that a session can hold, including any that are still being computed again."""
        shown = tuple(
            PinnedRun(
                name=pin.name,
                experiment=pin.outcome.experiment,
                computed=computed_seconds(pin.outcome),
            )
            for pin in self._overlays.pins
            if not pin.outcome.material.is_live
        )
        return (*shown, *self._awaited)[:MAX_PINS]

    def replace(self, notes: str, pins: tuple[PinnedRun, ...]) -> None:
        if self._task is not None:
            self._task.cancel()
        self._awaited, self._task = pins, None
        self.notes.setPlainText(notes)
        self._overlays.set_pins(())
        if pins:
            self._task = Task(partial(_compute, pins), self)
            self._task.succeeded.connect(self._pin)
            self._task.launch()

    def _pin(self, jobs: list[Job]) -> None:
        if self.sender() is not self._task:
            return
        pins, failures = list(self._overlays.pins), []
        for wanted, job in zip(self._awaited, jobs, strict=True):
            if job.error is not None or job.outcome is None or len(pins) == MAX_PINS:
                why = in_words(job.error) if job.error else f"{MAX_PINS} runs are pinned already."
                failures.append(f"“{wanted.name}” could not be pinned again. {why}")
            else:
                pins.append(Pin(wanted.name, job.outcome))
        self._awaited = ()
        self._overlays.set_pins(tuple(pins))
        if failures:
            self._window.banners.post("pins", "\n".join(failures), "warning")


def _compute(pins: Sequence[PinnedRun], progress: Progress) -> list[Job]:
    jobs: list[Job] = []
    for pin in pins:
        alike = (job for job in jobs if job.experiment.input == pin.experiment.input)
        material: Material | None = next((job.material for job in alike), None)
        job = Job(pin.experiment, material)
        job.wanted_seconds = math.inf if pin.computed is None else pin.computed
        while job.work():
            progress(len(jobs) / len(pins))
        jobs.append(job)
    return jobs
