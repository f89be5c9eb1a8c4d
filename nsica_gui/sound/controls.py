"""The Listen menu and its corner of the toolbar."""

from functools import partial

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QSizePolicy, QWidget

from nsica.display.narration import moment
from nsica_gui.icons import icon
from nsica_gui.sound.listening import GROUPS, track_names
from nsica_gui.sound.player import WHOLE
from nsica_gui.theme import appearance
from nsica_gui.toolbar import add_button, toolbar_of
from nsica_gui.widgets import label
from nsica_gui.window import Window

SKIP_SECONDS = 2.0


def install(window: Window) -> None:
    Controls(window)


class Controls(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        listening = self._listening = window.listening
        add, player = window.menus.add, listening.player
        self._play = add("Listen/transport", "&Play or pause sound", self._toggle, "P")
        self._loop = add("Listen/transport", "&Loop", self._set_looping, "L", checked=False)
        add("Listen/transport", "Skip &back", partial(self._skip, -SKIP_SECONDS), ",")
        add("Listen/transport", "Skip &forward", partial(self._skip, SKIP_SECONDS), ".")
        add("Listen/tracks", "&Next track", partial(self._switch, 1), "Down")
        add("Listen/tracks", "P&revious track", partial(self._switch, -1), "Up")
        for group, key in zip(GROUPS, "SXY", strict=True):
            add("Listen/tracks", f"All {group} not muted", partial(listening.play, group), key)

        bar = toolbar_of(window)
        gap = QWidget()
        gap.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
        bar.addWidget(gap)
        self._heard = label(role="muted")
        bar.addWidget(self._heard)
        add_button(bar, self._play)
        add_button(bar, self._loop)

        listening.changed.connect(self._refresh)
        player.moved.connect(self._show_heard)
        player.silenced.connect(lambda why: window.banners.post("sound", why, "warning"))
        appearance().changed.connect(self._refresh)
        self._refresh()

    def _toggle(self) -> None:
        if self._listening.player.is_playing:
            self._listening.player.pause()
        else:
            self._listening.resume()

    def _set_looping(self, is_on: bool) -> None:
        self._listening.player.set_loop(WHOLE if is_on else None)

    def _skip(self, seconds: float) -> None:
        player = self._listening.player
        player.seek(min(player.seconds + seconds, self._window.timeline.seconds))

    def _switch(self, step: int) -> None:
        outcome, listening = self._window.model.outcome, self._listening
        if outcome is not None:
            tracks = [(g, n) for g in GROUPS for n in range(len(track_names(outcome, g)))]
            now = listening.group, listening.solo or 0
            row = tracks.index(now) + step if now in tracks else 0
            listening.play(*tracks[row % len(tracks)])

    def _refresh(self) -> None:
        player = self._listening.player
        self._play.setIcon(icon("pause" if player.is_playing else "sound"))
        self._loop.setIcon(icon("loop"))
        self._loop.setChecked(player.loop is not None)
        if player.is_playing:
            self._window.banners.clear("sound")
        self._show_heard()

    def _show_heard(self) -> None:
        player = self._listening.player
        heard = f"{self._listening.name[:14]}  {moment(player.seconds)}"
        self._heard.setText(heard if player.is_playing else "Listen")
