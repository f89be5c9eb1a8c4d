"""Answers to the dialogs that an action opens."""

from contextlib import contextmanager

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication, QFileDialog

from nsica_gui.waiting import ProgressDialog


@contextmanager
def answering(*answers, passing=ProgressDialog):
    """Hand each modal dialog in turn to an answer, and fail unless all of them were needed."""
    left = list(answers)

    def answer():
        dialog = QApplication.activeModalWidget()
        if dialog is not None and not isinstance(dialog, passing):
            try:
                left.pop(0)(dialog)
            except Exception:
                dialog.reject()
                raise

    timer = QTimer(interval=5)
    timer.timeout.connect(answer)
    timer.start()
    try:
        yield
    finally:
        timer.stop()
    assert not left


def replying(text):
    """An answer that presses a button of a message box."""
    return lambda box: next(b for b in box.buttons() if b.text().replace("&", "") == text).click()


def choose_file(monkeypatch, path):
    """What the system's dialogs for saving will return; "" cancels them."""
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(path), ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(path))
