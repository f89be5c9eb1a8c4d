"""One row of the timeline: a heading, a plot with the cursor on it, and a read-out."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter
from PySide6.QtWidgets import QApplication, QGraphicsRectItem

from nsica_gui.combo_box import ComboBox
from nsica_gui.drawing import LEFT, RIGHT
from nsica_gui.outcome import Outcome
from nsica_gui.plotting import Axis, small_font, style_axis
from nsica_gui.sound.player import WHOLE
from nsica_gui.theme import faded, theme
from nsica_gui.timeline.canvas import Canvas
from nsica_gui.timeline.sketch import Sketch, gutters, in_points, write
from nsica_gui.widgets import tooltip

if TYPE_CHECKING:
    from nsica_gui.timeline.timeline import Timeline

MARGIN = 10
MOST_SENTENCE_LINES = 2
CLEARANCE = 4
"""What keeps this many pixels from the plot is not repainted with it."""


@dataclass(frozen=True)
class Reading:
    """A line of the read-out, which doubles as the legend."""

    name: str
    value: str
    colour: str
    style: Qt.PenStyle = Qt.PenStyle.SolidLine


class Panel(pg.GraphicsWidget):
    """Subclasses `draw` on `canvas`, and give `readings` at the cursor."""

    title: ClassVar[str]
    """As the View menu lists it."""
    help: ClassVar[str]
    """A sentence on how to read it."""
    axis_title = ""

    def __init__(self, timeline: "Timeline") -> None:
        super().__init__()
        self.timeline = timeline
        self.model = timeline.model
        self.heading, self.sentence, self.absence = self.title, self.help, ""
        self.outcome: Outcome | None = None
        """The run that was drawn last."""
        self.choice = ""
        """Which of the `choices` is drawn."""
        self.chooser = ComboBox(f"What {self.title} shows")
        self.chooser.setParent(timeline.view.viewport())
        self.chooser.textActivated.connect(self.choose)
        self._read: object = None
        self.canvas = Canvas(self)
        self.axis = Axis("left", parent=self, linkView=self.canvas)
        self._header = Sketch(self, self._paint_header)
        self._grid = Sketch(self, self.paint_grid)
        self._grid.setZValue(-200)
        self._marks = Sketch(self, self.paint_marks)
        self._readout = Sketch(self, self.paint_readout)
        self._playhead = QGraphicsRectItem(self)
        self._playhead.setPen(Qt.PenStyle.NoPen)
        self.canvas.sigYRangeChanged.connect(lambda: self._grid.update())
        self.visibleChanged.connect(self.place_widgets)

    def draw(self, outcome: Outcome) -> None:
        raise NotImplementedError

    def readings(self, outcome: Outcome, frame: int) -> list[Reading]:
        """`frame` is -1 before the first."""
        return []

    def missing(self, outcome: Outcome) -> str:
        """Why there is nothing to draw, in which case the panel folds up to say so."""
        return ""

    def describe(self, outcome: Outcome) -> tuple[str, str]:
        """The heading and its sentence, where they depend on the run."""
        return self.title, self.help

    def explain(self, outcome: Outcome) -> str:
        """More than the sentence has room for. It ends the heading's tooltip."""
        return ""

    def choices(self, outcome: Outcome) -> list[str]:
        """What the user can choose between, in a list beside the heading."""
        return []

    def choose(self, choice: str) -> None:
        self.choice, self.outcome = choice, None
        self.timeline.refresh()

    def plot_heights(self) -> tuple[float, float]:
        """The least height of the plot, and its share of what is left over."""
        return 66, 100

    def refresh(self, outcome: Outcome | None) -> None:
        """Draw `outcome` anew. Before its first frame a run cannot tell what it will lack."""
        self.canvas.begin(self.timeline.span)
        is_new, self.outcome = outcome is not self.outcome, outcome
        if outcome is None:
            self.absence = ""
        elif is_new:
            self._offer(self.choices(outcome))
            if outcome.view.frames:
                self.absence = self.missing(outcome)
            self.heading, self.sentence = self.describe(outcome)
            words = self.absence or f"{self.sentence} {self.explain(outcome)}"
            self._header.setToolTip(tooltip(words))
        if outcome is not None and not self.absence:
            self.draw(outcome)
        self.refresh_cursor()

    def refresh_cursor(self) -> None:
        self._marks.update()
        if self._read != (self.outcome, self.model.cursor, self.choice):
            self._read = self.outcome, self.model.cursor, self.choice
            self._readout.update()

    def refresh_playhead(self) -> None:
        player, plot = self.timeline.listening.player, self._marks.rect
        x = self.x_of(player.seconds)
        is_shown = (player.is_playing or player.seconds > 0) and plot.left() <= x <= plot.right()
        self._playhead.setVisible(is_shown and not self.absence)
        self._playhead.setRect(
            QRectF(round(x), plot.top(), round(theme().scale ** 2), plot.height())
        )

    def set_axis_title(self, title: str) -> None:
        if title != self.axis_title:
            self.axis_title = title
            self.restyle()

    def restyle(self) -> None:
        style_axis(self.axis, self.axis_title)
        self.axis.setPen(pg.mkPen(None))
        self.axis.setTextPen(theme().muted)
        self.axis.setStyle(hideOverlappingLabels=False, tickLength=0, tickTextOffset=3)
        self.axis.setWidth(gutters()[0] - MARGIN - CLEARANCE)
        self._playhead.setBrush(QColor(theme().text))

    def header_height(self, width: float) -> float:
        text = self._sentence_at(width)[1]
        least = self.chooser.sizeHint().height() + 4 if self.chooser.count() else 0
        return max(least, round(text.height() + 5 + 6 * theme().scale))

    def arrange(self) -> None:
        width, (left, right) = self.width(), gutters()
        top = self.header_height(width)
        plot = QRectF(left, top, max(1, width - left - right), max(1, self.height() - top - 5))
        self._header.place(QRectF(0, 0, width, top - CLEARANCE))
        self.canvas.setGeometry(plot)
        self.axis.setGeometry(QRectF(MARGIN, top, left - MARGIN - CLEARANCE, plot.height()))
        self._grid.place(plot.adjusted(0, 0, 0, 1))
        self._marks.place(plot)
        self._readout.place(QRectF(plot.right() + MARGIN, top, right - 2 * MARGIN, plot.height()))
        for part in (self.canvas, self._grid, self._marks, self._readout):
            part.setVisible(not self.absence)
        self.axis.setRange(*self.canvas.viewRange()[1])
        self.axis.setVisible(bool(self.axis_title) and not self.absence)
        self.refresh_playhead()
        self.place_widgets()
        self.update()

    def place_widgets(self) -> None:
        """Widgets lie over the scene, so they must follow the panel by hand."""
        width, height = gutters()[1] - 2 * MARGIN, self.chooser.sizeHint().height()
        left, top = round(self.width() - MARGIN - width), round(self.y() + 3)
        self.chooser.setGeometry(left, top, width, height)
        is_offered = self.isVisible() and self.chooser.count() > 0 and not self.absence
        self.chooser.setVisible(is_offered and not self.timeline.ruler.covers(self.chooser))

    @property
    def plot_rect(self) -> QRectF:
        return self._marks.rect

    def x_of(self, seconds: float) -> float:
        (start, end), plot = self.timeline.span, self.plot_rect
        share = (seconds - start) / (end - start)
        return plot.left() + plot.width() * min(max(share, -0.1), 1.1)

    def paint_grid(self, painter: QPainter, box: QRectF) -> None:
        plot, (low, high) = self.plot_rect, self.canvas.viewRange()[1]
        painter.setPen(QColor(theme().grid))
        for tick in self.axis.tickValues(low, high, plot.height())[0][1]:
            y = round(plot.bottom() - plot.height() * (tick - low) / (high - low))
            painter.drawLine(QLineF(plot.left(), y, plot.right(), y))

    def paint_readout(self, painter: QPainter, box: QRectF) -> None:
        outcome, colours = self.outcome, theme()
        readings = [] if outcome is None else self.readings(outcome, self.model.cursor)
        painter.setFont(small_font())
        height, key = painter.fontMetrics().height() + 1, 16 * colours.scale
        room = max(1, int(box.height() // height))
        if len(readings) > room:
            rest = Reading(f"{len(readings) - room + 1} more", "", colours.muted, Qt.PenStyle.NoPen)
            readings = [*readings[: room - 1], rest]
        for row, reading in enumerate(readings):
            line = QRectF(box.left(), box.top() + row * height, box.width(), height)
            middle = line.center().y()
            pen = in_points(colours.pen(reading.colour, 2, reading.style))
            if pen.dashPattern():
                pen.setDashPattern([1, 2])  # the plot's own dashes are longer than the key
            painter.setPen(pen)
            painter.drawLine(QLineF(line.left() + 1, middle, line.left() + key - 5, middle))
            taken = painter.fontMetrics().horizontalAdvance(reading.value) + 2
            write(painter, line.adjusted(key, 0, -taken, 0), reading.name, colours.muted)
            write(painter, line, reading.value, colours.text, RIGHT)

    def _offer(self, choices: list[str]) -> None:
        if self.chooser.offer(choices):
            self.place_widgets()
        if self.choice not in choices:
            self.choice = choices[0] if choices else ""
        self.chooser.setCurrentText(self.choice)

    def _sentence_at(self, width: float) -> tuple[str, QRectF]:
        """The sentence and its place. One that would crowd out the plot is cut to a line."""
        left = MARGIN + QFontMetricsF(_heading_font()).horizontalAdvance(self.heading) + 12
        right = width - (gutters()[1] if self.chooser.count() else MARGIN)
        room = QRectF(left, 6 * theme().scale, max(60, right - left), 1000)
        metrics, text = QFontMetricsF(small_font()), self.absence or self.sentence
        room.setHeight(metrics.boundingRect(room, Qt.TextFlag.TextWordWrap, text).height())
        if room.height() > (MOST_SENTENCE_LINES + 0.5) * metrics.lineSpacing():
            text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, room.width())
            room.setHeight(metrics.height())
        return text, room

    def _paint_header(self, painter: QPainter, box: QRectF) -> None:
        colours, top = theme(), 6 * theme().scale
        painter.fillRect(QRectF(0, 0, box.width(), 1), QColor(colours.grid))
        painter.setFont(small_font())
        painter.setPen(QColor(colours.muted))
        text, room = self._sentence_at(box.width())
        painter.drawText(room, Qt.TextFlag.TextWordWrap, text)
        line = QRectF(MARGIN, top - 1, box.width(), painter.fontMetrics().height() + 1)
        painter.setFont(_heading_font())
        write(painter, line, self.heading, colours.muted if self.absence else colours.text, LEFT)

    def paint_marks(self, painter: QPainter, box: QRectF) -> None:
        outcome, colours = self.outcome, theme()
        if outcome is None:
            return

        def fill(start: float, end: float, colour: QColor) -> None:
            painter.fillRect(QRectF(start, box.top(), end - start, box.height()), colour)

        cursor, step = round(self.x_of(self.model.cursor_seconds)), outcome.view.frame_seconds
        fill(cursor, box.right(), faded(colours.paper, 0.5))
        fill(self.x_of(self.model.cursor * step), cursor, faded(colours.accent, 0.1))
        loop = self.timeline.listening.player.loop
        if loop is not None and loop != WHOLE:
            fill(self.x_of(loop[0]), self.x_of(loop[1]), faded(colours.text, 0.08))
        width = round(1.5 * colours.scale**1.5)
        left = min(max(cursor - width // 2, box.left()), box.right() - width)
        if box.left() <= cursor <= box.right() + 1:
            fill(left, left + width, QColor(colours.accent))
        painter.setPen(in_points(colours.pen(colours.text, 1, Qt.PenStyle.DashLine)))
        for fork in outcome.experiment.forks:
            x = self.x_of(fork.frame * step)
            painter.drawLine(QLineF(x, box.top(), x, box.bottom()))


def _heading_font() -> QFont:
    font = QApplication.font()
    font.setWeight(QFont.Weight.DemiBold)
    return font
