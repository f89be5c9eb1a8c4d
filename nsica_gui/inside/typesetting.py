"""LaTeX as outlines, which are sharp at any size and take any colour."""

import threading
from collections.abc import Iterable

from PySide6.QtCore import QObject, QPointF, Qt, Signal
from PySide6.QtGui import QColor, QFont, QPainter, QPainterPath, QTransform

from nsica.aliases import Progress
from nsica_gui.worker import Task

EM = 100
"""The size of type in an outline's coordinates."""

_OUTLINES: dict[str, QPainterPath] = {}
_PARSER = threading.Lock()  # matplotlib has one parser, which keeps state


def typeset(latex: str) -> QPainterPath:
    """One line of mathtext on the baseline y = 0. ValueError if it does not parse."""
    from matplotlib.font_manager import FontProperties
    from matplotlib.path import Path
    from matplotlib.textpath import TextPath

    latex = latex.replace(r"\sum_", r"\sum{}_")  # limits at the side save much height
    font = FontProperties(math_fontfamily="stix")
    with _PARSER:
        glyphs = TextPath((0, 0), f"${latex}$", size=EM, prop=font)
    outline = QPainterPath()
    outline.setFillRule(Qt.FillRule.WindingFill)
    for points, code in glyphs.iter_segments(simplify=False):
        if code == Path.MOVETO:
            outline.moveTo(*points.tolist())
        elif code == Path.LINETO:
            outline.lineTo(*points.tolist())
        elif code == Path.CURVE3:
            outline.quadTo(*points.tolist())
        elif code == Path.CURVE4:
            outline.cubicTo(*points.tolist())
    return QTransform.fromScale(1, -1).map(outline)


def fill(painter: QPainter, outline: QPainterPath, corner: QPointF, zoom: float, ink: str) -> None:
    """Paint an outline with the top left of its ink at `corner`."""
    painter.save()
    painter.translate(corner)
    painter.scale(zoom, zoom)
    painter.translate(-outline.boundingRect().topLeft())
    painter.fillPath(outline, QColor(ink))
    painter.restore()


class Typesetter(QObject):
    """Typesets in the background, each line once: matplotlib is slow to import and to parse."""

    ready = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._wanted: dict[str, None] = {}
        self._task: Task | None = None

    @property
    def is_busy(self) -> bool:
        return self._task is not None

    def outline(self, latex: str) -> QPainterPath | None:
        """None until a line that was asked for with `prepare` is ready."""
        return _OUTLINES.get(latex)

    def prepare(self, lines: Iterable[str]) -> None:
        self._wanted |= dict.fromkeys(line for line in lines if line not in _OUTLINES)
        if self._wanted and self._task is None:
            batch, self._wanted = list(self._wanted), {}
            self._task = Task(lambda progress: _typeset_all(batch, progress), self)
            self._task.progressed.connect(self._on_progress)
            self._task.finished.connect(self._on_finished)
            self._task.launch()

    def _on_progress(self) -> None:
        self.ready.emit()

    def _on_finished(self) -> None:
        self._task = None
        self.ready.emit()
        self.prepare(())


def _typeset_all(lines: list[str], progress: Progress) -> None:
    for done, latex in enumerate(lines):
        progress(done / len(lines))
        if latex in _OUTLINES:
            continue
        try:
            outline = typeset(latex)
        except ValueError:  # a plugin's mistyped equation is shown as it was written
            font, outline = QFont(), QPainterPath()
            font.setPixelSize(EM)
            outline.addText(0, 0, font, latex)
        _OUTLINES[latex] = outline
