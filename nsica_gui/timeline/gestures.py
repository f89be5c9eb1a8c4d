"""What the mouse does on the timeline."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QMouseEvent, QNativeGestureEvent, QWheelEvent

from nsica_gui.timeline.sketch import gutters

if TYPE_CHECKING:
    from nsica_gui.timeline.timeline import Timeline

GESTURES = (
    ("Click or drag a plot", "move the cursor, and the sound if it is playing"),
    ("Click or drag the time axis", "move the playhead alone"),
    ("Shift and drag", "loop that stretch"),
    ("Wheel or pinch", "zoom; beside the plots, scroll"),
    ("Right drag, or Shift and wheel", "pan"),
    ("Right double click", "show the whole recording"),
)
SHORTEST_LOOP_PIXELS = 4


class Gestures(QObject):
    """An event filter for the viewport that holds the panels."""

    def __init__(self, timeline: "Timeline") -> None:
        super().__init__(timeline)
        self._timeline = timeline
        self._drag = ""
        self._anchor = (0.0, 0.0)  # pixel and seconds of the press

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QMouseEvent | QWheelEvent | QNativeGestureEvent):
            return False
        x, (left, right) = event.position().x(), gutters()
        is_on_plots = left - 4 <= x <= self._timeline.view.width() - right + 4
        if isinstance(event, QMouseEvent):
            return self._on_mouse(event, is_on_plots)
        if isinstance(event, QNativeGestureEvent):
            if event.gestureType() == Qt.NativeGestureType.ZoomNativeGesture:
                self._timeline.zoom(1 / (1 + event.value()), self._timeline.seconds_at(x))
        elif is_on_plots:
            self._on_wheel(event)
        else:
            bar = self._timeline.scroller.verticalScrollBar()
            bar.setValue(bar.value() - event.angleDelta().y() // 2)
        return True

    def _on_wheel(self, event: QWheelEvent) -> None:
        timeline, turn = self._timeline, event.angleDelta()
        if abs(turn.x()) > abs(turn.y()) or event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            timeline.pan((timeline.span[0] - timeline.span[1]) * (turn.x() + turn.y()) / 1200)
        else:
            timeline.zoom(0.8 ** (turn.y() / 120), timeline.seconds_at(event.position().x()))

    def _on_mouse(self, event: QMouseEvent, is_on_plots: bool) -> bool:
        timeline, kind, x = self._timeline, event.type(), event.position().x()
        seconds = timeline.seconds_at(x)
        if kind in (QEvent.Type.MouseButtonPress, QEvent.Type.MouseButtonDblClick):
            self._drag = self._choose(event) if is_on_plots else ""
            self._anchor = x, seconds
            if kind == QEvent.Type.MouseButtonDblClick and self._drag == "pan":
                timeline.show_all()
                self._drag = ""
        player, within = timeline.listening.player, min(max(seconds, 0), timeline.seconds)
        if self._drag == "pan":
            timeline.pan(self._anchor[1] - seconds)
        elif self._drag == "loop":
            ends = min(within, self._anchor[1]), max(within, self._anchor[1])
            is_long = abs(x - self._anchor[0]) >= SHORTEST_LOOP_PIXELS
            player.set_loop((max(0.0, ends[0]), ends[1]) if is_long else None)
        elif self._drag and kind != QEvent.Type.MouseButtonRelease:
            if self._drag == "cursor":
                timeline.model.seek_seconds(within)
            if self._drag == "playhead" or player.is_playing:
                player.seek(within)
        if kind == QEvent.Type.MouseButtonRelease:
            self._drag = ""
        return True

    def _choose(self, event: QMouseEvent) -> str:
        if event.button() != Qt.MouseButton.LeftButton:
            return "pan"
        if event.modifiers() & Qt.KeyboardModifier.ShiftModifier:
            return "loop"
        return "playhead" if event.position().y() >= self._timeline.ruler.y() else "cursor"
