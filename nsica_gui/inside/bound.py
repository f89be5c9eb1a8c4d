"""What an update added to each term of the bound, and the bound over a frame's updates."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent

from nsica.aliases import Array
from nsica_gui.drawing import LEFT, RIGHT, Brush, Diagram, line_height, text_width
from nsica_gui.plotting import number, round_step
from nsica_gui.theme import blend, faded, theme
from nsica_gui.widgets import tooltip

ROUNDING = 1e-10
"""A change below this many nats is the arithmetic's, not the update's."""


def signed(change: float) -> str:
    return "0" if abs(change) < ROUNDING else "+" * (change > 0) + number(change)


class Terms(Diagram):
    """A table, with a bar behind each change."""

    def __init__(self) -> None:
        super().__init__("Terms of the bound")
        self.rows: dict[str, tuple[float, float | None]] = {}
        """Each term's value and its change, which is None at a frame's first update."""

    def minimumSizeHint(self) -> QSize:
        names = max(map(text_width, ("nats per step", *self.rows)))
        height = 0.92 * line_height() * (len(self.rows) + 1.4)
        return QSize(round(names + text_width("  −0.000000")), round(height))

    def sizeHint(self) -> QSize:
        return self.minimumSizeHint() * 1.17

    def show_terms(self, now: Mapping[str, float], before: Mapping[str, float] | None) -> None:
        names = list(self.rows)
        self.rows = {n: (v, v - before.get(n, 0) if before else None) for n, v in now.items()}
        total = sum(now.values())
        self.rows["total"] = total, total - sum(before.values()) if before else None
        told = "\n".join(f"{name}: {number(value)}" for name, (value, _) in self.rows.items())
        self.setToolTip(tooltip(f"After this update, in nats per time step:\n{told}"))
        if names != list(self.rows):
            self.updateGeometry()
        self.update()

    def draw(self, brush: Brush, box: QRectF) -> None:
        colours = theme()
        step = min(1.5 * line_height(), box.height() / (len(self.rows) + 1.4))
        cell = text_width("  −0.000000")
        changes = [change for _, change in self.rows.values() if change is not None]
        has_values = box.width() >= self.minimumSizeHint().width() + cell or not changes
        indent = cell * bool(changes)
        row = QRectF(0, 0, box.width() - 1, step)
        brush.write(row, "nats per step", colours.muted)
        brush.write(row, "added" * bool(changes), colours.muted, RIGHT)
        brush.write(row.adjusted(0, 0, -indent, 0), "now" * has_values, colours.muted, RIGHT)
        largest = max([ROUNDING, *map(abs, changes)])
        for index, (name, (value, change)) in enumerate(self.rows.items()):
            is_total = index == len(self.rows) - 1
            row.translate(0, step * (1.2 if is_total or not index else 1))
            if is_total or not index:
                rule = row.translated(0, -0.1 * step)
                brush.stroke(rule.topLeft(), rule.topRight(), colours.pen(colours.line, 1))
            is_moved = change is not None and abs(change) >= ROUNDING
            ink = colours.text if is_moved or change is None else colours.muted
            if change is not None:
                hue = colours.accent if change > 0 else colours.error
                bar = row.adjusted(row.width() * (1 - is_moved * abs(change) / largest), 1, 0, -1)
                brush.fillRect(bar, faded(hue, 0.17))
                brush.write(row, signed(change), hue if is_moved else ink, RIGHT, bold=is_total)
            brush.write(row, name, ink, LEFT, bold=is_total)
            if has_values:
                brush.write(row.adjusted(0, 0, -indent, 0), number(value), ink, RIGHT)


class Climb(Diagram):
    """The bound after each update, strong up to the chosen one. Click or drag to choose."""

    chosen = Signal(int)

    def __init__(self) -> None:
        super().__init__("The bound over the updates")
        self.values: Array = np.zeros(1)
        self.index = 0
        self.setCursor(Qt.CursorShape.PointingHandCursor)

    def minimumSizeHint(self) -> QSize:
        return QSize(8, 6) * line_height()

    def show_values(self, values: Sequence[float], index: int) -> None:
        self.values, self.index = np.array(values), index
        self.update()

    def x_of(self, index: Array | int) -> Array:
        plot = self._plot()
        return plot.left() + plot.width() * (np.asarray(index) + 0.5) / len(self.values)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        gaps = abs(self.x_of(np.arange(len(self.values))) - event.position().x())
        self.chosen.emit(int(gaps.argmin()))

    def draw(self, brush: Brush, box: QRectF) -> None:
        colours, line, plot, count = theme(), line_height(), self._plot(), len(self.values)
        brush.write(QRectF(0, 0, box.width(), 1.2 * line), "total by update", colours.muted)
        low, high, ticks = self._ticks()

        def y_of(value: Array | float) -> Array:
            return plot.bottom() - plot.height() * (np.asarray(value) - low) / (high - low)

        for value, text in ticks.items():
            level = float(y_of(value))
            brush.stroke(
                QPointF(plot.left(), level),
                QPointF(plot.right(), level),
                colours.pen(colours.grid, 1),
            )
            brush.write(QRectF(0, level, plot.left() - 4, 0.1), text, colours.muted, RIGHT)
        brush.stroke(plot.bottomLeft(), plot.bottomRight(), colours.pen(colours.line, 1))
        foot = QRectF(plot.left(), plot.bottom(), plot.width(), 1.3 * line)
        brush.write(foot, "1", colours.muted)
        brush.write(foot, str(count), colours.muted, RIGHT)

        ahead = blend(colours.muted, colours.paper, 0.5)
        x, y, past = self.x_of(np.arange(count)), y_of(self.values), slice(self.index + 1)
        brush.strokePath(pg.arrayToQPath(x, y), colours.pen(ahead, 1.6))
        brush.strokePath(pg.arrayToQPath(x[past], y[past]), colours.pen(colours.accent, 2))
        if count <= plot.width() / 9:
            for index, point in enumerate(map(QPointF, x, y)):
                ink = colours.accent if index <= self.index else ahead
                brush.disc(point, 2.6 * colours.scale, ink, None)
        here = QPointF(x[self.index], y[self.index])
        brush.stroke(
            here, QPointF(here.x(), plot.bottom()), colours.pen(colours.accent, 1, opacity=0.4)
        )
        brush.disc(here, 4.5 * colours.scale, colours.paper, colours.pen(colours.accent, 2))

    def _plot(self) -> QRectF:
        line, labels = line_height(), max(map(text_width, self._ticks()[2].values()), default=0)
        return QRectF(self.rect()).adjusted(labels + 7, 1.7 * line, -0.5 * line, -1.3 * line)

    def _ticks(self) -> tuple[float, float, dict[float, str]]:
        """The axis's ends, and its labels by value."""
        margin = max(0.06 * float(np.ptp(self.values)), 1e-5)
        low, high = self.values.min() - margin, self.values.max() + margin
        step = round_step((high - low) / np.clip(self.height() / line_height() / 1.6, 3, 6))
        decimals = max(0, -int(np.floor(np.log10(step))))
        values = np.arange(np.ceil(low / step), high / step) * step + 0.0
        return low, high, {v: f"{v:.{decimals}f}".replace("-", "−") for v in values.tolist()}
