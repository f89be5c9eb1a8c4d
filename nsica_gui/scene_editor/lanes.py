"""A lane for each source, with the intervals in which it plays and the moments when it jumps."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QContextMenuEvent, QKeyEvent, QMouseEvent, QPolygonF
from PySide6.QtWidgets import QMenu

from nsica.scenes import Part, Scene, editing
from nsica.scenes.jumps import jump_times, move_jump, remove_jump
from nsica_gui.drawing import RIGHT, Brush, line_height, polar, text_width
from nsica_gui.plotting import round_step
from nsica_gui.scene_editor.draft import Draft
from nsica_gui.scene_editor.surface import Cursor, Handle, Surface
from nsica_gui.theme import blend, faded, theme

HINTS = (
    "Drag a bar or its ends. Double-click to pause or play there. Right-click for more.",
    "Drag a bar or its ends. Double-click to pause or play.",
    "Drag a bar, or double-click.",
)
"""The longest that fits is shown."""
GRIP = 7
"""Pixels either side of an edge that take hold of it."""


class Lanes(Surface):
    def __init__(self, draft: Draft) -> None:
        super().__init__("When each source plays", draft)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleDescription("Delete removes the selected interval.")
        self._is_seeking = False

    def minimumSizeHint(self) -> QSize:
        return QSize(10, 9) * line_height()

    def lane(self, scene: Scene, source: int) -> QRectF:
        plot = self._plot()
        height = min(plot.height() / len(scene.sources), 4.2 * line_height())
        top = plot.bottom() - height * (len(scene.sources) - source)
        top -= (plot.height() - height * len(scene.sources)) / 2
        return QRectF(plot.left(), top, plot.width(), height)

    def x_of(self, scene: Scene, seconds: float) -> float:
        plot = self._plot()
        return plot.left() + plot.width() * min(seconds / scene.seconds, 1)

    def handle_at(self, scene: Scene, point: QPointF) -> Handle | None:
        if (source := self._source_at(scene, point)) is None:
            return None
        time_at = partial(self._time_at, scene)
        if (jump := self._jump_at(scene, source, point)) is not None:
            moved = partial(move_jump, scene, source, jump)
            return Handle(source, None, Cursor.SplitHCursor, lambda to: moved(time_at(to)))
        if (index := self._part_at(scene, source, point)) is None:
            return Handle(source)
        parts = scene.sources[source].parts
        start, end = _span(scene, parts[index])
        placed = partial(editing.set_interval, scene, source, index)
        gaps = [abs(point.x() - self.x_of(scene, edge)) for edge in (start, end)]
        if min(gaps) <= GRIP:
            latest = end - editing.SHORTEST_PART
            resized = (
                (lambda to: placed(min(time_at(to), latest), end))
                if gaps[0] < gaps[1]
                else (lambda to: placed(start, time_at(to)))
            )
            return Handle(source, index, Cursor.SizeHorCursor, resized)
        earliest = _span(scene, parts[index - 1])[1] if index else 0
        latest = min([scene.seconds, *(later.start for later in parts[index + 1 :])])

        def slid(to: QPointF) -> Scene:
            shift = min(max(time_at(to) - time_at(point), earliest - start), latest - end)
            return placed(start + shift, end + shift)

        return Handle(source, index, Cursor.OpenHandCursor, slid)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._is_seeking = event.position().y() > self._plot().bottom()
        super().mousePressEvent(event)
        self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._is_seeking and event.buttons() and (scene := self.draft.scene):
            self.draft.model.seek_seconds(self._time_at(scene, event.position()) - 1e-3)
        else:
            super().mouseMoveEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        scene, point = self.draft.scene, event.position()
        if scene is None or (source := self._source_at(scene, point)) is None:
            return
        if (jump := self._jump_at(scene, source, point)) is not None:
            self.draft.edit(remove_jump, source, jump)
        elif point.x() >= self._plot().left():
            self.draft.edit(editing.toggle, source, self._moment_at(scene, point))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        draft, scene = self.draft, self.draft.scene
        if scene and event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            if draft.part is not None:
                draft.edit(editing.remove_part, draft.source, draft.part)
        else:
            super().keyPressEvent(event)

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        scene, point, edit = self.draft.scene, QPointF(event.pos()), self.draft.edit
        if scene is None or (source := self._source_at(scene, point)) is None:
            return
        part, jump = self._part_at(scene, source, point), self._jump_at(scene, source, point)
        time = self._moment_at(scene, point)
        self.draft.select(source, part)
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        toggled = "Play here" if part is None else "Pause here"
        menu.addAction(toggled, lambda: edit(editing.toggle, source, time))
        if part is not None:
            menu.addAction("Remove this interval", lambda: edit(editing.remove_part, source, part))
        if jump is None:
            menu.addAction("Jump here", lambda: edit(editing.add_jump, source, time))
        else:
            menu.addAction("Remove this jump", lambda: edit(remove_jump, source, jump))
        menu.addAction(f"Remove source s{source + 1}", lambda: edit(editing.remove_source, source))
        menu.popup(event.globalPos())

    def draw_scene(self, brush: Brush, scene: Scene) -> None:
        colours, line, plot = theme(), line_height(), self._plot()
        hint = max((hint for hint in HINTS if text_width(hint) < plot.width()), key=len, default="")
        brush.write(QRectF(plot.left(), 0, plot.width(), plot.top()), hint, colours.muted)
        step = round_step(scene.seconds * 3.5 * line / max(plot.width(), 1))
        for seconds in np.arange(0, scene.seconds + 1e-9, step):
            x = self.x_of(scene, seconds)
            brush.stroke(
                QPointF(x, plot.top()), QPointF(x, plot.bottom() + 3), colours.pen(colours.grid, 1)
            )
            brush.tag(QPointF(x, plot.bottom() + 0.8 * line), f"{seconds:g} s", colours.muted)
        brush.stroke(plot.bottomLeft(), plot.bottomRight(), colours.pen(colours.line, 1))
        for source in range(len(scene.sources)):
            self._draw_lane(brush, scene, source)
        foot = QPointF(self.x_of(scene, self.draft.time), plot.bottom())
        brush.stroke(QPointF(foot.x(), plot.top()), foot, colours.pen(colours.accent, 1.4))
        brush.disc(foot, 3.5 * colours.scale, colours.accent, None)

    def _draw_lane(self, brush: Brush, scene: Scene, source: int) -> None:
        colours, lane = theme(), self.lane(scene, source)
        ink, is_chosen, bars = colours.source(source), source == self.draft.source, _bars(lane)
        if is_chosen:
            brush.fillRect(QRectF(0, lane.top(), self.width(), lane.height()), faded(ink, 0.07))
        name = QRectF(0, bars.top(), lane.left() - 8, bars.height())
        brush.write(name, f"s{source + 1}", ink, RIGHT, bold=True)
        for index, part in enumerate(scene.sources[source].parts):
            left, right = (self.x_of(scene, edge) for edge in _span(scene, part))
            if right <= left:
                continue
            bar = QRectF(left, bars.top(), right - left, bars.height())
            is_held = is_chosen and index == self.draft.part
            brush.setPen(colours.pen(ink, 2 if is_held else 1))
            brush.setBrush(QColor(blend(ink, colours.paper, 0.36 if is_held else 0.2)))
            brush.drawRoundedRect(bar, 3, 3)
            if bar.width() > 4 * GRIP:
                for x in (left + 5, right - 5):
                    middle, reach = QPointF(x, bar.center().y()), bar.height() / 5
                    brush.stroke(
                        polar(middle, reach, 90), polar(middle, -reach, 90), colours.pen(ink, 1.3)
                    )
                brush.write(bar.adjusted(12, 0, -10, 0), part.title, colours.text)
        for time in jump_times(scene, source):
            if time < scene.seconds:
                top, size = QPointF(self.x_of(scene, time), bars.top()), 6 * colours.scale
                brush.stroke(
                    top, QPointF(top.x(), bars.bottom()), colours.pen(ink, 1, Qt.PenStyle.DashLine)
                )
                brush.setPen(colours.pen(colours.paper, 1))
                brush.setBrush(QColor(colours.text))
                brush.drawPolygon(QPolygonF([polar(top, size, way) for way in (0, 90, 180, 270)]))

    def _plot(self) -> QRectF:
        line = line_height()
        return QRectF(self.rect()).adjusted(2.4 * line, 1.4 * line, -1.4 * line, -1.5 * line)

    def _time_at(self, scene: Scene, point: QPointF) -> float:
        plot = self._plot()
        return round(scene.seconds * (point.x() - plot.left()) / plot.width(), 2)

    def _moment_at(self, scene: Scene, point: QPointF) -> float:
        """As `_time_at`, but well inside the scene."""
        margin = editing.SHORTEST_PART
        return min(max(self._time_at(scene, point), margin), scene.seconds - margin)

    def _source_at(self, scene: Scene, point: QPointF) -> int | None:
        first = self.lane(scene, 0)
        source = int((point.y() - first.top()) // first.height())
        return source if 0 <= source < len(scene.sources) else None

    def _part_at(self, scene: Scene, source: int, point: QPointF) -> int | None:
        outside = {}
        for index, part in enumerate(scene.sources[source].parts):
            left, right = (self.x_of(scene, edge) for edge in _span(scene, part))
            if left < right:
                outside[index] = max(left - point.x(), point.x() - right)
        near = [index for index, pixels in outside.items() if pixels <= GRIP]
        return min(near, key=outside.__getitem__, default=None)

    def _jump_at(self, scene: Scene, source: int, point: QPointF) -> int | None:
        top, reach = _bars(self.lane(scene, source)).top(), GRIP * theme().scale
        for jump, time in enumerate(jump_times(scene, source)):
            gap = max(abs(point.x() - self.x_of(scene, time)), abs(point.y() - top))
            if gap <= reach and time < scene.seconds:
                return jump
        return None


def _span(scene: Scene, part: Part) -> tuple[float, float]:
    return part.start, min(part.end or scene.seconds, scene.seconds)


def _bars(lane: QRectF) -> QRectF:
    margin = max(1.0, min(0.2 * lane.height(), (lane.height() - line_height()) / 2))
    return lane.adjusted(0, margin, 0, -margin)
