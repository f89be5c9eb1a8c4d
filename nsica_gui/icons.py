"""Small glyphs, drawn in the theme's ink so that they look alike on every system."""

from functools import cache

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from nsica_gui.theme import theme

_SPEAKER = '<path d="M2.5 6.2h2l3-2.7v9l-3-2.7h-2z"/>'
_GLYPHS = {
    "play": '<path d="M5 3.2v9.6l7.6-4.8z"/>',
    "pause": '<path d="M4.5 3.5h1.6v9H4.5zM9.9 3.5h1.6v9H9.9z"/>',
    "start": '<path d="M3.7 3.8v8.4M12.2 4v8L6.4 8z"/>',
    "end": '<path d="M12.3 3.8v8.4M3.8 4v8l5.8-4z"/>',
    "back": '<path fill="none" stroke-width="1.8" d="M10 3.8 5.8 8l4.2 4.2"/>',
    "forward": '<path fill="none" stroke-width="1.8" d="M6 3.8 10.2 8 6 12.2"/>',
    "down": '<path fill="none" stroke-width="1.8" d="M3.8 6 8 10.2 12.2 6"/>',
    "reset": '<path fill="none" d="M3.4 6.2A4.9 4.9 0 1 1 3.3 9.6M3 2.8v3.6h3.6"/>',
    "sound": _SPEAKER + '<path fill="none" d="M10 6q1.4 2 0 4M12 4q3 4 0 8"/>',
    "mute": _SPEAKER + '<path fill="none" d="m10.4 6.2 3.6 3.6m0-3.6-3.6 3.6"/>',
    "loop": '<path fill="none" d="M2.5 8V7q0-2.5 2.5-2.5h8m-2-2 2 2-2 2'
    'M13.5 8v1q0 2.5-2.5 2.5H3m2 2-2-2 2-2"/>',
    "pin": '<path d="M6 2.5h4v4l2 3H4l2-3zM8 9.5V14"/>',
    "close": '<path d="m4.5 4.5 7 7m0-7-7 7"/>',
}


def icon(name: str, colour: str | None = None) -> QIcon:
    return _drawn(name, colour or theme().text)


@cache
def _drawn(name: str, ink: str) -> QIcon:
    drawing = (
        f'<svg viewBox="0 0 16 16" fill="{ink}" stroke="{ink}" stroke-width="1.4" '
        f'stroke-linejoin="round" stroke-linecap="round">{_GLYPHS[name]}</svg>'
    )
    pixmap = QPixmap(64, 64)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        QSvgRenderer(QByteArray(drawing.encode())).render(painter)
    return QIcon(pixmap)
