"""Small parts that the exploring views share."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QPushButton, QVBoxLayout, QWidget

from nsica.aliases import Progress
from nsica.errors import InputError
from nsica.explore.experiment import Experiment
from nsica_gui.asking import attempt
from nsica_gui.widgets import named
from nsica_gui.window import Window
from nsica_gui.worker import Task


def column(holder: QWidget, *parts: QWidget, margin: int = 10, spacing: int = 8) -> QVBoxLayout:
    layout = QVBoxLayout(holder)
    layout.setContentsMargins(margin, 0, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        layout.addWidget(part)
    return layout


def row(*parts: QWidget, stretched: QWidget | None = None) -> QWidget:
    holder = QWidget()
    layout = QHBoxLayout(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    for part in parts:
        layout.addWidget(part, int(part is stretched))
    return holder


def push_button(text: str, act: Callable[[], object], role: str = "") -> QPushButton:
    button = named(QPushButton(text))
    button.setProperty("role", role)
    button.clicked.connect(lambda: act())
    return button


def widen(window: Window, dock_name: str, width: Callable[[], int]) -> None:
    """Give a dock this much room, once it is laid out. Qt would leave it the last dock's width."""
    dock = window.docks[dock_name]

    def resize() -> None:
        if dock.isVisible() and dock.width() < width():
            window.resizeDocks([dock], [width()], Qt.Orientation.Horizontal)

    QTimer.singleShot(0, dock, resize)


def current_experiment(window: Window) -> Experiment:
    """The window's experiment, with its method named, for other runs to start from."""
    model = window.model
    if model.is_live:
        raise InputError("This take is in no file yet. Save the take first.")
    if model.experiment.method is not None:
        return model.experiment
    if model.outcome is None or model.outcome.experiment.method is not None:
        raise InputError("The method has not been chosen yet. Wait until the input is open.")
    return model.experiment.model_copy(update={"method": model.outcome.plan.method})


def show_run(window: Window, experiment: Experiment, *, is_variation: bool) -> None:
    """Run `experiment` to its end. As a variation of the current run, it leaves that as a ghost."""
    model = window.model
    if is_variation and not model.is_live:
        model.revise(experiment)
    elif window.may_replace():
        model.open(experiment, at=0.0)
    else:
        return
    model.seek(2**62)


class Runner(QWidget):
    """A button that starts long work and then cancels it, beside a bar of its progress."""

    changed = Signal()
    """The work began, advanced or ended."""
    succeeded = Signal(object)

    def __init__(self, window: Window, title: str, start: Callable[[], object]) -> None:
        """`start` calls `launch`, or raises an `InputError`."""
        super().__init__()
        self._window, self._title, self._start = window, title, start
        self._task: Task | None = None
        self.button = push_button(title, self._toggle, "primary")
        self.bar = QProgressBar(textVisible=False, maximum=1000)
        self.bar.setAccessibleName("Progress")
        self.bar.setFixedHeight(8)
        self.bar.setMinimumWidth(30)
        self.bar.hide()
        layout = QHBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self.button)
        layout.addWidget(self.bar, 1)
        layout.addStretch()
        window.closing.connect(self.cancel)

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    def launch(self, work: Callable[[Progress], Any]) -> None:
        self._task = Task(work, self)
        self._task.progressed.connect(self._on_progress)
        self._task.succeeded.connect(self.succeeded)
        self._task.failed.connect(self._on_failed)
        self._task.finished.connect(self._on_finished)
        self._task.launch()
        self.button.setText("Cancel")
        self.bar.show()
        self._on_progress(0)

    def cancel(self) -> None:
        if self._task is not None:
            self._task.cancel()
            self.button.setEnabled(False)

    def _toggle(self) -> None:
        if self.is_busy:
            self.cancel()
            return
        self._window.banners.clear("error")
        attempt(self._window, self._start)

    def _on_progress(self, share: float) -> None:
        self.bar.setValue(round(1000 * share))
        self.changed.emit()

    def _on_failed(self, error: Exception) -> None:
        self._window.show_error(error)

    def _on_finished(self) -> None:
        self._task = None
        self.button.setText(self._title)
        self.button.setEnabled(True)
        self.bar.hide()
        self.changed.emit()
