"""The play and mute buttons beside a group's lanes."""

from functools import partial

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtWidgets import QToolButton, QWidget

from nsica_gui.icons import icon
from nsica_gui.sound.listening import Group, Listening
from nsica_gui.theme import theme
from nsica_gui.widgets import tooltip


class LaneButtons(QObject):
    """They are widgets laid over the plots, so that keys and screen readers reach them."""

    def __init__(self, parent: QWidget, listening: Listening, group: Group) -> None:
        super().__init__(parent)
        self._parent, self._listening, self._group = parent, listening, group
        self._pairs: list[tuple[QToolButton, QToolButton]] = []
        listening.changed.connect(self.refresh)

    @property
    def size(self) -> int:
        return round(21 * theme().scale ** 0.5)

    def set_tracks(self, names: tuple[str, ...]) -> None:
        for pair in self._pairs:
            for button in pair:
                button.hide()
                button.deleteLater()
        self._pairs = []
        for track, name in enumerate(names):
            solo, mute = self._button(f"Play {name} alone"), self._button(f"Mute {name}")
            solo.clicked.connect(partial(self._on_solo, track))
            mute.clicked.connect(partial(self._on_mute, track))
            self._pairs.append((solo, mute))
        self.refresh()

    def place(self, left: float, right: float, middles: list[float]) -> None:
        """With no `middles`, the buttons hide."""
        size = self.size
        for track, pair in enumerate(self._pairs):
            for button, x in zip(pair, (left, right - size), strict=True):
                button.setVisible(bool(middles))
                if middles:
                    button.setIconSize(QSize(size - 7, size - 7))
                    button.setGeometry(round(x), round(middles[track] - size / 2), size, size)

    def refresh(self) -> None:
        colours = theme()
        plays = icon("play", colours.muted), icon("pause", colours.accent)
        mutes = icon("sound", colours.muted), icon("mute", colours.accent)
        for track, (solo, mute) in enumerate(self._pairs):
            solo.setChecked(self._listening.is_hearing(self._group, track))
            solo.setIcon(plays[solo.isChecked()])
            mute.setChecked((self._group, track) in self._listening.muted)
            mute.setIcon(mutes[mute.isChecked()])

    def _button(self, name: str) -> QToolButton:
        button = QToolButton(self._parent, checkable=True, focusPolicy=Qt.FocusPolicy.TabFocus)
        button.setAccessibleName(name)
        button.setToolTip(tooltip(name))
        return button

    def _on_solo(self, track: int, is_checked: bool = False) -> None:
        self._listening.toggle(self._group, track)

    def _on_mute(self, track: int, is_checked: bool = False) -> None:
        self._listening.toggle_mute(self._group, track)
