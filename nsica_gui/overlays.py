"""The runs that are drawn beside the current one: the ghost and the pinned."""

from PySide6.QtCore import QObject, Signal

from nsica.errors import InputError
from nsica.explore.session import MAX_PINS
from nsica_gui.outcome import Outcome, Pin


class Overlays(QObject):
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.ghost: Outcome | None = None
        """The run before the last change."""
        self.pins: tuple[Pin, ...] = ()

    def set_ghost(self, outcome: Outcome | None) -> None:
        self.ghost = outcome
        self.changed.emit()

    def pin(self, name: str, outcome: Outcome) -> None:
        if len(self.pins) >= MAX_PINS:
            raise InputError(f"{MAX_PINS} runs are pinned already. Remove one to make room.")
        self.set_pins((*self.pins, Pin(name, outcome)))

    def set_pins(self, pins: tuple[Pin, ...]) -> None:
        self.pins = pins
        self.changed.emit()
