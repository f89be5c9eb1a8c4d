"""The base of panels that stack named rows of equal height."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter

from nsica_gui.drawing import RIGHT
from nsica_gui.outcome import Outcome
from nsica_gui.plotting import small_font
from nsica_gui.theme import theme
from nsica_gui.timeline.panel import MARGIN, Panel
from nsica_gui.timeline.sketch import Sketch, write

if TYPE_CHECKING:
    from nsica_gui.timeline.timeline import Timeline


class Rows(Panel):
    """Row r spans from -r - 1 to -r on the canvas. Subclasses call `set_rows` as they draw."""

    def __init__(self, timeline: "Timeline") -> None:
        self.names: tuple[str, ...] = ()
        self._inks: list[str] = []
        super().__init__(timeline)
        self._labels = Sketch(self, self._paint_labels)

    def note(self, outcome: Outcome, row: int) -> str:
        """What stands to the right of a row."""
        raise NotImplementedError

    def colour(self, outcome: Outcome, row: int) -> str:
        return theme().muted

    def inset(self) -> int:
        """Pixels kept free at both ends of a row."""
        return 0

    def set_rows(self, outcome: Outcome, names: tuple[str, ...]) -> None:
        inks = [self.colour(outcome, row) for row in range(len(names))]
        if (names, inks) != (self.names, self._inks):
            self.names, self._inks = names, inks
            self.canvas.set_limits(-max(1, len(names)), 0)
            self._labels.update()

    def arrange(self) -> None:
        super().arrange()
        plot = self.plot_rect
        self._labels.place(QRectF(MARGIN, plot.top(), plot.left() - MARGIN - 6, plot.height()))
        self._labels.setVisible(not self.absence)

    def row_rect(self, row: int) -> QRectF:
        plot = self.plot_rect
        height = plot.height() / max(1, len(self.names))
        return QRectF(plot.left(), plot.top() + row * height, plot.width(), height)

    def paint_grid(self, painter: QPainter, box: QRectF) -> None:
        painter.setPen(QColor(theme().grid))
        for row in range(len(self.names)):
            middle = self.row_rect(row).center().y()
            painter.drawLine(QLineF(box.left(), middle, box.right(), middle))

    def paint_readout(self, painter: QPainter, box: QRectF) -> None:
        painter.setFont(small_font())
        for row in range(len(self.names) if self.outcome else 0):
            assert self.outcome is not None
            rect = self.row_rect(row)
            rect.setLeft(box.left())
            rect.setRight(box.right() - self.inset())
            write(painter, rect, self.note(self.outcome, row), theme().text, may_wrap=True)

    def _paint_labels(self, painter: QPainter, box: QRectF) -> None:
        painter.setFont(small_font())
        for row, (name, ink) in enumerate(zip(self.names, self._inks, strict=True)):
            rect = self.row_rect(row)
            rect.setLeft(box.left() + self.inset())
            rect.setRight(box.right())
            write(painter, rect, name, ink, RIGHT, may_wrap=True)
