"""Choosing which channels and which stretch of a file to use, and giving a table its rate."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QInputDialog

from nsica.explore.experiment import Experiment
from nsica.files import FileInput, RateNeededError, Signal, open_files
from nsica.limits import MAX_RATE, MIN_RATE
from nsica_gui.asking import attempt, confirm
from nsica_gui.diagnosis.excerpt_dialog import ExcerptDialog
from nsica_gui.file_menu import ask_for_files
from nsica_gui.model import FLAT_OUT
from nsica_gui.outcome import Failure
from nsica_gui.waiting import wait_for
from nsica_gui.widgets import in_words
from nsica_gui.window import Window
from nsica_gui.worker import Task


def install(window: Window) -> None:
    Excerpts(window)


class Excerpts(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, add = window, window.menus.add
        self._failure: Failure | None = None
        add("File/open", "Open &part of a file…", self._open_part)
        self._action = add("File/open", "&Channels and time range…", self._choose_again)
        window.model.experiment_changed.connect(self._refresh)
        window.model.failed.connect(self._on_failure)
        self._refresh()

    def _refresh(self) -> None:
        self._failure = None
        self._action.setEnabled(self._window.model.files is not None)

    def _open_part(self) -> None:
        if paths := ask_for_files(self._window, "Open part of a file"):
            method = self._window.model.experiment.method
            self._open(Experiment(input=FileInput(paths=tuple(paths)), method=method), self._choose)

    def _choose_again(self) -> None:
        self._open(self._window.model.experiment, self._choose)

    def _open(self, experiment: Experiment, amend: Callable[[FileInput], FileInput]) -> None:
        window, source = self._window, experiment.input
        assert isinstance(source, FileInput)

        def act() -> None:
            amended, settings = amend(source), dict(experiment.settings)
            if amended.channels != source.channels:
                settings.pop("n_sources", None)  # it was chosen for other sensors
            is_same = amended == window.model.experiment.input and window.model.outcome
            if not is_same and window.may_replace():
                window.model.set_pace(FLAT_OUT)
                window.model.open(
                    Experiment(input=amended, method=experiment.method, settings=settings)
                )

        attempt(window, act)

    def _choose(self, source: FileInput) -> FileInput:
        try:
            reading = partial(open_files, source.paths, source.rate)
            whole = wait_for(self._window, f"Reading {source.title}", reading)
        except RateNeededError:
            return self._choose(self._ask_for_rate(source))
        dialog = ExcerptDialog(self._window, source, whole)
        confirm(dialog)
        return dialog.chosen()

    def _ask_for_rate(self, source: FileInput) -> FileInput:
        dialog = QInputDialog(self._window)
        dialog.setWindowTitle("Sample rate")
        dialog.setLabelText("The file does not tell its sample rate.\nSamples a second (Hz):")
        dialog.setDoubleDecimals(3)
        dialog.setDoubleRange(MIN_RATE, MAX_RATE)
        dialog.setDoubleValue(1000)
        confirm(dialog)
        return source.model_copy(update={"rate": dialog.doubleValue()})

    def _on_failure(self, failure: Failure) -> None:
        source, outcome = failure.experiment.input, self._window.model.outcome
        if not isinstance(source, FileInput) or (outcome and outcome.experiment.input == source):
            return
        if isinstance(failure.error, RateNeededError):
            give = partial(self._open, failure.experiment, self._ask_for_rate)
            text = f"{source.title} does not tell its sample rate."
            self._window.banners.post("error", text, "warning", {"Give the rate…": give})
            return
        # A file that opens but does not load, being too wide or too long, may do so in part.
        self._failure = failure
        task = Task(partial(open_files, source.paths, source.rate), self)
        task.succeeded.connect(self._offer_part)
        task.launch()

    def _offer_part(self, whole: Signal) -> None:
        if self._failure is not None and whole.length and len(whole.names) > 1:
            choose = partial(self._open, self._failure.experiment, self._choose)
            text = in_words(self._failure.error)
            self._window.banners.post("error", text, "error", {"Open a part…": choose})
