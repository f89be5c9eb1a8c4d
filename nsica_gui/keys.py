"""Lets a control that has the focus keep the keys that otherwise move the run."""

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QTabBar,
    QWidget,
)

from nsica_gui.window import Window

Key = Qt.Key
_THROUGH_A_LIST = (Key.Key_Up, Key.Key_Down, Key.Key_Home, Key.Key_End)
_KEPT: dict[type[QWidget], tuple[Key, ...]] = {
    QAbstractSlider: (*_THROUGH_A_LIST, Key.Key_Left, Key.Key_Right),
    QAbstractItemView: (*_THROUGH_A_LIST, Key.Key_PageUp, Key.Key_PageDown),
    QComboBox: (Key.Key_Up, Key.Key_Down, Key.Key_Space),
    QTabBar: (Key.Key_Left, Key.Key_Right),
    QAbstractButton: (Key.Key_Space,),
}


def install(window: Window) -> None:
    KeyKeeper(window)


class KeyKeeper(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._follow)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            kept = [
                key for kind, keys in _KEPT.items() if isinstance(watched, kind) for key in keys
            ]
            if event.key() in kept:
                event.accept()
                return True
        return False

    def _follow(self, before: QWidget | None, now: QWidget | None) -> None:
        if now is not None and isinstance(now, tuple(_KEPT)):
            now.installEventFilter(self)
