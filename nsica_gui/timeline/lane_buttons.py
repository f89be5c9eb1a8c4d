"""The play and mute buttons beside a group's lanes."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QObject, QSize
from PySide6.QtWidgets import QToolButton, QWidget

from nsica_gui.icons import icon
from nsica_gui.sound.listening import Group, Listening
from nsica_gui.theme import theme
from nsica_gui.widgets import tool_button


class LaneButtons(QObject):
    """They are widgets laid over the plots, so that keys and screen readers reach them."""

    def __init__(self, parent: QWidget, listening: Listening, group: Group) -> None:
        super().__init__(parent)
        self._parent, self._listening, self._group = parent, listening, group
        self._pairs: dict[int, tuple[QToolButton, QToolButton]] = {}
        listening.changed.connect(self.refresh)

    @property
    def size(self) -> int:
        return round(21 * theme().scale ** 0.5)

    def widgets(self) -> list[QToolButton]:
        return [button for pair in self._pairs.values() for button in pair]

    def set_tracks(self, names: dict[int, str]) -> None:
        for button in self.widgets():
            button.hide()
            button.deleteLater()
        self._pairs = {
            track: (
                self._button(f"Play {name} alone", self._listening.toggle, track),
                self._button(f"Mute {name}", self._listening.toggle_mute, track),
            )
            for track, name in names.items()
        }
        self.refresh()

    def place(self, left: float, right: float, middles: list[float]) -> None:
        size = self.size
        for pair, middle in zip(self._pairs.values(), middles, strict=True):
            for button, x in zip(pair, (left, right - size), strict=True):
                button.setIconSize(QSize(size - 7, size - 7))
                button.setGeometry(round(x), round(middle - size / 2), size, size)

    def refresh(self) -> None:
        colours = theme()
        plays = icon("play", colours.muted), icon("pause", colours.accent)
        mutes = icon("sound", colours.muted), icon("mute", colours.accent)
        for track, (solo, mute) in self._pairs.items():
            solo.setChecked(self._listening.is_hearing(self._group, track))
            solo.setIcon(plays[solo.isChecked()])
            mute.setChecked((self._group, track) in self._listening.muted)
            mute.setIcon(mutes[mute.isChecked()])

    def _button(self, name: str, act: Callable[[Group, int], None], track: int) -> QToolButton:
        button = tool_button(name, partial(act, self._group, track))
        button.setParent(self._parent)
        button.setCheckable(True)
        return button
