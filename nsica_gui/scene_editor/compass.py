"""Where the sources are at the cursor: their columns as arrows, or their seats in a room."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, QSize
from PySide6.QtGui import QMouseEvent

from nsica.display.geometry import Directions, Pair
from nsica.scenes import Scene, Seat, columns_at, editing
from nsica.scenes.jumps import jump_times, seat_at
from nsica.scenes.room import MIDDLE, SIZE
from nsica.settings import declarations
from nsica_gui.drawing import DASHED, Brush, bearing, distance, line_height, polar
from nsica_gui.scene_editor.draft import Draft
from nsica_gui.scene_editor.surface import Cursor, Handle, Surface
from nsica_gui.theme import blend, theme

SHORTEST_ARROW = 0.3
"""A column that hardly reaches the two sensors still needs an arrow to take hold of."""
TRAIL_POINTS = 300


def pointing(scene: Scene, time: float, pair: Pair) -> Directions:
    return Directions.of(columns_at(scene, [time])[0], pair)


class Place(Surface):
    """What is dragged belongs to the cursor's moment, so the cursor waits."""

    breadth = 0

    def sizeHint(self) -> QSize:
        return QSize(self.breadth, 0)

    def minimumSizeHint(self) -> QSize:
        return QSize(8, 8) * line_height()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.draft.model.is_moving:
            self.draft.model.pause()
        super().mousePressEvent(event)

    def _nearest(self, gaps: list[float]) -> int | None:
        """The source under the mouse. Where several overlap, it is the selected one."""
        gaps[self.draft.source] -= 3
        return int(np.argmin(gaps)) if min(gaps) <= line_height() else None


class Compass(Place):
    def __init__(self, draft: Draft) -> None:
        super().__init__("Mixing columns", draft)
        self.pair: Pair = (0, 1)

    @property
    def centre(self) -> QPointF:
        return QRectF(self.rect()).center()

    @property
    def radius(self) -> float:
        return min(self.width(), self.height()) / 2 - 1.4 * line_height()

    def tips(self, scene: Scene, time: float) -> list[QPointF]:
        now = pointing(scene, time, self.pair)
        reaches = self.radius * np.maximum(now.length, SHORTEST_ARROW)
        return [polar(self.centre, r, way) for r, way in zip(reaches, now.degrees, strict=True)]

    def handle_at(self, scene: Scene, point: QPointF) -> Handle | None:
        time, centre, pair = self.draft.time, self.centre, self.pair
        along = np.linspace(0.3, 1, 8).tolist()
        tips = self.tips(scene, time)
        gaps = [min(distance(point, centre + (tip - centre) * s) for s in along) for tip in tips]
        if (source := self._nearest(gaps)) is None:
            return None

        def turned(to: QPointF) -> Scene:
            return editing.point_column(scene, source, time, round(bearing(centre, to)), pair)

        return Handle(source, None, Cursor.OpenHandCursor, turned)

    def draw_scene(self, brush: Brush, scene: Scene) -> None:
        colours, line, centre, radius = theme(), line_height(), self.centre, self.radius
        brush.write(QRectF(2, 0, centre.x() - line, 1.4 * line), "Drag a tip", colours.muted)
        tips, chosen = self.tips(scene, self.draft.time), self.draft.source
        labels = [polar(tip, 0.95 * line, bearing(centre, tip)) for tip in tips]
        brush.disc(centre, radius, None, colours.pen(colours.grid, 1))
        for sensor, way in zip(self.pair, (0, 90), strict=True):
            brush.stroke(
                polar(centre, -radius, way),
                polar(centre, radius, way),
                colours.pen(colours.line, 1),
            )
            place = polar(centre, radius + 0.7 * line, way)
            if all(distance(place, other) > 1.2 * line for other in labels):
                brush.tag(place, f"x{sensor + 1}", colours.muted)
        trails = columns_at(scene, np.linspace(0, scene.seconds, TRAIL_POINTS))[:, list(self.pair)]
        for source in sorted(range(len(tips)), key=lambda source: source == chosen):
            ink, tip, is_chosen = colours.source(source), tips[source], source == chosen
            if times := jump_times(scene, source):
                for time in (0, *times):
                    other = self.tips(scene, time)[source]
                    brush.arrow(centre, other, colours.pen(ink, 1, DASHED, 0.6), hollow=True)
            else:
                x, y = trails[:, :, source].T * radius * (0.78 - 0.07 * source)
                trail = pg.arrayToQPath(centre.x() + x, centre.y() - y)
                brush.strokePath(trail, colours.pen(blend(ink, colours.paper, 0.4), 3))
            brush.stroke(centre, centre * 2 - tip, colours.pen(ink, 1, opacity=0.25))
            brush.disc(
                tip, 0.45 * line, blend(ink, colours.paper, 0.4 if is_chosen else 0.15), None
            )
            brush.arrow(centre, tip, colours.pen(ink, 2.6 if is_chosen else 1.7))
            brush.tag(labels[source], f"s{source + 1}", ink, bold=True)


class FloorPlan(Place):
    """The room from above."""

    def __init__(self, draft: Draft) -> None:
        super().__init__("Seats in the room", draft)

    @property
    def metre(self) -> float:
        return min((self.width() - 8) / SIZE[0], (self.height() - 8) / SIZE[1])

    @property
    def walls(self) -> QRectF:
        walls = QRectF(0, 0, SIZE[0] * self.metre, SIZE[1] * self.metre)
        walls.moveCenter(QRectF(self.rect()).center())
        return walls

    @property
    def centre(self) -> QPointF:
        return self.walls.bottomLeft() + QPointF(MIDDLE[0], -MIDDLE[1]) * self.metre

    def place_of(self, seat: Seat) -> QPointF:
        return polar(self.centre, seat.distance * self.metre, seat.bearing)

    def handle_at(self, scene: Scene, point: QPointF) -> Handle | None:
        time, centre, limits = self.draft.time, self.centre, declarations(Seat)["distance"]
        seats = [seat_at(scene, source, time) for source in range(len(scene.sources))]
        if (source := self._nearest([distance(point, self.place_of(s)) for s in seats])) is None:
            return None

        def seated(to: QPointF) -> Scene:
            metres = float(np.clip(distance(centre, to) / self.metre, limits.low, limits.high))
            way = round(bearing(centre, to)) % 360
            return editing.change_seat(scene, source, time, bearing=way, distance=round(metres, 2))

        return Handle(source, None, Cursor.OpenHandCursor, seated)

    def draw_scene(self, brush: Brush, scene: Scene) -> None:
        if scene.room is None:
            return
        colours, line, centre, walls = theme(), line_height(), self.centre, self.walls
        brush.setPen(colours.pen(colours.muted, 1.6))
        brush.drawRect(walls)
        brush.disc(centre, self.metre, None, colours.pen(colours.grid, 1))
        foot = QRectF(walls.left() + 5, walls.bottom() - 1.2 * line, walls.width(), line)
        brush.write(foot, f"{SIZE[0]:g} m × {SIZE[1]:g} m", colours.muted)
        brush.write(foot.translated(0, 1.4 * line - walls.height()), "Drag a seat", colours.muted)
        for n in range(scene.sensors):
            along = scene.room.spacing * (n - (scene.sensors - 1) / 2) * self.metre
            brush.disc(polar(centre, along, 0), 2 * colours.scale, colours.text, None)
        brush.tag(polar(centre, -0.8 * line, 90), "microphones", colours.muted)
        for source, one in enumerate(scene.sources):
            ink, place = (
                colours.source(source),
                self.place_of(seat_at(scene, source, self.draft.time)),
            )
            for seat in one.seats:
                brush.disc(self.place_of(seat), 0.55 * line, None, colours.pen(ink, 1, DASHED))
            ring = colours.pen(ink, 5, opacity=0.3) if source == self.draft.source else None
            brush.disc(place, 0.72 * line, ink, ring)
            brush.tag(place, f"s{source + 1}", colours.paper, bold=True)
