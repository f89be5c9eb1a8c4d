"""The spectrogram of any one track."""

from typing import TYPE_CHECKING

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from nsica.display.spectrogram import spectrogram
from nsica_gui.outcome import Outcome
from nsica_gui.plotting import number, small_font
from nsica_gui.sound.listening import GROUPS, Group, track_names, waveforms_of
from nsica_gui.theme import blend, theme
from nsica_gui.timeline.panel import Panel
from nsica_gui.timeline.sketch import write

if TYPE_CHECKING:
    from nsica_gui.timeline.timeline import Timeline

LEVELS = (-45.0, 20.0)
MOST_COLUMNS = 600


class Spectrogram(Panel):
    title = "Spectrogram"
    help = "One track's power by frequency, against its own mean. Leaks show as a second pattern."
    axis_title = "kHz"

    def __init__(self, timeline: "Timeline") -> None:
        super().__init__(timeline)
        self._image = pg.ImageItem(axisOrder="col-major")
        self._colours = pg.ColorMap(None, [theme().paper, theme().text])
        self._drawn: object = None
        self.canvas.addItem(self._image, ignoreBounds=True)

    def plot_heights(self) -> tuple[float, float]:
        return 110, 240

    def choices(self, outcome: Outcome) -> list[str]:
        return list(_tracks(outcome))

    def refresh(self, outcome: Outcome | None) -> None:
        self._image.hide()
        super().refresh(outcome)

    def draw(self, outcome: Outcome) -> None:
        group, track = _tracks(outcome)[self.choice]
        waveforms, colours, (start, end) = waveforms_of(outcome, group), theme(), self.canvas.span
        assert waveforms is not None
        unit = 1000 if waveforms.rate >= 4000 else 1
        self.set_axis_title("kHz" if unit > 1 else "Hz")
        top = waveforms.rate / 2 / unit
        self.canvas.setRange(xRange=(start, end), yRange=(0, top))
        step = (end - start) / min(MOST_COLUMNS, self.canvas.pixels)
        count = int((min(end, waveforms.seconds) - start) / step + 1e-6)
        self._image.setVisible(count > 0)
        hue = {"outputs": outcome.hues, "sources": range(waveforms.channels)}.get(group)
        ink = colours.muted if hue is None else colours.source(hue[track])
        wanted = outcome.experiment, outcome.material, self.choice, start, step, count, ink, colours
        if count > 0 and wanted != self._drawn:
            self._drawn = wanted
            stops = [colours.paper, blend(ink, colours.paper, 0.35), ink, colours.text]
            self._colours = pg.ColorMap([0, 0.3, 0.65, 1], stops)
            levels = spectrogram(waveforms, track, start + (np.arange(count) + 0.5) * step)
            self._image.setImage(levels, levels=LEVELS, lut=self._colours.getLookupTable(nPts=256))
            self._image.setRect(QRectF(start, 0, count * step, top))

    def paint_readout(self, painter: QPainter, box: QRectF) -> None:
        bar = QRectF(box.left(), box.top() + 4, 8 * theme().scale, box.height() - 8)
        painter.fillRect(bar, self._colours.getGradient(bar.bottomLeft(), bar.topLeft()))
        painter.setFont(small_font())
        height = painter.fontMetrics().height()
        for level, top in zip(LEVELS, (box.bottom() - height, box.top()), strict=True):
            line = QRectF(bar.right() + 6, top, box.width() - bar.width() - 6, height)
            write(painter, line, f"{number(level).removesuffix('.0')} dB", theme().muted)


def _tracks(outcome: Outcome) -> dict[str, tuple[Group, int]]:
    """By name, the outputs first. A channel's name is the user's, and may repeat another."""
    tracks: dict[str, tuple[Group, int]] = {}
    for group in reversed(GROUPS):
        for track, name in enumerate(track_names(outcome, group)):
            tracks[f"{name} ({track + 1})" if name in tracks else name] = group, track
    return tracks
