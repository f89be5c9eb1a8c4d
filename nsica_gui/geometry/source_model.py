"""Each source's model against the frame's data."""

import html
import re

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QLabel, QVBoxLayout

from nsica.aliases import Array
from nsica.engine import FrameDetail
from nsica.inspection import Curve, SourceView
from nsica_gui.drawing import Brush, Diagram, line_height, text_width
from nsica_gui.frame_view import FrameView
from nsica_gui.geometry.choices import OutputPager
from nsica_gui.model import Workbench
from nsica_gui.outcome import Outcome
from nsica_gui.plotting import Axis, small_font, style_plot
from nsica_gui.theme import blend, faded, theme
from nsica_gui.widgets import label

MOST_PLOTS = 4
MARKS = {"data": "─", "histogram": "▇", "model": "━", "component": "┄"}


class SourceModelView(FrameView):
    def __init__(self, model: Workbench) -> None:
        super().__init__(model)
        self.outputs = OutputPager()
        self.caption = label(role="muted", wrap=True)
        self.legend = QLabel(textFormat=Qt.TextFormat.RichText, wordWrap=True)
        self.plots: list[SourcePlot] = []
        self._canvas = pg.GraphicsLayoutWidget()
        self._canvas.setAccessibleName("Source models")
        self._canvas.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._canvas.ci.setContentsMargins(0, 8, 12, 0)
        self._canvas.ci.setSpacing(0)
        self._x_title, self._y_title = AxisTitle(is_upright=False), AxisTitle(is_upright=True)
        self._dressed: object = None

        words = QVBoxLayout()
        words.setContentsMargins(8, 4, 8, 0)
        words.setSpacing(2)
        row = QHBoxLayout()
        row.addWidget(self.legend, 1)
        row.addWidget(self.outputs)
        words.addWidget(self.caption)
        words.addLayout(row)
        column = QVBoxLayout(self.page)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addLayout(words)
        framed = QHBoxLayout()
        framed.addWidget(self._y_title)
        framed.addWidget(self._canvas, 1)
        column.addLayout(framed, 1)
        column.addWidget(self._x_title)
        self.outputs.activated.connect(self.refresh)

    def sizeHint(self) -> QSize:
        return QSize(350, round(20 * line_height()))

    def minimumSizeHint(self) -> QSize:
        return QSize(round(14 * line_height()), round(max(235, 13 * line_height())))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh()

    def present(self, outcome: Outcome, detail: FrameDetail) -> str | None:
        if not detail.source_views:
            return f"{outcome.title} has no model of its sources to draw for this frame."
        is_shared = len({view.caption for view in detail.source_views}) == 1
        down = int((self.height() / line_height() - 6) / (5.5 if is_shared else 8))
        across = int(self.width() / line_height() / 9) if is_shared else 1
        page = self.outputs.page_of(len(detail.source_views), min(max(down, across), MOST_PLOTS))
        views = {m: detail.source_views[m] for m in page}
        first = next(iter(views.values()))
        self._dress(len(views), first.x_label, first.y_label, is_low=down < len(views))
        for plot, (m, view) in zip(self.plots, views.items(), strict=True):
            is_silent = detail.record.active is not None and not detail.record.active[m]
            plot.show_view(
                view, f"y{m + 1}" + " silent" * is_silent, theme().source(outcome.hues[m])
            )
        self.caption.setText(_caption(views))
        self.legend.setText(_legend([curve for view in views.values() for curve in view.curves]))
        return None

    def _dress(self, count: int, x_title: str, y_title: str, is_low: bool) -> None:
        if self._dressed == (wanted := (count, x_title, y_title, theme(), is_low)):
            return
        self._dressed = wanted
        self._canvas.clear()
        self.plots = [SourcePlot() for _ in range(count)]
        columns = count if is_low else 1
        for index, source in enumerate(self.plots):
            self._canvas.addItem(source.plot, index // columns, index % columns)
            style_plot(source.plot)
        self._x_title.show_text(x_title)
        self._y_title.show_text(y_title)
        for words in (self.caption, self.legend):
            words.setFont(small_font())


class AxisTitle(Diagram):
    """Shared by all the plots. Its type shrinks where a small dock would cut it off."""

    def __init__(self, is_upright: bool) -> None:
        super().__init__("Axis")
        self._text, self._is_upright = "", is_upright

    def minimumSizeHint(self) -> QSize:
        return QSize(1, 1) * (1.25 * line_height())

    def show_text(self, text: str) -> None:
        self._text = text
        self.setAccessibleName(text)
        self.update()

    def draw(self, brush: Brush, box: QRectF) -> None:
        room = box.height() if self._is_upright else box.width()
        zoom = min(1, room / (text_width(self._text) + 6))
        brush.translate(box.center())
        brush.rotate(-90 * self._is_upright)
        brush.scale(zoom, zoom)
        brush.tag(QPointF(), self._text, theme().muted)


class CloseAxis(Axis):
    """Ticks closer than usual, or a small plot would have only one."""

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        return super().tickSpacing(low, high, size * (3.2 if high < 100 else 1.9))


class SourcePlot:
    """One source's curves. Each drawing reuses the items of the last."""

    def __init__(self) -> None:
        self.plot = pg.PlotItem(axisItems={"left": Axis("left"), "bottom": CloseAxis("bottom")})
        self.plot.setMouseEnabled(False, False)
        self.plot.disableAutoRange()
        self.plot.getAxis("left").setWidth(text_width("−0.00") + 6)
        self.plot.getAxis("bottom").setHeight(line_height() + 4)
        self.curves: list[pg.PlotCurveItem] = []
        self._name = pg.TextItem(anchor=(1, 0), fill=faded(theme().paper, 0.75))
        font = small_font()
        font.setBold(True)
        self._name.setFont(font)
        self._name.setZValue(2)
        self.plot.addItem(self._name)

    def show_view(self, view: SourceView, name: str, ink: str) -> None:
        colours = theme()
        while len(self.curves) < len(view.curves):
            self.curves.append(pg.PlotCurveItem())
            self.plot.addItem(self.curves[-1])
        for index, item in enumerate(self.curves):
            item.setVisible(index < len(view.curves))
        for item, curve in zip(self.curves, view.curves, strict=False):
            x, y, floor = curve.x, curve.y, None
            pen = {
                "model": colours.pen(ink, 2),
                "component": colours.pen(ink, 1, Qt.PenStyle.DashLine, 0.8),
            }.get(curve.style) or pg.mkPen(_data_ink(), width=1)
            if curve.style == "histogram" and len(x) > 1:
                edges = np.append(x, 2 * x[-1] - x[-2]) - (x[1] - x[0]) / 2
                x, y, floor = edges.repeat(2)[1:-1], y.repeat(2), 0
            item.setData(
                x,
                y,
                pen=pen,
                fillLevel=floor,
                brush=faded(colours.muted, 0.3),
                antialias=True,
                connect="finite",
            )
            item.setZValue(curve.style == "model")
        across = _extent([curve.x for curve in view.curves])
        up = _extent([curve.y for curve in view.curves])
        up = up[0], up[1] + 0.06 * (up[1] - up[0])
        self.plot.setRange(xRange=across, yRange=up, padding=0)
        self._name.setText(name, ink)
        self._name.setPos(across[1], up[1])


def _caption(views: dict[int, SourceView]) -> str:
    """The sentences that all views share come once, and then what is each one's own."""
    sentences = {m: re.split(r"(?<=\.) ", view.caption) for m, view in views.items()}
    first = next(iter(sentences.values()))
    shared = [one for one in first if all(one in own for own in sentences.values())]
    lines = [" ".join(shared)] if shared else []
    for m, own in sentences.items():
        if rest := [one for one in own if one not in shared]:
            lines.append(f"y{m + 1}: {' '.join(rest)}")
    return "\n".join(lines)


def _data_ink() -> str:
    return blend(theme().muted, theme().paper, 0.75)


def _extent(arrays: list[Array]) -> tuple[float, float]:
    values = np.concatenate([np.zeros(0), *arrays])
    values = values[np.isfinite(values)]
    low, high = (float(values.min()), float(values.max())) if values.size else (0.0, 1.0)
    return low, high if high > low else low + 1


def _legend(curves: list[Curve]) -> str:
    """One entry for each style, since a mixture has many components."""
    entries = []
    for style in dict.fromkeys(curve.style for curve in curves):
        names = list(dict.fromkeys(curve.label for curve in curves if curve.style == style))
        text = ", ".join(names) if len(names) < 3 else f"{names[0]} to {names[-1]}"
        words = html.escape(text).replace(" ", "&nbsp;")
        ink = _data_ink() if style in ("data", "histogram") else theme().text
        entries.append(f'<font color="{ink}">{MARKS[style]}</font>&nbsp;{words}')
    return f'<font color="{theme().muted}">{" &nbsp; ".join(entries)}</font>'
