"""Each divergence over the two angles of a demixing matrix, with the learning path on it."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QColor, QMouseEvent, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QGraphicsSimpleTextItem, QWidget

from nsica.aliases import Array
from nsica.compare.two_angles import DIVERGENCES, START, Landscape, TwoAngles, two_angles
from nsica_gui.plotting import new_plot, small_font, style_plot
from nsica_gui.theme import appearance, theme
from nsica_gui.widgets import column, label, push_button, row
from nsica_gui.window import Window
from nsica_gui.worker import Task

HINT = (
    "A uniform and a Laplace source, unmixed by rows at angles θ1 (across) and θ2 (up). Dark is "
    "independent; crosses mark the truth. Click to descend from another start."
)
FLOOR = 1e-4
"""Of a surface's peak: the least value that the logarithmic scales tell apart."""


class Surfaces(pg.GraphicsLayoutWidget):
    """Five maps and their learning curves, in as many columns as keep them largest."""

    def __init__(self, view: "TwoAnglesView") -> None:
        super().__init__()
        self.setAccessibleName("Divergence surfaces")
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setMinimumHeight(150)
        self._view, self._columns = view, 0
        self.maps = [new_plot() for _ in DIVERGENCES]
        self.curves = new_plot()
        self.curves.getAxis("left").is_log = True
        # A plot's own title would keep it from shrinking.
        self._titles = [
            *map(QGraphicsSimpleTextItem, DIVERGENCES, self.maps),
            QGraphicsSimpleTextItem("Value by step", self.curves),
        ]
        self.ci.setContentsMargins(0, 0, 10, 0)
        self.ci.setSpacing(2)
        for plot in (*self.maps, self.curves):
            plot.setMouseEnabled(False, False)
        for plot in self.maps:
            plot.setRange(xRange=(0, 180), yRange=(0, 180), padding=0)
            for side in ("left", "bottom"):
                plot.getAxis(side).setTicks([[(at, f"{at}°") for at in (45, 135)]])
        self._arrange()

    def sizeHint(self) -> QSize:
        return QSize(round(420 * theme().scale), 300)

    def draw(self, result: TwoAngles | None) -> None:
        colours = theme()
        inks = [*map(colours.source, range(len(self.maps))), colours.muted]
        for plot, title, ink in zip([*self.maps, self.curves], self._titles, inks, strict=True):
            plot.clear()
            style_plot(plot)
            title.setFont(small_font())
            title.setBrush(QColor(ink))
            title.setX(18 * colours.scale)
            plot.layout.setContentsMargins(0, title.boundingRect().height() + 2, 0, 0)
        if result is None:
            return
        for hue, (plot, landscape) in enumerate(zip(self.maps, result.landscapes, strict=True)):
            _draw_map(plot, landscape, result)
            fall = _logarithm(landscape.values, landscape.surface.max())
            self.curves.plot(fall, pen=colours.pen(colours.source(hue)), antialias=True)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if "curves" in vars(self):  # pyqtgraph calls this while it is being built
            self._arrange()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        spot: QPointF = self.mapToScene(event.position().toPoint())
        for plot in self.maps:
            if plot.vb.sceneBoundingRect().contains(spot):
                at = plot.vb.mapSceneToView(spot)
                self._view.descend_from((np.radians(at.x()), np.radians(at.y())))

    def _arrange(self) -> None:
        plots = [*self.maps, self.curves]
        columns = max(
            (2, 3, 6), key=lambda n: min(self.width() / n, self.height() * n / len(plots))
        )
        if columns != self._columns:
            self._columns = columns
            self.ci.clear()
            for at, plot in enumerate(plots):
                self.ci.addItem(plot, *divmod(at, columns))


class TwoAnglesView(QWidget):
    def __init__(self, window: Window) -> None:
        super().__init__()
        self._window = window
        self.result: TwoAngles | None = None
        self._seed, self._start = 0, START
        self._task: Task | None = None
        self.surfaces = Surfaces(self)
        self.sources = label(role="muted", wrap=True)
        self.redraw = push_button("New samples", self._draw_samples)
        foot = row(self.sources, self.redraw, stretched=self.sources)
        layout = column(self, label(HINT, "muted", wrap=True), self.surfaces, foot, spacing=6)
        layout.setStretchFactor(self.surfaces, 1)
        appearance().changed.connect(self._draw)
        self._draw()
        self.descend_from(START)

    def showEvent(self, event: QShowEvent) -> None:
        self._window.docks["two-angles"].widen(lambda: self.sizeHint().width())

    def descend_from(self, start: tuple[float, float]) -> None:
        if self._task is not None:
            self._task.cancel()
        self._start, seed = start, self._seed
        self.sources.setText("Descending…")
        self._task = Task(lambda progress: two_angles(seed, start), self)
        self._task.succeeded.connect(self._take)
        self._task.failed.connect(self._window.show_error)
        self._task.launch()

    def _draw_samples(self) -> None:
        self._seed += 1
        self.descend_from(self._start)

    def _take(self, result: TwoAngles) -> None:
        if self.sender() is self._task:
            self.result = result
            uniform, laplace = result.kurtosis
            self.sources.setText(f"Kurtosis {uniform:.2f} and {laplace:.2f}".replace("-", "−"))
            self._draw()

    def _draw(self) -> None:
        self.surfaces.draw(self.result)


def _logarithm(values: Array, peak: float) -> Array:
    return np.log10(np.maximum(values / peak, FLOOR))


def _draw_map(plot: pg.PlotItem, landscape: Landscape, result: TwoAngles) -> None:
    colours, half = theme(), np.degrees(result.angles[1]) / 2
    image = pg.ImageItem(
        _logarithm(landscape.surface, landscape.surface.max()), axisOrder="col-major"
    )
    image.setColorMap(pg.colormap.get("viridis"))
    image.setRect(-half, -half, 180 + 2 * half, 180 + 2 * half)
    plot.addItem(image)
    # Every surface repeats after 180°, so a path that leaves one side comes back at the other.
    laps, path = np.divmod(np.degrees(landscape.path), 180)
    is_joined = np.append((np.diff(laps, axis=0) == 0).all(axis=1), False)
    size = 7 * colours.scale
    plot.plot(*path.T, connect=is_joined, pen=colours.pen("white", 1.8), antialias=True)
    plot.addItem(pg.ScatterPlotItem(*path[:1].T, size=size, pen="white", brush=None))
    plot.addItem(pg.ScatterPlotItem(*path[-1:].T, size=size, pen=None, brush="white"))
    truth = np.degrees(result.solutions).T
    plot.addItem(pg.ScatterPlotItem(*truth, symbol="x", size=1.5 * size, pen=None, brush="#ff7b84"))
