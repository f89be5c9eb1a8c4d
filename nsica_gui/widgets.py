"""Small parts that every view uses. They show any text as it was typed, never as markup."""

import html
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QFrame, QLabel, QScrollArea, QToolButton, QWidget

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
        return f"The system refused: {error.strerror or error}{where}."
    if isinstance(error, MemoryError):
        return "The computer ran out of memory. Choose a shorter stretch or fewer channels."
    return f"Something went wrong inside nsica ({type(error).__name__}: {error})."
