"""Work that the user asked for and waits on. The window stays alive, and Cancel works."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QProgressBar, QVBoxLayout, QWidget

from nsica.aliases import Progress
from nsica_gui.widgets import label
from nsica_gui.worker import Cancelled, Task

T = TypeVar("T")
GRACE_MILLISECONDS = 60
"""Work that is over this soon shows no dialog."""


def wait_for(parent: QWidget, text: str, function: Callable[[Progress], T]) -> T:
    """Call `function` in the background. Returns or raises as it does, or raises `Cancelled`."""
    dialog = ProgressDialog(parent, text)
    task = Task(function, dialog)
    task.progressed.connect(dialog.show_share)
    task.succeeded.connect(dialog.keep, Qt.ConnectionType.DirectConnection)
    task.failed.connect(dialog.keep, Qt.ConnectionType.DirectConnection)
    task.finished.connect(dialog.accept)
    task.launch()
    if not task.wait(GRACE_MILLISECONDS) and not dialog.exec():
        task.cancel()
    answer, dialog.answer = dialog.answer, None
    dialog.deleteLater()
    if isinstance(answer, Exception):
        raise answer
    return cast(T, answer)


def wait_until(parent: QWidget, text: str, share: Callable[[], float]) -> None:
    """Follow work that goes on elsewhere until `share` reaches 1, or raise `Cancelled`."""
    if share() >= 1:
        return
    dialog = ProgressDialog(parent, text)
    timer = QTimer(dialog, interval=50)
    timer.timeout.connect(lambda: dialog.accept() if share() >= 1 else dialog.show_share(share()))
    timer.start()
    is_done = dialog.exec()
    timer.stop()
    dialog.deleteLater()
    if not is_done:
        raise Cancelled


class ProgressDialog(QDialog):
    def __init__(self, parent: QWidget, text: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("nsica")
        self.setMinimumWidth(360)
        self.answer: Any = Cancelled()
        self.bar = QProgressBar(minimum=0, maximum=0, textVisible=False)
        self.bar.setAccessibleName("Progress")
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        buttons.rejected.connect(self.reject)
        column = QVBoxLayout(self)
        for widget in (label(f"{text}…", wrap=True), self.bar, buttons):
            column.addWidget(widget)

    def show_share(self, share: float) -> None:
        self.bar.setMaximum(1000)
        self.bar.setValue(round(1000 * share))

    def keep(self, answer: Any) -> None:
        self.answer = answer
