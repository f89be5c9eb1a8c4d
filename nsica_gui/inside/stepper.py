"""Which update of the cursor's frame is on show."""

from PySide6.QtCore import QObject, Signal

from nsica.engine import FrameDetail
from nsica_gui.model import Workbench


class Stepper(QObject):
    """A frame is shown after its last update, unless an earlier one was chosen in it.

    A frame's updates are counted only when its detail arrives, so steps are kept until then.
    """

    changed = Signal()

    def __init__(self, model: Workbench) -> None:
        super().__init__(model)
        self._model = model
        self._frame: int | None = None
        self._index: int | None = None  # None is the last
        self._owed = 0
        model.detail_changed.connect(self._on_detail)
        model.cursor_changed.connect(self._on_cursor)
        model.opened.connect(self._forget)

    def index_in(self, detail: FrameDetail) -> int:
        """The chosen one of `detail.updates`; -1 if there are none."""
        last = len(detail.updates) - 1
        if self._frame is not None and detail.index > self._frame:
            return min(0, last)  # on the way back into the frame before
        is_chosen = detail.index == self._frame and self._index is not None
        return min(self._index or 0, last) if is_chosen else last

    def choose(self, index: int | None) -> None:
        """Pause on an update of the cursor's frame, or with None on its last."""
        self._go(max(self._model.cursor, 0), index, 0)

    def step(self, updates: int) -> None:
        """Past either end of a frame, go on into its neighbour."""
        cursor = self._model.cursor
        if self._frame is not None and not self._model.is_running:
            self._go(self._frame, self._index, self._owed + updates)
        elif cursor >= 0:
            self._go(cursor, None, updates)
        elif updates > 0:
            self._go(0, 0, updates - 1)

    def _go(self, frame: int, index: int | None, owed: int) -> None:
        self._frame, self._index, self._owed = frame, index, owed
        if self._model.is_moving or frame != self._model.cursor:
            self._model.seek(frame)
        self._on_detail()
        self.changed.emit()

    def _on_detail(self) -> None:
        outcome, detail = self._model.outcome, self._model.detail
        if not self._owed or outcome is None or detail is None or detail.index != self._frame:
            return
        count = max(len(detail.updates), 1)
        index = max(self.index_in(detail), 0) + self._owed
        if index >= count and detail.index + 1 < outcome.total_frames:
            self._go(detail.index + 1, 0, index - count)
        elif index < 0 < detail.index:
            self._go(detail.index - 1, None, index + 1)
        else:
            self._index, self._owed = min(max(index, 0), count - 1), 0

    def _on_cursor(self) -> None:
        if self._model.cursor != self._frame:
            self._forget()

    def _forget(self) -> None:
        self._frame, self._index, self._owed = None, None, 0


def stepper_of(model: Workbench) -> Stepper:
    """The one stepper that all views of a model share."""
    return model.findChild(Stepper) or Stepper(model)
