"""A sweep's results: a curve with its spread, or a heat map."""

import math
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPoint, QPointF, QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent

from nsica.aliases import Array
from nsica.explore.measures import MEASURES, MeasureName
from nsica.explore.sweep import Sweep
from nsica_gui.explore.sweep_axis import knob_title
from nsica_gui.plotting import new_plot, number, small_font, style_plot
from nsica_gui.theme import faded, theme

Position = tuple[int, ...]
LEAST_ERROR = 1e-12
MOST_NUMBERED = 15
"""A heat map with more values than this along a side has no room for numbers."""


def spell_value(value: Any) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return f"{value:.3g}".replace("-", "−") if isinstance(value, float) else str(value)


class SweepPlot(pg.PlotWidget):
    """The values tried stand at 0, 1, 2..., so a logarithmic sweep has a logarithmic axis."""

    pointed = Signal(object)
    """The `Position` under the mouse or the keys, or None."""
    picked = Signal(object)

    def __init__(self) -> None:
        super().__init__(plotItem=new_plot())
        self.setAccessibleName("Sweep results")
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setMinimumHeight(150)
        self.plotItem.setMouseEnabled(False, False)
        self.sweep: Sweep | None = None
        self.heights: Array = np.empty(0)
        """What is drawn for each run: the measure, or for errors its logarithm."""
        self.marked: Position | None = None
        self._measure: MeasureName = "sir"
        self._mark = pg.ScatterPlotItem()

    def sizeHint(self) -> QSize:
        return QSize(200, 150)

    def draw(self, sweep: Sweep | None, measure: MeasureName) -> None:
        plot = self.plotItem
        self.marked = self.marked if sweep is self.sweep else None
        self.sweep, self._measure = sweep, measure
        plot.clear()
        for side in ("left", "bottom"):
            plot.showAxis(side, sweep is not None)
        if sweep is None:
            style_plot(plot)
            return
        is_log, self.heights = measure == "mixing_error", sweep.grid(measure)
        if is_log:
            self.heights = np.log10(np.maximum(self.heights, LEAST_ERROR))
        titles = [knob_title(a.name, k) for a, k in zip(sweep.axes, sweep.knobs, strict=True)]
        plot.getAxis("left").is_log = is_log
        style_plot(plot, titles[0], [*titles, MEASURES[measure]][1])
        plot.setXRange(-0.5, sweep.shape[0] - 0.5, padding=0)
        mean, spread = sweep.summary(measure)
        drawn = np.log10(np.maximum(mean, LEAST_ERROR)) if is_log else mean
        if len(sweep.axes) == 1:
            self._draw_curve(drawn, None if is_log else spread)
        else:
            self._draw_map(mean, -drawn if is_log else drawn)
        self._place_ticks()
        plot.addItem(self._mark)
        self.mark(self.marked)

    def mark(self, position: Position | None) -> None:
        self.marked = position
        spot = None if position is None else self._spot(position)
        spots = [] if spot is None or math.isnan(spot.y()) else [{"pos": spot}]
        colours = theme()
        is_curve = self.heights.ndim == 2
        pen = colours.pen(colours.text if is_curve else colours.error, 2)
        size = (15 if is_curve else 34) * colours.scale
        self._mark.setData(spots, size=size, pen=pen, brush=None)

    def pixel_of(self, position: Position) -> QPoint:
        return self.mapFromScene(self.plotItem.vb.mapViewToScene(self._spot(position)))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        position = self._position_at(event.position().toPoint())
        shapes = Qt.CursorShape
        self.setCursor(shapes.ArrowCursor if position is None else shapes.PointingHandCursor)
        self.pointed.emit(position)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = self._position_at(event.position().toPoint())
        if position is not None and event.button() == Qt.MouseButton.LeftButton:
            self.picked.emit(position)

    def leaveEvent(self, event: QEvent) -> None:
        self.pointed.emit(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Up and Down open the runs in turn."""
        move = {Qt.Key.Key_Down: 1, Qt.Key.Key_Up: -1}.get(Qt.Key(event.key()))
        done = sorted(self.sweep.trials.copy()) if self.sweep else []
        if move is None or not done:
            event.ignore()
            return
        at = done.index(self.marked) + move if self.marked in done else 0
        self.picked.emit(done[at % len(done)])

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        if vars(self).get("sweep") is not None:  # pyqtgraph calls this while it is being built
            self.draw(self.sweep, self._measure)

    def _spot(self, position: Position) -> QPointF:
        is_curve = self.heights.ndim == 2
        return QPointF(position[0], self.heights[position] if is_curve else position[1])

    def _position_at(self, pixel: QPoint) -> Position | None:
        """In a curve, the seed whose dot is nearest. In a map, the cell's first seed."""
        box, spot = self.plotItem.vb, self.mapToScene(pixel)
        if self.sweep is None or not box.sceneBoundingRect().contains(spot):
            return None
        at, shape = box.mapSceneToView(spot), self.sweep.shape
        first = min(max(round(at.x()), 0), shape[0] - 1)
        if len(shape) == 3:
            return first, min(max(round(at.y()), 0), shape[1] - 1), 0
        return first, int(np.nan_to_num(np.abs(self.heights[first] - at.y()), nan=np.inf).argmin())

    def _draw_curve(self, mean: Array, spread: Array | None) -> None:
        """Errors span decades, so their band runs from the least to the greatest."""
        plot, colours = self.plotItem, theme()
        known = np.flatnonzero(np.isfinite(mean))
        if not known.size:
            return
        runs, centre = self.heights[known], mean[known]
        least, most = np.nanmin(runs, axis=1), np.nanmax(runs, axis=1)
        band = (least, most) if spread is None else (centre - spread[known], centre + spread[known])
        edges = [pg.PlotCurveItem(known, edge) for edge in band]
        plot.addItem(pg.FillBetweenItem(*edges, brush=faded(colours.accent, 0.18)))
        plot.addItem(
            pg.PlotCurveItem(known, centre, pen=colours.pen(colours.accent, 2), antialias=True)
        )
        at, seed = np.nonzero(np.isfinite(self.heights))
        dots = {"size": 7 * colours.scale, "pen": None, "brush": faded(colours.accent, 0.7)}
        plot.addItem(pg.ScatterPlotItem(at, self.heights[at, seed], **dots))
        low, high = min(least.min(), band[0].min()), max(most.max(), band[1].max())
        if spread is None:
            low, high = math.floor(low), math.floor(high) + 1
        plot.setYRange(low, high, padding=0.08)

    def _draw_map(self, mean: Array, merit: Array) -> None:
        """The best cell is the brightest."""
        plot, known = self.plotItem, np.isfinite(merit)
        plot.setYRange(-0.5, mean.shape[1] - 0.5, padding=0)
        if not known.any():
            return
        shade = (merit - merit[known].min()) / (np.ptp(merit[known]) or 1)
        pixels = pg.colormap.get("viridis").map(np.nan_to_num(shade))
        pixels[~known] = 0
        image = pg.ImageItem(pixels, axisOrder="col-major")
        image.setPos(-0.5, -0.5)
        plot.addItem(image)
        texts = {at: number(mean[at]) for at in zip(*np.nonzero(known), strict=True)}
        metrics = self.fontMetrics()
        widest = max(map(metrics.horizontalAdvance, texts.values()))
        fits = np.array([plot.vb.width() / widest, plot.vb.height() / metrics.height()])
        if (mean.shape > np.minimum(fits, MOST_NUMBERED)).any():
            texts = {at: text for at, text in texts.items() if shade[at] in (0, 1)}
            texts = dict(list(texts.items())[:2])
        for at, text in texts.items():
            item = pg.TextItem(text, "black" if shade[at] > 0.55 else "white", anchor=(0.5, 0.5))
            item.setFont(small_font())
            item.setPos(*at)
            plot.addItem(item)

    def _place_ticks(self) -> None:
        assert self.sweep is not None
        plot, metrics = self.plotItem, self.fontMetrics()
        plot.getAxis("left").setTicks(None)
        for side, axis in zip(("bottom", "left"), self.sweep.axes, strict=False):
            texts = [spell_value(value) for value in axis.values]
            if side == "bottom":
                room = plot.vb.width() / (max(map(metrics.horizontalAdvance, texts)) + 4)
            else:
                room = plot.vb.height() / metrics.height()
            stride = math.ceil(len(texts) / max(1, room))
            plot.getAxis(side).setTicks([list(enumerate(texts))[::stride]])
