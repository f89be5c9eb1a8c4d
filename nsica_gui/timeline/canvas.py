"""A panel's plot area. Each drawing replaces the last, reusing its graphics items."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainterPath, QPen
from PySide6.QtWidgets import QGraphicsItem, QGraphicsPathItem

from nsica.aliases import Array
from nsica.display.thinning import stretches, thin, thin_band, thin_stretches
from nsica_gui.theme import theme

SMOOTH_POINTS = 250
"""Wide, antialiased lines cost too much beyond this many points, so they turn hairline."""


class Canvas(pg.ViewBox):
    """Seconds across. Whatever is drawn is first cut down to the span and the pixels on show."""

    def __init__(self, parent: QGraphicsItem) -> None:
        super().__init__(parent, enableMouse=False, enableMenu=False, defaultPadding=0)
        self.disableAutoRange()
        self.span = (0.0, 1.0)
        self._curves: list[pg.PlotCurveItem] = []
        self._areas: list[QGraphicsPathItem] = []
        self._used_curves = self._used_areas = 0

    @property
    def pixels(self) -> int:
        views = self.scene().views() if self.scene() else []
        return max(1, round(self.width() * (views[0].devicePixelRatioF() if views else 1)))

    def begin(self, span: tuple[float, float]) -> None:
        if span != self.span:
            self.span = span
            self.setXRange(*span)
        self._used_curves = self._used_areas = 0

    def end(self) -> None:
        for item in (*self._curves[self._used_curves :], *self._areas[self._used_areas :]):
            item.hide()

    def set_limits(self, low: float, high: float) -> None:
        if [low, high] != self.viewRange()[1]:
            self.setYRange(low, high)

    def line(self, x: Array, y: Array, pen: QPen) -> None:
        """A curve, or a bundle (points, curves). NaN leaves a gap."""
        x, y = thin(x, y, *self.span, self.pixels // 2)
        if len(x) <= SMOOTH_POINTS:
            self._curve(x, y, pen, is_smooth=True)
        else:
            self.hairline(x, y, pen.color())

    def hairline(self, x: Array, y: Array, colour: QColor | str) -> None:
        """A curve that is already thinned. A pen of one device pixel is Qt's fast path."""
        self._curve(x, y, pg.mkPen(colour, width=1), is_smooth=False)

    def dots(self, x: Array, y: Array, colour: str, size: float = 4.5) -> None:
        """Marks the points of a curve, while they are far enough apart to tell."""
        shown = (x >= self.span[0]) & (x <= self.span[1]) & np.isfinite(y)
        if 0 < shown.sum() <= self.width() / 12:
            pen = theme().pen(colour, size / theme().scale ** 0.5)
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            nudge = (self.span[1] - self.span[0]) * 1e-5
            ends = np.add.outer(x[shown], [0, nudge]).ravel()
            self._curve(ends, np.repeat(y[shown], 2), pen, is_smooth=True, connect="pairs")

    def band(self, x: Array, low: Array, high: Array, colour: QColor) -> None:
        """The area between two curves. NaN leaves a gap."""
        x, low, high = thin_band(x, low, high, *self.span, self.pixels // 4)
        path = QPainterPath()
        for first, last in stretches(np.isfinite(low + high), 1):
            there = slice(first, last)
            around = np.append(x[there], x[there][::-1]), np.append(low[there], high[there][::-1])
            path.addPath(pg.arrayToQPath(*around))
        self._area(path, colour)

    def shade(self, spans: Array, colour: QColor, low: float, high: float) -> None:
        """Blocks over the ordered stretches (count, 2), in seconds, from `low` to `high`."""
        path, pixel = QPainterPath(), (self.span[1] - self.span[0]) / self.pixels
        for start, end in thin_stretches(spans, *self.span, self.pixels // 2).tolist():
            path.addRect(QRectF(start, low, max(end - start, pixel), high - low))
        self._area(path, colour)

    def _curve(
        self, x: Array, y: Array, pen: QPen, is_smooth: bool, connect: str = "finite"
    ) -> None:
        if self._used_curves == len(self._curves):
            self._curves.append(pg.PlotCurveItem())
            self._curves[-1].setSegmentedLineMode("off")
            self.addItem(self._curves[-1], ignoreBounds=True)
        curve = self._curves[self._used_curves]
        self._used_curves += 1
        curve.setData(x, y, pen=pen, antialias=is_smooth, connect=connect)
        curve.show()

    def _area(self, path: QPainterPath, colour: QColor) -> None:
        if self._used_areas == len(self._areas):
            self._areas.append(QGraphicsPathItem())
            self._areas[-1].setPen(Qt.PenStyle.NoPen)
            self._areas[-1].setZValue(-1)
            self.addItem(self._areas[-1], ignoreBounds=True)
        area = self._areas[self._used_areas]
        self._used_areas += 1
        area.setPath(path)
        area.setBrush(colour)
        area.show()
