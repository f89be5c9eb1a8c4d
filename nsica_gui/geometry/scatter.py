"""A frame's samples in the plane of two sensors, under the columns and their fans."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QPainter, QPen

from nsica.display.geometry import Directions
from nsica.display.paths import CREDIBLE_95
from nsica_gui.drawing import (
    DASHED,
    RIGHT,
    Brush,
    Diagram,
    distance,
    line_height,
    polar,
    text_width,
)
from nsica_gui.geometry.picture import Picture
from nsica_gui.plotting import number
from nsica_gui.theme import faded, theme

SHARE_INSIDE = 0.995
"""The circle holds this share of the samples, so that one click does not shrink the rest."""
MOST_NAMED = 8

Key = tuple[str, Callable[[Brush, QPointF, float], None] | None]


class Scatter(Diagram):
    def __init__(self) -> None:
        super().__init__("Samples and columns")
        self.picture: Picture | None = None

    def minimumSizeHint(self) -> QSize:
        return QSize(14, 6) * line_height()

    def show_picture(self, picture: Picture) -> None:
        self.picture = picture
        self.update()

    def draw(self, brush: Brush, box: QRectF) -> None:
        if (picture := self.picture) is None:
            return
        plot = _draw_legend(brush, box.adjusted(8, 0, -6, -2), legend(picture))
        radius = max(min(plot.width(), plot.height()) / 2 - 1.25 * line_height(), 1)
        centre, colours = plot.center(), theme()
        shadows = [one.length.max() for one in (picture.posterior, picture.truth) if one]
        arm = radius / max([*shadows, 0.1])  # with many sensors, every column's shadow is short
        for m, hue in enumerate(picture.hues):
            ink = colours.source(hue)
            for belief, is_prior in ((picture.prior, True), (_concluded(picture), False)):
                if belief is not None and belief.deviation is not None:
                    half = min(90, CREDIBLE_95 * picture.widening * belief.deviation[m])
                    reach = min(arm * belief.length[m], radius) * (1 if is_prior else 0.93)
                    _fan(brush, centre, reach, belief.degrees[m], half, ink, is_prior)
        _draw_samples(brush, picture, plot, radius)
        if picture.particles is not None and picture.midway is None:
            rings = radius * np.linspace(0.6, 1, len(picture.particles))
            for hue, angles in zip(picture.hues, np.radians(picture.particles.T), strict=True):
                x, y = centre.x() + rings * np.cos(angles), centre.y() - rings * np.sin(angles)
                brush.setPen(_round(colours.pen(colours.source(hue), 3, opacity=0.45)))
                brush.drawPointsNp(x, y)
        _draw_columns(brush, picture, centre, radius, arm)


def legend(picture: Picture) -> list[Key]:
    """What is drawn, in words and with a sample of each mark."""
    ink = theme().muted

    def arrow(is_true: bool) -> Callable[[Brush, QPointF, float], None]:
        pen = theme().pen(ink, 1.2, DASHED) if is_true else theme().pen(ink, 2)
        return lambda brush, at, size: brush.arrow(at, polar(at, size, 0), pen, hollow=is_true)

    def fan(is_prior: bool) -> Callable[[Brush, QPointF, float], None]:
        return lambda brush, at, size: _fan(brush, at, size, 0, 15, ink, is_prior)

    def dot(brush: Brush, at: QPointF, size: float) -> None:
        brush.disc(polar(at, size / 2, 0), size / 8, ink, None)

    keys: list[Key] = []
    if picture.posterior is not None:
        keys.append(("estimate" if picture.midway is None else "this update", arrow(False)))
    if picture.truth is not None:
        keys.append(("truth", arrow(True)))
    if picture.particles is not None:
        keys.append(("particles", dot))
    beliefs = {"prior": picture.prior, "posterior": picture.posterior}
    fans = [name for name, belief in beliefs.items() if belief and belief.deviation is not None]
    keys += [(name, fan(name == "prior")) for name in fans]
    if fans:
        wide = picture.widening
        keys.append(("95% fans" if wide == 1 else f"95% fans, {wide}× as wide", None))
    return keys


def _concluded(picture: Picture) -> Directions | None:
    return picture.posterior if picture.midway is None else None


def _draw_legend(brush: Brush, box: QRectF, keys: list[Key]) -> QRectF:
    """Beside the plot or below it, whichever leaves more. Returns the room that is left."""
    line, colours = line_height(), theme()
    mark = 1.5 * line
    widths = [text_width(text) + (mark + 5) * (sample is not None) for text, sample in keys]
    places: list[QPointF] = []
    x, rows = 0.0, 0
    for width in widths:
        if not places or x + width > box.width():
            x, rows = 0, rows + 1
        places.append(QPointF(x, (rows - 0.5) * line))
        x += width + 0.8 * line
    column = text_width("this update") + mark + 13 if keys else 0
    if min(box.width() - column, box.height()) > min(box.width(), box.height() - rows * line):
        keys = [(text, sample) for words, sample in keys for text in words.split(", ")]
        step = min(1.2 * line, box.height() / max(len(keys), 1))
        left = box.adjusted(0, 0, -column, 0)
        corner = QPointF(left.right() + 8, box.center().y() - step * len(keys) / 2)
        places = [QPointF(0, (row + 0.5) * step) for row in range(len(keys))]
    else:
        left = box.adjusted(0, 0, 0, -rows * line)
        corner = left.bottomLeft()
    for (text, sample), place in zip(keys, places, strict=True):
        at = corner + place
        if sample is not None:
            sample(brush, at, mark)
            at = polar(at, mark + 5, 0)
        brush.write(QRectF(at.x(), at.y(), box.width(), 0.1), text, colours.muted)
    return left


def _draw_samples(brush: Brush, picture: Picture, plot: QRectF, radius: float) -> None:
    colours, centre, line = theme(), plot.center(), line_height()
    axis = colours.pen(colours.line, 1)
    brush.disc(centre, radius, None, colours.pen(colours.grid, 1))
    for degrees in (0, 90):
        brush.stroke(polar(centre, -radius, degrees), polar(centre, radius, degrees), axis)
    sizes = np.hypot(*picture.samples.T)
    scale = float(np.quantile(sizes, SHARE_INSIDE) or sizes.max())
    if scale:
        x, y = picture.samples[sizes <= 1.15 * scale].T * (radius / scale)
        opacity = float(np.clip(9 * radius / len(x), 0.2, 0.7))
        brush.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # several times as fast
        brush.setPen(QPen(faded(colours.muted, opacity), 2))
        brush.drawPointsNp(centre.x() + x, centre.y() - y)
        brush.setRenderHint(QPainter.RenderHint.Antialiasing)
    foot = QRectF(centre.x(), centre.y() + radius, radius + 1.2 * line, 1.2 * line)
    brush.write(foot, f"r = {number(scale)}" if scale else "silence", colours.muted, RIGHT)


def _draw_columns(
    brush: Brush, picture: Picture, centre: QPointF, radius: float, arm: float
) -> None:
    colours, line = theme(), line_height()
    names: list[tuple[str, str, float, float]] = []
    if (estimate := picture.midway or picture.posterior) is not None:
        for m, hue in enumerate(picture.hues):
            ink, degrees = colours.source(hue), estimate.degrees[m]
            reach = min(arm * estimate.length[m], radius)
            pen = (
                colours.pen(ink, 2.4)
                if picture.is_active[m]
                else colours.pen(ink, 1.4, opacity=0.5)
            )
            brush.stroke(centre, polar(centre, -reach, degrees), colours.pen(ink, 1, opacity=0.35))
            brush.arrow(centre, polar(centre, 0.84 * reach, degrees), pen)
            names.append((f"y{m + 1}", ink, reach, degrees))
    if (truth := picture.truth) is not None:
        for k, (degrees, length) in enumerate(zip(truth.degrees, truth.length, strict=True)):
            ink, tip = colours.source(k), polar(centre, arm * length, degrees)
            brush.arrow(centre, tip, colours.pen(ink, 1.2, DASHED), hollow=True)
            names.append((f"s{k + 1}", ink, arm * length, degrees))
    taken: list[QPointF] = []
    axes = [(f"x{n + 1}", colours.muted, radius, 90.0 * i) for i, n in enumerate(picture.pair)]
    for name, ink, reach, degrees in [*names[:MOST_NAMED], *axes]:
        place = polar(centre, reach + 0.75 * line, degrees)
        if all(distance(place, other) > 1.15 * line for other in taken):
            brush.tag(place, name, ink, bold=ink != colours.muted)
            taken.append(place)


def _fan(
    brush: Brush, apex: QPointF, reach: float, degrees: float, half: float, ink: str, is_prior: bool
) -> None:
    """A prior is pale and outlined, and a posterior is solid."""
    brush.setPen(theme().pen(ink, 0.9, opacity=0.55) if is_prior else Qt.PenStyle.NoPen)
    brush.setBrush(faded(ink, 0.07 if is_prior else float(np.clip(5 / max(half, 1), 0.12, 0.42))))
    bounds = QRectF(apex.x() - reach, apex.y() - reach, 2 * reach, 2 * reach)
    brush.drawPie(bounds, round(16 * (degrees - half)), round(32 * half))


def _round(pen: QPen) -> QPen:
    pen.setCapStyle(Qt.PenCapStyle.RoundCap)
    return pen
