"""The base of the views that show the cursor's frame in detail."""

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QPalette, QShowEvent
from PySide6.QtWidgets import QStackedLayout, QWidget

from nsica.engine import FrameDetail
from nsica_gui.model import Workbench
from nsica_gui.outcome import Outcome
from nsica_gui.theme import appearance
from nsica_gui.widgets import label

REST_MILLISECONDS = 120
"""Frames that race past are drawn no more often than this, which leaves the timeline its time."""
BEFORE_THE_START = "Nothing has been seen yet. Run, or step to the first frame."


class FrameView(QWidget):
    """Shows `page`, or a `remark` on why there is nothing to show. It rests while hidden."""

    def __init__(self, model: Workbench) -> None:
        super().__init__()
        self.model = model
        self.setBackgroundRole(QPalette.ColorRole.Base)
        self.setAutoFillBackground(True)
        self.page = QWidget()
        self.remark = label(role="muted", wrap=True)
        self.remark.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.remark.setMargin(16)
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self.remark)
        self._stack.addWidget(self.page)
        self._outcome: Outcome | None = None
        self._is_stale = False
        self._rest = QTimer(self, singleShot=True, interval=REST_MILLISECONDS)
        self._rest.timeout.connect(self._catch_up)
        model.watch_detail(self)
        model.detail_changed.connect(self._on_detail)
        model.outcome_changed.connect(self._on_outcome)
        model.transport_changed.connect(self._catch_up)
        appearance().changed.connect(self.refresh)

    def present(self, outcome: Outcome, detail: FrameDetail) -> str | None:
        """Fill `page`, or return the reason why it stays empty."""
        raise NotImplementedError

    def preview(self, outcome: Outcome) -> str | None:
        """As `present`, before the first frame."""
        return BEFORE_THE_START

    def hasHeightForWidth(self) -> bool:
        return False

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def refresh(self) -> None:
        if not self.isVisible():
            return
        outcome, detail = self.model.outcome, self.model.detail
        self._outcome = outcome
        if outcome is not None and detail is not None:
            reason = self.present(outcome, detail)
        elif self.model.cursor < 0:
            reason = BEFORE_THE_START if outcome is None else self.preview(outcome)
        else:
            return  # a rerun's detail is on its way, and a blank would flicker
        self.remark.setText(reason or "")
        self._stack.setCurrentWidget(self.remark if reason else self.page)

    def _on_detail(self) -> None:
        self._is_stale = self._rest.isActive() and self.model.is_moving
        if not self._is_stale:
            self._rest.start()
            self.refresh()

    def _catch_up(self) -> None:
        if self._is_stale:
            self._on_detail()

    def _on_outcome(self) -> None:
        """As scores come in, an output may take another true source's colour."""
        before, now = self._outcome, self.model.outcome
        if self.model.cursor < 0 or (before and before.hues) != (now and now.hues):
            self.refresh()
