"""The list of keys and gestures, and the About box."""

import html
from importlib.metadata import version

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTextBrowser, QVBoxLayout

from nsica.scenes import credits
from nsica_gui.timeline.gestures import GESTURES
from nsica_gui.window import Window

ABOUT = """# nsica {version}

A workbench for online Bayesian ICA of sources that switch and move. MIT licence.

NB-ICA and OLGP-ICA follow Jen-Tzung Chien and Hsin-Lung Hsieh, *Nonstationary Source Separation
Using Sequential and Variational Bayesian Learning* (2013). OLGP spectral and Room IVA are this
project's own extensions.

The window is built on Qt for Python (LGPL) and pyqtgraph.

{credits}
"""


def install(window: Window) -> None:
    window.menus.add("Help/keys", "&Keys and mouse", lambda: _show_keys(window), "F1")
    about = window.menus.add("Help/about", "&About nsica", lambda: _show_about(window))
    about.setMenuRole(QAction.MenuRole.AboutRole)


def _show_about(window: Window) -> None:
    text = ABOUT.format(version=version("nsica"), credits=credits())
    _page(window, "About nsica").setMarkdown(text)


def _show_keys(window: Window) -> None:
    sections = {"Mouse": list(GESTURES)} | {
        name: [_row(action) for action in menu.actions() if not action.shortcut().isEmpty()]
        for name, menu in window.menus.menus.items()
    }
    rows = []
    for name, entries in sections.items():
        rows += [f"<tr><td colspan=2><h3>{name}</h3></td></tr>"] if entries else []
        for how, what in entries:
            rows.append(f"<tr><td><b>{html.escape(how)}</b></td><td>{html.escape(what)}</td></tr>")
    _page(window, "Keys and mouse").setHtml(f"<table cellpadding=3>{''.join(rows)}</table>")


def _row(action: QAction) -> tuple[str, str]:
    keys = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    return keys, action.text().replace("&", "")


def _page(window: Window, title: str) -> QTextBrowser:
    """It takes the place of any page of help that is open."""
    for earlier in window.findChildren(QDialog, "help"):
        earlier.close()
    dialog = QDialog(window)
    dialog.setObjectName("help")
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    page = QTextBrowser(openExternalLinks=True)
    page.setAccessibleName(title)
    page.document().setDocumentMargin(14)
    buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
    buttons.rejected.connect(dialog.reject)
    column = QVBoxLayout(dialog)
    column.addWidget(page)
    column.addWidget(buttons)
    dialog.resize(720, 600)
    dialog.show()
    return page
