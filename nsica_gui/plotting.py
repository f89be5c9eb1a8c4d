"""The look that all plots share."""

import html
import math
from typing import Any

import pyqtgraph as pg
from PySide6.QtGui import QFont
from PySide6.QtWidgets import QApplication

from nsica_gui.theme import theme

ROOMY_DECADE = 80
"""Pixels."""
_SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")


def small_font() -> QFont:
    """The type of ticks, legends and captions."""
    font = QApplication.font()
    font.setPointSizeF(0.9 * font.pointSizeF())
    return font


def round_step(least: float) -> float:
    """The smallest of 1, 2 and 5 times a power of ten that is no less than `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(step * power for step in (1, 2, 5, 10) if step * power >= least)


def number(value: float) -> str:
    """Three significant digits, with a true minus sign."""
    if not math.isfinite(value):
        return "–"
    text = f"{value:.0f}" if 100 <= abs(value) < 1e5 else f"{value:#.3g}".replace("e-0", "e-")
    return "0" if value == 0 else text.replace("e+0", "e").replace("-", "−")


def _power_of_ten(exponent: float) -> str:
    whole = math.floor(exponent + 1e-9)
    if whole in (0, 1):
        return f"{10**exponent:.3g}"
    digit = round(10 ** (exponent - whole))
    return f"{digit}·" * (digit > 1) + "10" + str(whole).translate(_SUPERSCRIPTS)


class Axis(pg.AxisItem):
    """An axis with a few round ticks. With `is_log`, its values are powers of ten."""

    def __init__(self, orientation: str, **options: Any) -> None:
        self.is_log = False
        self.unit_step: float | None = None
        """Ticks fall on this, doubled as often as room demands; 45 suits angles."""
        super().__init__(orientation, **options)
        self.enableAutoSIPrefix(False)

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        room = (17 if self.orientation in ("left", "right") else 80) * theme().scale
        least = max(abs(high - low) * room / max(size, 1), 1e-300)
        if self.unit_step:
            doublings = max(0, math.ceil(math.log2(least / self.unit_step)))
            return [(self.unit_step * 2**doublings, 0)]
        return [(math.ceil(least) if self.is_log else round_step(least), 0)]

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        """A logarithmic axis with room to spare also marks 2 and 5 in each decade."""
        step = self.tickSpacing(low, high, size)[0][0]
        ticks = [n * step for n in range(math.floor(low / step), math.floor(high / step) + 1)]
        if self.is_log and size > ROOMY_DECADE * theme().scale * (high - low):
            ticks = [tick + math.log10(digit) for tick in ticks for digit in (1, 2, 5)]
        return [(step, [tick for tick in ticks if low <= tick <= high])]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.is_log:
            is_near_one = all(-2 <= value <= 2.9 for value in values)
            return [f"{10**value:.3g}" if is_near_one else _power_of_ten(value) for value in values]
        return [f"{round(value / spacing) * spacing:g}".replace("-", "−") for value in values]


def style_axis(axis: pg.AxisItem, title: str | None = None) -> None:
    colours = theme()
    axis.setPen(colours.line)
    axis.setTextPen(colours.muted)
    axis.setStyle(tickFont=small_font(), tickLength=3, tickAlpha=255)
    axis.label.setFont(small_font())
    if title is not None:
        axis.setLabel(html.escape(title))
        axis.resizeEvent()  # centres the new title


def style_plot(plot: pg.PlotItem, x_title: str | None = None, y_title: str | None = None) -> None:
    """Dress a plot in the theme. Call it again when the theme changes."""
    plot.setMenuEnabled(False)
    plot.hideButtons()
    style_axis(plot.getAxis("bottom"), x_title)
    style_axis(plot.getAxis("left"), y_title)
    if plot.scene() is not None:
        for view in plot.scene().views():
            view.setBackground(theme().paper)


def new_plot(x_title: str = "", y_title: str = "") -> pg.PlotItem:
    """A plot in the common style, for a `PlotWidget(plotItem=...)` or a layout."""
    plot = pg.PlotItem(axisItems={side: Axis(side) for side in ("left", "bottom")})
    style_plot(plot, x_title or None, y_title or None)
    return plot
