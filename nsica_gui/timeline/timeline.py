"""The stack of panels on one time axis, and the span of time that they show."""

from collections.abc import Iterable

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QGraphicsScene, QScrollBar, QVBoxLayout, QWidget

from nsica_gui.model import Workbench
from nsica_gui.sound.listening import Listening
from nsica_gui.theme import appearance, theme
from nsica_gui.timeline.gestures import Gestures
from nsica_gui.timeline.panel import Panel
from nsica_gui.timeline.registry import DEFAULT_PANELS, PANELS
from nsica_gui.timeline.ruler import Ruler
from nsica_gui.timeline.sketch import gutters
from nsica_gui.widgets import Scroller, named

FEWEST_SAMPLES = 16
LIVE_SECONDS = 10.0
SCROLL_STEPS = 1_000_000


class Timeline(QWidget):
    panels_changed = Signal()

    def __init__(self, model: Workbench, listening: Listening) -> None:
        super().__init__()
        self.model = model
        self.listening = listening
        self.span = (0.0, 1.0)
        """The first and last second on show."""
        self.panels: dict[str, Panel] = {}
        """Those on show, from the top."""
        self._built: dict[str, Panel] = {}
        self._is_whole = True
        self._followed = 0.0
        self._fitted: object = None

        self.view = pg.GraphicsView()
        self.view.setOptimizationFlag(pg.GraphicsView.OptimizationFlag.DontAdjustForAntialiasing)
        self.view.setAccessibleName("Timeline")
        self.view.viewport().installEventFilter(Gestures(self))
        self.view.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.ruler = Ruler(self)
        self.view.scene().addItem(self.ruler)
        self.scroller = Scroller(self.view)
        self.scroller.viewport().installEventFilter(self)
        self.scroller.verticalScrollBar().valueChanged.connect(self._place_ruler)
        self._pan_bar = named(QScrollBar(Qt.Orientation.Horizontal), "Time on show")
        self._pan_bar.actionTriggered.connect(self._on_pan_bar)
        column = QVBoxLayout(self)
        column.setContentsMargins(0, 0, 0, 0)
        column.setSpacing(0)
        column.addWidget(self.scroller)
        column.addWidget(self._pan_bar)
        self._pan_bar.hide()
        self.setFocusProxy(self.view)

        self._redraw = QTimer(self, singleShot=True, interval=0)
        self._redraw.timeout.connect(self.refresh)
        model.opened.connect(self.show_all)
        model.outcome_changed.connect(self.refresh)
        model.overlays.changed.connect(self.invalidate)
        model.cursor_changed.connect(self._on_cursor)
        listening.player.changed.connect(self._on_cursor)
        listening.player.changed.connect(self._on_playhead)
        listening.player.moved.connect(self._on_playhead)
        appearance().changed.connect(self._restyle)
        self.show_panels(DEFAULT_PANELS)

    @property
    def seconds(self) -> float:
        """The length of the time axis."""
        outcome = self.model.outcome
        return self.span[1] if outcome is None else outcome.recording.seconds

    def show_panels(self, names: Iterable[str]) -> None:
        """Show just these entries of `PANELS`."""
        wanted = set(names)
        for panel in self.panels.values():
            panel.hide()
        self.panels = {}
        for name, kind in PANELS.items():
            if name in wanted:
                if name not in self._built:
                    self._built[name] = kind(self)
                    self.view.scene().addItem(self._built[name])
                self.panels[name] = self._built[name]
                self.panels[name].show()
        self._restyle()
        self.panels_changed.emit()

    def set_panel_shown(self, name: str, is_shown: bool) -> None:
        self.show_panels({*self.panels, name} if is_shown else set(self.panels) - {name})
        if is_shown:
            QTimer.singleShot(0, self, lambda: self._reveal(name))

    def set_span(self, start: float, end: float) -> None:
        outcome, whole = self.model.outcome, self.seconds
        if outcome is not None and whole > 0:
            length = min(max(end - start, FEWEST_SAMPLES / outcome.recording.rate), whole)
            start = min(max(start, 0.0), whole - length)
            self.span, self._is_whole = (start, start + length), length >= whole
            self.invalidate()

    def show_all(self) -> None:
        self._is_whole = True
        self.invalidate()

    def zoom(self, factor: float, about: float | None = None) -> None:
        """Multiply the span by `factor`, holding the time `about` (or the cursor) in place."""
        start, end = self.span
        about = min(max(self.model.cursor_seconds, start), end) if about is None else about
        self.set_span(about + factor * (start - about), about + factor * (end - about))

    def pan(self, seconds: float) -> None:
        self.set_span(self.span[0] + seconds, self.span[1] + seconds)

    def seconds_at(self, x: float) -> float:
        (start, end), (left, right) = self.span, gutters()
        return start + (end - start) * (x - left) / max(1, self.view.width() - left - right)

    def invalidate(self) -> None:
        """Redraw once the events that are waiting have been handled."""
        self._redraw.start()

    def refresh(self) -> None:
        self._redraw.stop()
        outcome = self.model.outcome
        if outcome is not None and self._is_whole and outcome.material.is_growing:
            end = max(self.seconds, LIVE_SECONDS)
            self.span = (end - LIVE_SECONDS, end)
        elif outcome is not None and (self._is_whole or self.span[1] > self.seconds):
            self.span, self._is_whole = (0.0, self.seconds or 1.0), True
        for panel in self.panels.values():
            panel.refresh(outcome)
        self.ruler.refresh()
        self._fit_panels()
        self._on_playhead()
        self._pan_bar.setVisible(not self._is_whole)
        if not self._is_whole:
            first, last = (round(SCROLL_STEPS * at / self.seconds) for at in self.span)
            self._pan_bar.setRange(0, SCROLL_STEPS - (last - first))
            self._pan_bar.setPageStep(max(1, last - first))
            self._pan_bar.setSingleStep(max(1, (last - first) // 10))
            self._pan_bar.setValue(first)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._fit_panels()
        return False

    def _fit_panels(self) -> None:
        """Give each panel its least height, and share out the rest."""
        size = self.scroller.viewport().size()
        panels = list(self.panels.values())
        needs = [(p.heading, p.sentence, p.absence, p.plot_heights()) for p in panels]
        if self._fitted == (size, needs):
            return
        self._fitted = size, needs
        plots = [(0.0, 0.0) if panel.absence else panel.plot_heights() for panel in panels]
        least = [
            panel.header_height(size.width()) + plot[0]
            for panel, plot in zip(panels, plots, strict=True)
        ]
        spare = size.height() - self.ruler.needed_height() - sum(least)
        share = max(0.0, spare) / max(1.0, sum(plot[1] for plot in plots))
        heights = [int(need + share * plot[1]) for need, plot in zip(least, plots, strict=True)]
        top = 0
        for panel, height in zip(panels, heights, strict=True):
            panel.setGeometry(0, top, size.width(), height)
            panel.arrange()
            top += height
        self.view.setMinimumHeight(top + self.ruler.needed_height())
        self._place_ruler()
        self.invalidate()

    def _place_ruler(self) -> None:
        port = self.scroller.viewport()
        self.ruler.arrange(port.width(), self.scroller.verticalScrollBar().value() + port.height())
        for panel in self.panels.values():
            panel.place_widgets()

    def _reveal(self, name: str) -> None:
        if name in self.panels:
            box = self.panels[name].geometry()
            margin = box.height() / 2 + self.ruler.needed_height()
            self.scroller.ensureVisible(0, round(box.center().y()), 0, round(margin))

    def _restyle(self) -> None:
        self.view.setBackground(theme().paper)
        for panel in self.panels.values():
            panel.restyle()
        self._fitted = None
        self.refresh()

    def _on_cursor(self) -> None:
        for panel in self.panels.values():
            panel.refresh_cursor()
        if self.sender() is self.model and not self.listening.player.is_playing:
            self._follow(self.model.cursor_seconds)

    def _on_playhead(self) -> None:
        for panel in self.panels.values():
            panel.refresh_playhead()
        if self.listening.player.is_playing:
            self._follow(self.listening.player.seconds)

    def _follow(self, seconds: float) -> None:
        """Turn the page when a mark runs off it, unless the user has panned away from the mark."""
        (start, end), outcome = self.span, self.model.outcome
        slack = 0 if outcome is None or self.model.is_running else outcome.view.frame_seconds
        was_in_view, is_in_view = (start <= at <= end + slack for at in (self._followed, seconds))
        if was_in_view and not is_in_view and not self._is_whole:
            self.pan(seconds - start - 0.1 * (end - start))
        self._followed = seconds

    def _on_pan_bar(self) -> None:
        self.pan(self.seconds * self._pan_bar.sliderPosition() / SCROLL_STEPS - self.span[0])
