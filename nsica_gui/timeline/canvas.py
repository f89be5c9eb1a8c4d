"""A panel's plot area. Each drawing replaces the last."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QTransform
from PySide6.QtWidgets import QGraphicsItem

from nsica.aliases import Array
from nsica.display.thinning import stretches, thin, thin_band, thin_stretches
from nsica_gui.theme import theme
from nsica_gui.timeline.sketch import Sketch, in_points

SMOOTH_POINTS = 120
SMOOTH_HEIGHTS = 12
"""Wide, antialiased lines are slow. One with more points than the first figure, that also goes
up and down its own range more often than the second, is drawn as a hairline."""


class Canvas(pg.ViewBox):
    """Seconds across. Whatever is drawn is first cut down to the span and the pixels on show.

    One item paints it all: a `PlotCurveItem` for each line costs as much again as the line.
    """

    def __init__(self, parent: QGraphicsItem) -> None:
        super().__init__(parent, enableMouse=False, enableMenu=False, defaultPadding=0)
        self.disableAutoRange()
        self.span = (0.0, 1.0)
        self.pixels = 1
        self.strokes: list[tuple[QPainterPath, QPen]] = []
        self.fills: list[tuple[QPainterPath, QColor]] = []
        self._ink = Sketch(self, self._paint)

    def begin(self, span: tuple[float, float]) -> None:
        views = self.scene().views()
        self.pixels = max(1, round(self.width() * views[0].devicePixelRatioF()))
        self.span, self.strokes, self.fills = span, [], []
        self._ink.place(QRectF(0, 0, self.width(), self.height()))
        self._ink.update()

    def set_limits(self, low: float, high: float) -> None:
        if [low, high] != self.viewRange()[1]:
            self.setYRange(low, high)

    def line(self, x: Array, y: Array, pen: QPen) -> None:
        """A curve, or a bundle (points, curves). NaN leaves a gap."""
        x, y = thin(x, y, *self.span, self.pixels // 4)
        if len(y) > SMOOTH_POINTS:
            extent = np.fmax.reduce(y) - np.fmin.reduce(y)
            if np.nansum(abs(np.diff(y))) > SMOOTH_HEIGHTS * extent:
                pen = QPen(pen.color(), 0)
        self.strokes.append((pg.arrayToQPath(x, y, "finite"), pen))

    def hairline(self, x: Array, y: Array, colour: str) -> None:
        """A finite curve that is already thinned. One device pixel is Qt's fast path."""
        self.strokes.append((pg.arrayToQPath(x, y, finiteCheck=False), QPen(QColor(colour), 0)))

    def dots(self, x: Array, y: Array, colour: str, size: float = 4.5) -> None:
        """Marks the points of a curve, while they are far enough apart to tell."""
        shown = (x >= self.span[0]) & (x <= self.span[1]) & np.isfinite(y)
        if 0 < shown.sum() <= self.width() / 12:
            pen = theme().pen(colour, size / theme().scale ** 0.5)
            pen.setCapStyle(Qt.PenCapStyle.RoundCap)
            ends = np.add.outer(x[shown], [0, (self.span[1] - self.span[0]) * 1e-5]).ravel()
            self.strokes.append((pg.arrayToQPath(ends, np.repeat(y[shown], 2), "pairs"), pen))

    def band(self, x: Array, low: Array, high: Array, colour: QColor) -> None:
        """The area between two curves. NaN leaves a gap."""
        x, low, high = thin_band(x, low, high, *self.span, self.pixels // 4)
        path = QPainterPath()
        for first, last in stretches(np.isfinite(low + high), 1):
            there = slice(first, last)
            around = np.append(x[there], x[there][::-1]), np.append(low[there], high[there][::-1])
            path.addPath(pg.arrayToQPath(*around, finiteCheck=False))
        self.fills.append((path, colour))

    def shade(self, spans: Array, colour: QColor, low: float, high: float) -> None:
        """Blocks over the ordered stretches (count, 2), in seconds, from `low` to `high`."""
        if not len(spans) or spans[-1, 1] <= self.span[0] or spans[0, 0] >= self.span[1]:
            return
        path, pixel = QPainterPath(), (self.span[1] - self.span[0]) / self.pixels
        for start, end in thin_stretches(spans, *self.span, self.pixels // 2).tolist():
            path.addRect(QRectF(start, low, max(end - start, pixel), high - low))
        self.fills.append((path, colour))

    def _paint(self, painter: QPainter, box: QRectF) -> None:
        (start, end), (low, high) = self.span, self.viewRange()[1]
        across, up = box.width() / (end - start), box.height() / (high - low)
        to_pixels = QTransform(across, 0, 0, -up, -start * across, high * up)
        for path, colour in self.fills:
            painter.fillPath(to_pixels.map(path), colour)
        for path, pen in self.strokes:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, pen.widthF() > 0)
            painter.strokePath(to_pixels.map(path), in_points(pen))
