"""Small parts that every view uses. They show any text as it was typed, never as markup."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from nsica.errors import InputError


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
