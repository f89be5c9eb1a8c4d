"""The window, its timeline, a panel or a dock as a picture."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QBuffer, QPoint, QRect, QRectF, QSize, QThread
from PySide6.QtGui import QColor, QFontInfo, QImage, QImageWriter, QPainter, QPicture
from PySide6.QtSvg import QSvgGenerator
from PySide6.QtWidgets import QApplication

from nsica.errors import InputError
from nsica.export.atomic import atomic
from nsica_gui.theme import theme
from nsica_gui.timeline.registry import PANELS
from nsica_gui.timeline.timeline import Timeline
from nsica_gui.window import Window
from nsica_gui.worker import Task

KINDS = {".png": "PNG picture", ".svg": "SVG drawing", ".jpg": "JPEG picture"}
WINDOW, TIMELINE = "window", "timeline"
Paint = Callable[[QPainter], None]


def on_show(window: Window) -> dict[str, str]:
    """The titles of what can be pictured as things stand, by name."""
    panels = {name: panel.title for name, panel in window.timeline.panels.items()}
    docks = {name: dock.windowTitle() for name, dock in window.docks.items() if dock.isVisible()}
    timeline = {TIMELINE: "All panels on the time axis"} if panels else {}
    return {WINDOW: "The whole window"} | timeline | panels | docks


def reveal(window: Window, name: str) -> None:
    """Give a panel or a dock all the room that there is."""
    if name in PANELS:
        window.show_only([], [name])
    elif name in window.docks:
        window.show_only([name], list(window.timeline.panels))
    elif name not in (WINDOW, TIMELINE):
        names = ", ".join([WINDOW, TIMELINE, *PANELS, *window.docks])
        raise InputError(f"There is no panel {name!r}. Choose from: {names}.")


def come_to_rest(window: Window) -> None:
    """Handle events until all that was asked for is drawn. For use outside the event loop."""
    calm = 0
    while calm < 5:  # a few more turns let the layout settle too
        QApplication.processEvents()
        QThread.msleep(10)
        calm = calm + 1 if window.model.is_settled and not Task.any_running() else 0


def require_kind(path: Path) -> None:
    if path.suffix.lower() not in KINDS:
        raise InputError(f"{path} names no kind of picture. End it in {', '.join(KINDS)}.")


def save(window: Window, name: str, path: Path, overwrite: bool = False) -> None:
    """Write one of `on_show`, in the format that the suffix names."""
    require_kind(path)
    size, paint = _subject(window, name)
    draw = _as_svg if path.suffix.lower() == ".svg" else partial(_as_pixels, path.suffix[1:])
    data = draw(window, size, paint)
    with atomic(path, overwrite) as draft:
        draft.write_bytes(data)


def _as_svg(window: Window, size: QSize, paint: Paint) -> bytes:
    # Painted straight into an SVG, child widgets get their clips in the wrong places.
    recorded = QPicture()
    with QPainter(recorded) as painter:
        paint(painter)
    buffer, drawing = QBuffer(), QSvgGenerator(QSvgGenerator.SvgVersion.Svg11)  # 1.1 has clips
    drawing.setOutputDevice(buffer)
    drawing.setSize(size)
    drawing.setViewBox(QRect(QPoint(), size))
    drawing.setResolution(recorded.logicalDpiY())
    drawing.setTitle(window.model.title)
    drawing.setDescription("Drawn by nsica")
    with QPainter(drawing) as painter:
        painter.drawPicture(0, 0, recorded)
    # The system's name for its font may be an alias that no other program knows.
    alias, real = window.font().family(), QFontInfo(window.font()).family()
    text = bytes(buffer.data().data()).decode()
    return text.replace(f'font-family="{alias}"', f'font-family="{real}, sans-serif"').encode()


def _as_pixels(kind: str, window: Window, size: QSize, paint: Paint) -> bytes:
    image = QImage(size * window.devicePixelRatio(), QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(window.devicePixelRatio())
    image.fill(QColor(theme().paper))
    with QPainter(image) as painter:
        paint(painter)
    buffer = QBuffer()
    writer = QImageWriter(buffer, kind.lower().encode())
    if not writer.write(image):
        raise InputError(f"The picture could not be drawn: {writer.errorString()}.")
    return bytes(buffer.data().data())


def _subject(window: Window, name: str) -> tuple[QSize, Paint]:
    timeline = window.timeline
    if name != TIMELINE and name not in timeline.panels:
        widget = window if name == WINDOW else window.docks[name]
        return widget.size(), lambda painter: widget.render(painter, QPoint())
    timeline.refresh()
    box = QRectF()
    for panel in timeline.panels.values() if name == TIMELINE else [timeline.panels[name]]:
        box = box.united(panel.geometry())
    box.setHeight(box.height() + timeline.ruler.needed_height())
    return box.size().toSize(), partial(_paint_panels, timeline, box)


def _paint_panels(timeline: Timeline, box: QRectF, painter: QPainter) -> None:
    """The time axis is borrowed for the foot of the picture."""
    target, home = QRectF(0, 0, box.width(), box.height()), timeline.ruler.geometry()
    painter.fillRect(target, QColor(theme().paper))
    timeline.ruler.arrange(box.width(), box.bottom())
    timeline.view.scene().render(painter, target, box)
    timeline.ruler.arrange(home.width(), home.bottom())
    for panel in timeline.panels.values():
        corner = panel.chooser.pos()
        if panel.chooser.isVisible() and box.contains(panel.geometry()):
            panel.chooser.render(painter, corner - box.topLeft().toPoint())
