"""The way in to live input. The sound libraries are loaded only once the user asks for it."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from nsica_gui.window import Window

if TYPE_CHECKING:
    from nsica_gui.live.recorder import Recorder


def install(window: Window) -> None:
    LiveInput(window)


class LiveInput(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window = window
        self.recorder: Recorder | None = None
        window.menus.add("File/open", "&Live input…", self.show, "Ctrl+L")

    def show(self) -> None:
        try:
            from nsica_gui.live.recorder import Recorder
        except ImportError as error:
            text = f"No live input: a system library for sound is missing ({error})."
            self._window.banners.post("live", text, "error")
            return
        self.recorder = self.recorder or Recorder(self._window)
        self.recorder.show()
