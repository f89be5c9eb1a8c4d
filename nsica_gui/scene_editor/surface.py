"""The base of the diagrams that edit the scene under the mouse."""

from collections.abc import Callable
from dataclasses import dataclass

from PySide6.QtCore import QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent
from PySide6.QtWidgets import QApplication

from nsica.scenes import Scene
from nsica_gui.drawing import Brush, Diagram, distance
from nsica_gui.scene_editor.draft import Draft

Cursor = Qt.CursorShape


@dataclass(frozen=True)
class Handle:
    """What lies under the mouse, and the scene that dragging it to a point gives."""

    source: int
    part: int | None = None
    cursor: Cursor = Cursor.ArrowCursor
    dragged_to: Callable[[QPointF], Scene] | None = None


class Surface(Diagram):
    pressed = Signal()
    """Something of a source was taken hold of."""

    def __init__(self, name: str, draft: Draft) -> None:
        super().__init__(name)
        self.draft = draft
        self._held: Handle | None = None
        self._pressed_at: QPointF | None = None  # until the mouse has moved enough to mean it
        self.setMouseTracking(True)
        draft.changed.connect(self.update)
        draft.model.cursor_changed.connect(self.update)

    def draw_scene(self, brush: Brush, scene: Scene) -> None:
        raise NotImplementedError

    def handle_at(self, scene: Scene, point: QPointF) -> Handle | None:
        raise NotImplementedError

    def draw(self, brush: Brush, box: QRectF) -> None:
        if self.draft.scene is not None:
            self.draw_scene(brush, self.draft.scene)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._held, self._pressed_at = self._under(event), event.position()
            if self._held is not None:
                self.draft.select(self._held.source, self._held.part)
                self.pressed.emit()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held is None:
            handle = self._under(event)
            self.setCursor(handle.cursor if handle else Cursor.ArrowCursor)
            return
        start = self._pressed_at
        if (
            start is None
            or distance(start, event.position()) > QApplication.startDragDistance() / 3
        ):
            self._pressed_at = None
            if self._held.dragged_to is not None:
                self.draft.drag(self._held.dragged_to(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._held = None
            self.draft.release()

    def _under(self, event: QMouseEvent) -> Handle | None:
        scene = self.draft.scene
        return None if scene is None else self.handle_at(scene, event.position())
