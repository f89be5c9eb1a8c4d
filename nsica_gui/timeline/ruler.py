"""The time axis under the panels."""

import math
from typing import TYPE_CHECKING

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QWidget

from nsica.display.narration import LONG_SECONDS, clock
from nsica_gui.drawing import RIGHT
from nsica_gui.plotting import round_step, small_font
from nsica_gui.theme import theme
from nsica_gui.timeline.sketch import Sketch, gutters, write

if TYPE_CHECKING:
    from nsica_gui.timeline.timeline import Timeline

TICK_PIXELS = 80
_CLOCK_STEPS = (15, 30, 60, 120, 300, 600, 900, 1800, 3600)


def ticks(start: float, end: float, most: float) -> list[tuple[float, str]]:
    """Round times and their labels: seconds, or minutes and seconds on a long axis."""
    least, is_long = (end - start) / max(most, 1), end > LONG_SECONDS
    step = round_step(least)
    if is_long and step > 10:
        hours = 3600 * round_step(least / 3600)
        step = next((round_ for round_ in _CLOCK_STEPS if round_ >= least), hours)
    decimals = max(0, -math.floor(math.log10(step)))
    times = [n * step for n in range(math.ceil(start / step), math.floor(end / step + 1e-9) + 1)]
    return [(at, clock(at, decimals) if is_long else f"{at:.{decimals}f}") for at in times]


class Ruler(pg.GraphicsWidget):
    """It floats at the foot of what is visible, so that it stays when the panels scroll."""

    def __init__(self, timeline: "Timeline") -> None:
        super().__init__()
        self._timeline = timeline
        self._span = timeline.span
        self._sketch = Sketch(self, self._paint)
        self.setZValue(10)

    @staticmethod
    def needed_height() -> int:
        return round(24 * theme().scale)

    def arrange(self, width: float, bottom: float) -> None:
        height = self.needed_height()
        self.setGeometry(0, bottom - height, width, height)
        self._sketch.place(QRectF(0, 0, width, height))

    def covers(self, widget: QWidget) -> bool:
        """A widget cannot pass under the ruler, so it hides there."""
        return self.geometry().intersects(widget.geometry())

    def refresh(self) -> None:
        if self._span != self._timeline.span:
            self._span = self._timeline.span
            self._sketch.update()

    def _paint(self, painter: QPainter, box: QRectF) -> None:
        colours, (start, end), (left, right) = theme(), self._span, gutters()
        width, line = box.width() - left - right, QColor(colours.line)
        text = box.adjusted(0, 3, 0, 0)
        painter.fillRect(box, QColor(colours.paper))
        painter.fillRect(QRectF(0, 0, box.width(), 1), line)
        painter.setFont(small_font())
        unit = "min:s" if end > LONG_SECONDS else "s"
        write(painter, text.adjusted(0, 0, -10, 0), f"time ({unit})", colours.muted, RIGHT)
        for at, label in ticks(start, end, width / TICK_PIXELS / colours.scale):
            x = round(left + width * (at - start) / (end - start))
            painter.fillRect(QRectF(x, 0, 1, 5), line)
            text.moveLeft(x - text.width() / 2)
            painter.drawText(text, Qt.AlignmentFlag.AlignCenter, label)
