"""A frame in slow motion, one factor update at a time."""

from collections.abc import Callable
from functools import partial

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QWidget

from nsica_gui.docks import Area
from nsica_gui.inside.stepper import stepper_of
from nsica_gui.window import Window


def install(window: Window) -> None:
    stepper = stepper_of(window.model)

    def build() -> QWidget:
        from nsica_gui.inside.view import InsideView

        return InsideView(window.model, actions)

    def in_view(act: Callable[[], None]) -> None:
        dock.set_open()
        act()

    def add(text: str, act: Callable[[], None], keys: str) -> QAction:
        return window.menus.add("Run/updates", text, partial(in_view, act), keys)

    dock = window.add_dock("inside", "Inside a frame", build, Area.BottomDockWidgetArea, "I")
    actions = {
        "start": add("First update of the frame", partial(stepper.choose, 0), "{"),
        "back": add("Previous update", partial(stepper.step, -1), "[; Shift+Left"),
        "forward": add("Next &update", partial(stepper.step, 1), "]; Shift+Right"),
        "end": add("Last update of the frame", partial(stepper.choose, None), "}"),
    }
