"""Diagrams that are painted directly, in the theme's colours and sizes."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFontMetricsF,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
)
from PySide6.QtWidgets import QWidget

from nsica_gui.plotting import small_font
from nsica_gui.theme import appearance, theme

Align = Qt.AlignmentFlag
LEFT = Align.AlignLeft | Align.AlignVCenter
RIGHT = Align.AlignRight | Align.AlignVCenter
CENTRE = Align.AlignCenter
DASHED = Qt.PenStyle.DashLine


def line_height() -> float:
    """Of the small type. Diagrams measure in it, so that they grow on a projector."""
    return QFontMetricsF(small_font()).height()


def text_width(text: str) -> float:
    return QFontMetricsF(small_font()).horizontalAdvance(text)


def polar(centre: QPointF, radius: float, degrees: float) -> QPointF:
    """Angles run anticlockwise from the right, as on paper."""
    angle = math.radians(degrees)
    return centre + QPointF(math.cos(angle), -math.sin(angle)) * radius


def bearing(centre: QPointF, point: QPointF) -> float:
    """The angle that `polar` needs to reach `point`."""
    return math.degrees(math.atan2(centre.y() - point.y(), point.x() - centre.x()))


def distance(first: QPointF, second: QPointF) -> float:
    return math.dist((first.x(), first.y()), (second.x(), second.y()))


class Brush(QPainter):
    """A painter that also writes plain text and draws arrows."""

    def write(
        self, box: QRectF, text: str, colour: str, align: Align = LEFT, *, bold: bool = False
    ) -> None:
        """One line, shortened if it does not fit."""
        font = small_font()
        font.setBold(bold)
        self.setFont(font)
        self.setPen(QColor(colour))
        fitted = QFontMetricsF(font).elidedText(text, Qt.TextElideMode.ElideRight, box.width() + 1)
        self.drawText(box, align | Qt.TextFlag.TextDontClip, fitted)

    def tag(self, middle: QPointF, text: str, colour: str, *, bold: bool = False) -> None:
        self.write(QRectF(middle.x() - 500, middle.y(), 1000, 0.1), text, colour, CENTRE, bold=bold)

    def explain(self, box: QRectF, text: str) -> None:
        """A remark in the place of a diagram."""
        self.setFont(small_font())
        self.setPen(QColor(theme().muted))
        self.drawText(box.adjusted(8, 0, -8, 0), CENTRE | Qt.TextFlag.TextWordWrap, text)

    def stroke(self, start: QPointF, end: QPointF, pen: QPen) -> None:
        self.setPen(pen)
        self.drawLine(start, end)

    def disc(
        self, middle: QPointF, radius: float, fill: QColor | str | None, pen: QPen | None
    ) -> None:
        self.setPen(pen or Qt.PenStyle.NoPen)
        self.setBrush(Qt.BrushStyle.NoBrush if fill is None else QColor(fill))
        self.drawEllipse(middle, radius, radius)

    def arrow(self, start: QPointF, tip: QPointF, pen: QPen, *, hollow: bool = False) -> None:
        head = min(5 * theme().scale + 2.2 * pen.widthF(), distance(start, tip))
        back = bearing(tip, start)
        self.stroke(start, polar(tip, 0.9 * head, back), pen)
        self.setPen(QPen(pen.color(), 1.2 * theme().scale))
        self.setBrush(QColor(theme().paper) if hollow else pen.color())
        self.drawPolygon(QPolygonF([tip, polar(tip, head, back - 21), polar(tip, head, back + 21)]))


class Diagram(QWidget):
    """Give `draw`, and call `update` when what it shows has changed."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        appearance().changed.connect(self._restyle)

    def draw(self, brush: Brush, box: QRectF) -> None:
        raise NotImplementedError

    def paintEvent(self, event: QPaintEvent) -> None:
        brush = Brush(self)
        try:
            brush.fillRect(self.rect(), QColor(theme().paper))
            brush.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.draw(brush, QRectF(self.rect()))
        finally:
            brush.end()

    def _restyle(self) -> None:
        self.updateGeometry()
        self.update()
