"""The last posterior becoming this frame's prior, and that its posterior, on a magnified axis."""

from collections.abc import Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QPolygonF

from nsica.aliases import Array
from nsica.display.geometry import Directions
from nsica.display.paths import CREDIBLE_95
from nsica_gui.drawing import CENTRE, DASHED, Brush, Diagram, line_height, text_width
from nsica_gui.geometry.picture import Picture
from nsica_gui.plotting import round_step
from nsica_gui.theme import faded, theme

BELL = np.linspace(-3.2, 3.2, 33)
"""Where a bell is drawn, in standard deviations."""


def stages(picture: Picture) -> dict[str, Directions]:
    """The beliefs that have a width, in order of time."""
    now = picture.frame + 1
    named = {
        f"posterior {now - 1}": picture.earlier,
        f"prior {now}": picture.prior,
        f"posterior {now}": picture.posterior,
    }
    return {name: one for name, one in named.items() if one and one.deviation is not None}


class Handover(Diagram):
    """A row for each stage and a column for each output. Ribbons join the 95% intervals."""

    def __init__(self) -> None:
        super().__init__("From posterior to prior")
        self.picture: Picture | None = None
        self.outputs: Sequence[int] = ()

    def minimumSizeHint(self) -> QSize:
        return QSize(14, 7) * line_height()

    def show_picture(self, picture: Picture, outputs: Sequence[int]) -> None:
        self.picture, self.outputs = picture, outputs
        self.update()

    def draw(self, brush: Brush, box: QRectF) -> None:
        if (picture := self.picture) is None:
            return
        colours, line, rows = theme(), line_height(), stages(picture)
        brush.stroke(box.topLeft(), box.topRight(), colours.pen(colours.grid, 2))
        names = text_width(f"posterior {max(picture.frame + 1, 10)}") + 14
        plots = box.adjusted(names, 1.35 * line, -4, -1.35 * line)
        step, width = plots.height() / max(len(rows), 2), plots.width() / len(self.outputs)
        floors = plots.bottom() - step * np.arange(len(rows))[::-1]
        brush.write(QRectF(8, 2, names, 1.2 * line), "Magnified", colours.text, bold=True)
        brush.write(QRectF(8, plots.bottom(), names, 1.35 * line), "angle", colours.muted)
        for name, floor in zip(rows, floors, strict=True):
            brush.write(QRectF(8, floor - line, names, line), name, colours.muted)
        for place, m in enumerate(self.outputs):
            plot = QRectF(plots.left() + place * width + 4, plots.top(), width - 10, plots.height())
            _draw_output(brush, picture, m, plot, floors, 0.62 * step)


def _draw_output(
    brush: Brush, picture: Picture, m: int, plot: QRectF, floors: Array, tallest: float
) -> None:
    colours, line, rows = theme(), line_height(), stages(picture)
    ink = colours.source(picture.hues[m])
    means = np.array([one.degrees[m] for one in rows.values()])
    deviations = np.array([one.deviation[m] for one in rows.values() if one.deviation is not None])
    deviations = np.maximum(deviations, 1e-6)
    low, high = (means - 3.4 * deviations).min(), (means + 3.4 * deviations).max()
    true = None
    if picture.truth is not None and m in picture.source_of:
        true = float(picture.truth.degrees[picture.source_of[m]])
        if (
            low - (span := high - low) < true < high + span
        ):  # further off, it would squash the bells
            low, high = min(low, true - 0.05 * span), max(high, true + 0.05 * span)

    def x_of(degrees: Array | float) -> Array:
        return plot.left() + plot.width() * (np.asarray(degrees) - low) / (high - low)

    state = f"±{CREDIBLE_95 * deviations[-1]:.2g}°" if picture.is_active[m] else "silent"
    head = QRectF(plot.left() - 4, 2, plot.width() + 8, 1.2 * line)
    brush.write(head, f"y{m + 1} {state}", ink, CENTRE, bold=True)
    _draw_axis(brush, plot, low, high)

    if true is not None:
        pen, top = colours.pen(colours.text, 1.1, DASHED), plot.bottom() - 1.35 * tallest
        if low <= true <= high:
            x = float(x_of(true))
            brush.stroke(QPointF(x, top), QPointF(x, plot.bottom()), pen)
        else:
            edge, way = (plot.left(), 0.9) if true < low else (plot.right(), -0.9)
            y = plot.bottom() - tallest / 2
            brush.arrow(QPointF(edge + way * 1.4 * line, y), QPointF(edge, y), pen, hollow=True)

    known = len(rows) - (picture.midway is not None)
    lefts, rights = (x_of(means + side * CREDIBLE_95 * deviations)[:known] for side in (-1, 1))
    heights = np.add.outer(floors[:known], [-tallest, 0]).ravel()
    left, right = (list(map(QPointF, side.repeat(2), heights)) for side in (lefts, rights))
    brush.setPen(colours.pen(ink, 0.8, opacity=0.3))
    brush.setBrush(faded(ink, 0.12))
    brush.drawPolygon(QPolygonF(left + right[::-1]))
    for row, (name, floor) in enumerate(zip(rows, floors, strict=True)):
        brush.stroke(
            QPointF(plot.left(), floor), QPointF(plot.right(), floor), colours.pen(colours.line, 1)
        )
        bell = pg.arrayToQPath(
            x_of(means[row] + deviations[row] * BELL), floor - tallest * np.exp(-(BELL**2) / 2)
        )
        if row < known:
            brush.fillPath(bell, faded(ink, 0 if name.startswith("prior") else 0.55))
        brush.strokePath(bell, colours.pen(ink, 1.4, opacity=1 if row < known else 0.2))
    if picture.midway is not None:
        x = float(np.clip(x_of(picture.midway.degrees[m]), plot.left(), plot.right()))
        brush.arrow(
            QPointF(x, plot.bottom() - tallest), QPointF(x, plot.bottom()), colours.pen(ink, 2.2)
        )


def _draw_axis(brush: Brush, plot: QRectF, low: float, high: float) -> None:
    """The outermost ticks are labelled, so that the magnification can always be read."""
    colours, step = theme(), round_step((high - low) / 5)
    ticks = np.arange(np.ceil(low / step), high / step) * step
    places = plot.left() + plot.width() * (ticks - low) / (high - low)
    for x in places:
        brush.stroke(
            QPointF(x, plot.top()), QPointF(x, plot.bottom() + 3), colours.pen(colours.grid, 1)
        )
    for end in (0, -1):
        text = f"{round(ticks[end], 7) + 0:g}°".replace("-", "−")
        half = text_width(text) / 2
        x = float(np.clip(places[end], plot.left() + half - 2, plot.right() - half + 2))
        brush.tag(QPointF(x, plot.bottom() + 0.75 * line_height()), text, colours.muted)
