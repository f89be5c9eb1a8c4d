"""Who sounds when: a ribbon for each output with its events, the count, and doubtful stretches."""

from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from nsica.aliases import Array
from nsica.diagnose import traces
from nsica.display.thinning import stretches
from nsica_gui.outcome import Outcome
from nsica_gui.plotting import small_font
from nsica_gui.theme import faded, theme
from nsica_gui.timeline.curves import undefined
from nsica_gui.timeline.rows import Rows
from nsica_gui.timeline.sketch import write

if TYPE_CHECKING:
    from nsica_gui.timeline.timeline import Timeline

MOST_EVENTS = 200
"""More than this many in view are left to a closer zoom."""


class Ribbons(Rows):
    title = "Activity"
    help = (
        "When each output sounds, and its events. Amber marks an unreliable stretch, "
        "where two columns nearly coincide."
    )

    def __init__(self, timeline: "Timeline") -> None:
        super().__init__(timeline)
        self._unreliable: Array | None = None

    def plot_heights(self) -> tuple[float, float]:
        return 5 + 17 * max(1, len(self.names)), 15 * min(len(self.names), 5)

    def missing(self, outcome: Outcome) -> str:
        return undefined(outcome, "when a source is on") if outcome.view.active is None else ""

    def colour(self, outcome: Outcome, row: int) -> str:
        return theme().source(outcome.hues[row]) if row < len(outcome.hues) else theme().muted

    def draw(self, outcome: Outcome) -> None:
        view, colours, outputs = outcome.view, theme(), outcome.view.layout.outputs
        self.set_rows(outcome, (*(f"y{m + 1}" for m in range(outputs)), "count"))
        if view.active is None:
            return
        for m in range(outputs):
            spans = stretches(view.active[:, m], view.frame_seconds)
            self.canvas.shade(spans, faded(self.colour(outcome, m), 0.45), -m - 0.9, -m - 0.1)
        self._unreliable = traces.unreliable(view)
        if self._unreliable is not None:
            spans = stretches(self._unreliable, view.frame_seconds)
            self.canvas.shade(spans, faded(colours.warning, 0.45), -outputs - 1, -outputs)
        edges = (np.arange(2 * view.frames) + 1) // 2 * view.frame_seconds
        heights = view.active.sum(axis=1).repeat(2) / outputs * 0.76 - outputs - 0.88
        self.canvas.line(edges, heights, colours.pen(colours.text, 1.4))

    def note(self, outcome: Outcome, row: int) -> str:
        active, frame = outcome.view.active, min(self.model.cursor, outcome.view.frames - 1)
        if active is None or frame < 0:
            return ""
        if row < active.shape[1]:
            return "sounding" if active[frame, row] else "silent"
        count = active[frame].sum()
        if self._unreliable is not None and self._unreliable[frame]:
            return f"{count}, unreliable"
        return f"{count} source{'s' * int(count != 1)}"

    def paint_marks(self, painter: QPainter, box: QRectF) -> None:
        (start, end), ink = self.canvas.span, theme().text
        events = self.outcome.view.events if self.outcome else []
        events = [event for event in events if start <= event.time <= end]
        painter.setFont(small_font())
        taken_from: dict[int, float] = {}
        for event in reversed(events if len(events) <= MOST_EVENTS else []):
            row, x = self.row_rect(event.source), self.x_of(event.time)
            painter.fillRect(QRectF(x - 1, row.top() + 1, 2, row.height() - 2), QColor(ink))
            row.setLeft(x + 4)
            row.setRight(taken_from.get(event.source, box.right()))
            if row.width() > painter.fontMetrics().horizontalAdvance(event.kind) + 2:
                write(painter, row, event.kind, ink)
            taken_from[event.source] = x
        super().paint_marks(painter, box)
