"""The time axis under the panels."""

from typing import TYPE_CHECKING

import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from nsica.display.narration import clock
from nsica_gui.plotting import Axis, small_font, style_axis
from nsica_gui.theme import theme
from nsica_gui.timeline.sketch import RIGHT, Sketch, gutters, write

if TYPE_CHECKING:
    from nsica_gui.timeline.timeline import Timeline

LONG_SECONDS = 120
"""Past this, times read as minutes and seconds."""
_CLOCK_STEPS = (15, 30, 60, 120, 300, 600, 900, 1800, 3600)


class TimeAxis(Axis):
    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        step = super().tickSpacing(low, high, size)[0][0]
        if high > LONG_SECONDS and step > 10:
            step = next((round_ for round_ in _CLOCK_STEPS if round_ >= step), step // 2e3 * 3600)
        return [(step, 0)]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.range[1] <= LONG_SECONDS:
            return super().tickStrings(values, scale, spacing)
        decimals = len(f"{spacing:.6f}".rstrip("0").partition(".")[2])
        return [clock(value, decimals) for value in values]


class Ruler(pg.GraphicsWidget):
    """It floats at the foot of what is visible, so that it stays when the panels scroll."""

    def __init__(self, timeline: "Timeline") -> None:
        super().__init__()
        self._timeline = timeline
        self._back = Sketch(self, self._paint)
        self._axis = TimeAxis("bottom", parent=self)
        self.setZValue(10)

    @staticmethod
    def needed_height() -> int:
        return round(25 * theme().scale)

    def arrange(self, width: float, bottom: float) -> None:
        height, (left, right) = self.needed_height(), gutters()
        self.setGeometry(0, bottom - height, width, height)
        self._back.place(QRectF(0, 0, width, height))
        style_axis(self._axis)
        self._axis.setStyle(tickLength=4, hideOverlappingLabels=False)
        self._axis.setHeight(height)
        self._axis.setGeometry(QRectF(left, 0, width - left - right, height))

    def refresh(self) -> None:
        if list(self._timeline.span) != self._axis.range:
            self._axis.setRange(*self._timeline.span)
            self._back.update()

    def _paint(self, painter: QPainter, box: QRectF) -> None:
        colours = theme()
        painter.fillRect(box, QColor(colours.paper))
        painter.fillRect(QRectF(0, 0, box.width(), 1), QColor(colours.line))
        painter.setFont(small_font())
        unit = "min:s" if self._timeline.span[1] > LONG_SECONDS else "s"
        write(painter, box.adjusted(0, 2, -10, 0), f"time ({unit})", colours.muted, RIGHT)
