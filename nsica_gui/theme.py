"""Colours, type and line widths: light or dark, on a desk or through a projector."""

from dataclasses import dataclass, replace
from functools import cache

import pyqtgraph as pg
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QColor, QFont, QGuiApplication, QPalette, QPen
from PySide6.QtWidgets import QApplication

PROJECTOR_SCALE = 1.35


@dataclass(frozen=True)
class Theme:
    chrome: str  # around the plots
    paper: str  # behind the plots
    text: str
    muted: str
    line: str  # borders and axes
    grid: str
    accent: str
    warning: str
    error: str
    sources: tuple[str, ...]
    is_projector: bool = False

    @property
    def scale(self) -> float:
        """The size of type and marks, against their usual size."""
        return PROJECTOR_SCALE if self.is_projector else 1.0

    def source(self, hue: int) -> str:
        """The colour of true source `hue`. For output m, pass `outcome.hues[m]`."""
        return self.sources[hue % len(self.sources)]

    def pen(
        self,
        colour: str,
        width: float = 1.6,
        style: Qt.PenStyle = Qt.PenStyle.SolidLine,
        opacity: float = 1.0,
    ) -> QPen:
        """A pen whose width is in pixels, and grows in projector mode."""
        pen = QPen(faded(colour, opacity), width * self.scale**1.5, style)
        pen.setCosmetic(True)
        return pen


# The source colours are Okabe and Ito's, which stay apart under each kind of colour blindness.
LIGHT = Theme(
    chrome="#f2f3f5",
    paper="#ffffff",
    text="#1c2128",
    muted="#5d6673",
    line="#ccd1d9",
    grid="#e9ecf0",
    accent="#4b4fc4",
    warning="#9a6700",
    error="#c62f3b",
    sources=(
        "#0072b2",
        "#d55e00",
        "#009e73",
        "#cc79a7",
        "#e69f00",
        "#56b4e9",
        "#8a8000",
        "#555555",
    ),
)
DARK = Theme(
    chrome="#20242b",
    paper="#15181d",
    text="#e6e9ee",
    muted="#9aa4b2",
    line="#3b424d",
    grid="#262b33",
    accent="#9b9ffa",
    warning="#e3b341",
    error="#ff7b84",
    sources=(
        "#56b4e9",
        "#f08a3c",
        "#2fc79b",
        "#dd8fbb",
        "#f0e442",
        "#3d8bd4",
        "#e69f00",
        "#bbbbbb",
    ),
)


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


def blend(colour: str, over: str, opacity: float) -> str:
    """The solid colour that `colour` gives when laid thinly `over` another."""
    top, bottom = QColor(colour), QColor(over)
    pairs = (top.red(), bottom.red()), (top.green(), bottom.green()), (top.blue(), bottom.blue())
    return QColor(*(round(opacity * a + (1 - opacity) * b) for a, b in pairs)).name()


class Appearance(QObject):
    """Holds the theme in force, and dresses the application in it."""

    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.scheme = "system"
        """One of "system", "light" and "dark"."""
        self.theme = LIGHT
        self._font = QApplication.font()
        QApplication.setStyle("Fusion")
        QGuiApplication.styleHints().colorSchemeChanged.connect(lambda: self.choose())
        self._dress(self._wanted(False))

    def choose(self, scheme: str | None = None, is_projector: bool | None = None) -> None:
        self.scheme = scheme or self.scheme
        wanted = self._wanted(self.theme.is_projector if is_projector is None else is_projector)
        if wanted != self.theme:
            self._dress(wanted)
            self.changed.emit()

    def _wanted(self, is_projector: bool) -> Theme:
        system_is_dark = QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark
        is_dark = system_is_dark if self.scheme == "system" else self.scheme == "dark"
        return replace(DARK if is_dark else LIGHT, is_projector=is_projector)

    def _dress(self, chosen: Theme) -> None:
        self.theme = chosen
        font = QFont(self._font)
        font.setPointSizeF(font.pointSizeF() * chosen.scale)
        QApplication.setPalette(_palette(chosen))
        QApplication.setFont(font)
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.setStyleSheet(_style_sheet(chosen))
        pg.setConfigOptions(background=chosen.paper, foreground=chosen.muted)


@cache
def appearance() -> Appearance:
    """The application's one `Appearance`. Restyle a view on its `changed` signal."""
    return Appearance()


def theme() -> Theme:
    return appearance().theme


def _palette(t: Theme) -> QPalette:
    role = QPalette.ColorRole
    palette = QPalette(QColor(blend(t.text, t.chrome, 0.03)), QColor(t.chrome))
    inks = (role.WindowText, role.Text, role.ButtonText)
    colours = dict.fromkeys((*inks, role.ToolTipText), t.text) | {
        role.Base: t.paper,
        role.ToolTipBase: t.paper,
        role.AlternateBase: t.chrome,
        role.PlaceholderText: t.muted,
        role.Highlight: t.accent,
        role.Accent: t.accent,
        role.Link: t.accent,
        role.HighlightedText: t.paper,
    }
    for part, colour in colours.items():
        palette.setColor(part, QColor(colour))
    for part in (*inks, role.Highlight, role.Accent):
        palette.setColor(QPalette.ColorGroup.Disabled, part, QColor(blend(t.muted, t.chrome, 0.6)))
    return palette


def _style_sheet(t: Theme) -> str:
    """Widgets opt in with `setProperty("role", ...)`: muted, heading or primary."""
    hover, chosen = blend(t.text, t.chrome, 0.09), blend(t.accent, t.chrome, 0.2)
    knob = round(6 * t.scale)
    return f"""
        QMainWindow::separator {{ background: {t.line}; width: 1px; height: 1px; }}
        QToolBar {{ border: 0; border-bottom: 1px solid {t.line}; padding: 4px 8px; spacing: 4px; }}
        QToolBar::separator {{ background: {t.line}; width: 1px; margin: 5px 8px; }}
        QStatusBar {{ border-top: 1px solid {t.line}; }}
        QDialogButtonBox {{ dialogbuttonbox-buttons-have-icons: 0; }}
        QStatusBar::item {{ border: 0; }}
        QLineEdit {{ border: 1px solid {t.line}; border-radius: 3px; padding: 2px; }}
        QLineEdit:focus {{ border-color: {t.accent}; }}
        QAbstractSpinBox QLineEdit, QComboBox QLineEdit {{ border: 0; padding: 0; }}
        QCheckBox::indicator:unchecked, QAbstractItemView::indicator:unchecked {{
            width: 12px; height: 12px; background: {t.paper};
            border: 1px solid {t.muted}; border-radius: 2px; }}
        QCheckBox::indicator:unchecked:focus {{ border-color: {t.accent}; }}
        QToolTip {{ background: {t.paper}; color: {t.text}; border: 1px solid {t.line};
                    padding: 4px; }}
        QToolButton {{ border: 1px solid transparent; border-radius: 4px; padding: 3px; }}
        QToolButton:hover {{ background: {hover}; }}
        QToolButton:focus {{ border-color: {t.accent}; }}
        QToolButton:checked, QToolButton:pressed {{ background: {chosen}; }}
        *[role="primary"] {{ background: {t.accent}; color: {t.paper}; font-weight: 600;
                             border: 1px solid {t.accent}; border-radius: 4px; padding: 3px 10px; }}
        *[role="primary"]:hover {{ background: {blend(t.text, t.accent, 0.15)}; }}
        *[role="primary"]:disabled {{ background: {t.line}; border-color: {t.line}; }}
        QLabel[role="muted"] {{ color: {t.muted}; }}
        QLabel[role="heading"] {{ font-weight: 600; }}
        QScrollBar {{ background: transparent; }}
        QScrollBar:vertical {{ width: 12px; }}
        QScrollBar:horizontal {{ height: 12px; }}
        QScrollBar::handle {{ background: {blend(t.muted, t.chrome, 0.5)}; border-radius: 4px;
                              margin: 2px; }}
        QScrollBar::handle:vertical {{ min-height: 24px; }}
        QScrollBar::handle:horizontal {{ min-width: 24px; }}
        QScrollBar::handle:hover {{ background: {t.muted}; }}
        QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
        QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
        QSlider:horizontal {{ min-height: {2 * knob + 4}px; }}
        QSlider::groove:horizontal {{ height: 4px; border-radius: 2px; background: {t.line}; }}
        QSlider::sub-page:horizontal {{ border-radius: 2px; background: {t.accent}; }}
        QSlider::sub-page:horizontal:disabled {{ background: {t.line}; }}
        QSlider::handle:horizontal {{ width: {2 * knob - 2}px; margin: {1 - knob}px 0;
            border-radius: {knob + 1}px; border: 2px solid {t.accent}; background: {t.paper}; }}
        QSlider::handle:horizontal:focus {{ background: {t.accent}; }}
        QSlider::handle:horizontal:disabled {{ border-color: {t.line}; }}
    """
