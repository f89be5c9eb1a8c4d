"""Graphics items for what is laid out in pixels: labels, read-outs and marks."""

from collections.abc import Callable

from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from nsica_gui.drawing import LEFT
from nsica_gui.theme import theme


def gutters() -> tuple[int, int]:
    """The pixels left and right of every plot, which are equal so that the times line up."""
    return round(72 * theme().scale), round(138 * theme().scale)


def in_points(pen: QPen) -> QPen:
    """A copy that keeps its width on a fine screen, for drawing in pixel coordinates."""
    scaled = QPen(pen)
    scaled.setCosmetic(False)
    return scaled


def write(
    painter: QPainter,
    box: QRectF,
    text: str,
    colour: str,
    align: Qt.AlignmentFlag = LEFT,
    *,
    may_wrap: bool = False,
) -> None:
    """Plain text, shortened if it does not fit."""
    painter.setPen(QColor(colour))
    metrics, room = painter.fontMetrics(), box.toRect()
    flags = int(align) | int(Qt.TextFlag.TextWordWrap)
    if may_wrap and room.contains(metrics.boundingRect(room, flags, text)):
        painter.drawText(box, flags, text)
    else:
        short = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room.width())
        painter.drawText(box, align, short)


class Sketch(QGraphicsItem):
    """A rectangle that `draw(painter, rectangle)` paints, in its parent's coordinates."""

    def __init__(self, parent: QGraphicsItem, draw: Callable[[QPainter, QRectF], None]) -> None:
        self.rect = QRectF()
        self._draw = draw
        super().__init__(parent)

    def place(self, rect: QRectF) -> None:
        if rect != self.rect:
            self.prepareGeometryChange()
            self.rect = rect

    def boundingRect(self) -> QRectF:
        return self.rect

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        painter.setClipRect(self.rect, Qt.ClipOperation.IntersectClip)
        self._draw(painter, self.rect)
