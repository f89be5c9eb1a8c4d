"""The base of panels that stack named rows of equal height."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QColor, QPainter

from nsica_gui.outcome import Outcome
from nsica_gui.plotting import small_font
from nsica_gui.theme import theme
from nsica_gui.timeline.panel import MARGIN, Panel
from nsica_gui.timeline.sketch import RIGHT, write

if TYPE_CHECKING:
    from nsica_gui.timeline.timeline import Timeline


class Rows(Panel):
    """Row r spans from -r - 1 to -r on the canvas. Subclasses call `set_rows` as they draw."""

    def __init__(self, timeline: "Timeline") -> None:
        self.names: tuple[str, ...] = ()
        super().__init__(timeline)

    def note(self, outcome: Outcome, row: int) -> str:
        """What stands to the right of a row."""
        raise NotImplementedError

    def colour(self, outcome: Outcome, row: int) -> str:
        return theme().muted

    def inset(self) -> int:
        """Pixels kept free at both ends of a row."""
        return 0

    def set_rows(self, names: tuple[str, ...]) -> None:
        self.names = names
        self.canvas.set_limits(-max(1, len(names)), 0)
        self._grid.update()

    def row_rect(self, row: int) -> QRectF:
        plot = self.plot_rect
        height = plot.height() / max(1, len(self.names))
        return QRectF(plot.left(), plot.top() + row * height, plot.width(), height)

    def paint_grid(self, painter: QPainter, box: QRectF) -> None:
        painter.setFont(small_font())
        for row, name in enumerate(self.names if self.outcome else ()):
            assert self.outcome is not None
            rect = self.row_rect(row)
            painter.setPen(QColor(theme().grid))
            painter.drawLine(
                QLineF(rect.left(), rect.center().y(), rect.right(), rect.center().y())
            )
            rect.setRight(rect.left() - 6)
            rect.setLeft(MARGIN + self.inset())
            write(painter, rect, name, self.colour(self.outcome, row), RIGHT)

    def paint_readout(self, painter: QPainter, box: QRectF) -> None:
        painter.setFont(small_font())
        for row in range(len(self.names) if self.outcome else 0):
            assert self.outcome is not None
            rect = self.row_rect(row)
            rect.setLeft(box.left())
            rect.setRight(box.right() - self.inset())
            write(painter, rect, self.note(self.outcome, row), theme().text, may_wrap=True)
