"""Long work that the user starts, watches and may cancel."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QWidget

from nsica.aliases import Progress
from nsica_gui.asking import attempt
from nsica_gui.widgets import push_button
from nsica_gui.window import Window
from nsica_gui.worker import Task

TICK_MILLISECONDS = 200


class Runner(QWidget):
    """A button that starts long work and then cancels it, beside a bar of its progress."""

    changed = Signal()
    """The work began or ended."""
    ticked = Signal()
    """Time to look for new results."""
    succeeded = Signal(object)

    def __init__(self, window: Window, title: str, start: Callable[[], object]) -> None:
        """`start` calls `launch`, or raises an `InputError`."""
        super().__init__()
        self._window, self._title, self._start = window, title, start
        self._task: Task | None = None
        self.button = push_button(title, self._toggle, role="primary")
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
        self._ticker = QTimer(self, interval=TICK_MILLISECONDS)
        self._ticker.timeout.connect(self.ticked)
        window.closing.connect(self.cancel)

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    def launch(self, work: Callable[[Progress], Any]) -> None:
        self._task = Task(work, self)
        self._task.progressed.connect(self._on_progress)
        self._task.succeeded.connect(self.succeeded)
        self._task.failed.connect(self._window.show_error)
        self._task.finished.connect(self._on_finished)
        self._task.launch()
        self.button.setText("Cancel")
        self.bar.show()
        self.bar.setValue(0)
        self._ticker.start()
        self.changed.emit()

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

    def _on_finished(self) -> None:
        self._task = None
        self._ticker.stop()
        self.button.setText(self._title)
        self.button.setEnabled(True)
        self.bar.hide()
        self.changed.emit()
