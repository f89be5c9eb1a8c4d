"""Small parts that every view uses. They show any text as it was typed, never as markup."""

import errno
import html
import tempfile
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import (
    QFrame,
    QHBoxLayout,
    QLabel,
    QPushButton,
    QScrollArea,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from nsica.errors import InputError

W = TypeVar("W", bound=QWidget)


def named(control: W, name: str = "") -> W:
    """Name a control for screen readers. Tab focuses it; a click leaves the run its keys."""
    control.setAccessibleName(name)
    control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return control


def tool_button(name: str, act: Callable[[], object]) -> QToolButton:
    """A button for an icon."""
    button = named(QToolButton(), name)
    button.setToolTip(tooltip(name))
    button.clicked.connect(lambda: act())
    return button


def push_button(
    text: str, act: Callable[[], object], help: str = "", role: str = ""
) -> QPushButton:
    """`role` may be "primary"."""
    button = named(QPushButton(literal(text)))
    button.setToolTip(tooltip(help))
    button.setProperty("role", role)
    button.clicked.connect(lambda: act())
    return button


def column(holder: QWidget, *parts: QWidget, margin: int = 10, spacing: int = 8) -> QVBoxLayout:
    layout = QVBoxLayout(holder)
    layout.setContentsMargins(margin, 0, margin, margin)
    layout.setSpacing(spacing)
    for part in parts:
        layout.addWidget(part)
    return layout


def row(*parts: QWidget, stretched: QWidget | None = None) -> QWidget:
    holder = QWidget()
    layout = QHBoxLayout(holder)
    layout.setContentsMargins(0, 0, 0, 0)
    for part in parts:
        layout.addWidget(part, int(part is stretched))
    return holder


class Scroller(QScrollArea):
    """Scrolls `page` up and down, never sideways. It asks for the width of so many characters."""

    def __init__(self, page: QWidget, columns: int = 39) -> None:
        super().__init__(widgetResizable=True)
        self._page, self._columns = page, columns
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setWidget(page)

    def sizeHint(self) -> QSize:
        width = self._columns * self.fontMetrics().averageCharWidth()
        return QSize(width, self._page.sizeHint().height())

    def minimumSizeHint(self) -> QSize:
        width = self._page.minimumSizeHint().width() + self.verticalScrollBar().sizeHint().width()
        return QSize(width, super().minimumSizeHint().height())

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().viewportEvent(event)


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """A plain-text label. `role` may be "muted" or "heading"."""
    result = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    result.setProperty("role", role)
    return result


def tooltip(text: str) -> str:
    """`text` for `setToolTip`, which would otherwise guess at markup and never wrap."""
    return "<qt>" + html.escape(text).replace("\n", "<br>") + "</qt>" if text else ""


def literal(text: str) -> str:
    """`text` for a button or a menu, where an ampersand would mark a shortcut."""
    return text.replace("&", "&&")


def in_words(error: BaseException) -> str:
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError):
        where = f" ({error.filename})" if error.filename else ""
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            return (
                f"{error.strerror}{where}. Free some room and try again. A long run is kept in "
                f"{tempfile.gettempdir()}, and a shorter time range needs less."
            )
        return f"The system refused: {error.strerror or error}{where}."
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Choose a shorter stretch or fewer channels."
    return f"Something went wrong inside nsica ({type(error).__name__}: {error})."
