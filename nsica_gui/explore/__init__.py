"""Sessions, lessons, sweeps and comparisons."""

from functools import partial
from pkgutil import resolve_name

from PySide6.QtWidgets import QWidget

from nsica_gui.explore.lessons import Lessons
from nsica_gui.explore.sessions import Sessions
from nsica_gui.window import Window

EXPLORERS = {
    "sweep": ("Sweep", "sweep_view:SweepView"),
    "comparison": ("Comparison", "comparison_view:ComparisonView"),
    "two-angles": ("Two-angle experiment", "two_angles_view:TwoAnglesView"),
}


def install(window: Window) -> None:
    Lessons(window, Sessions(window))
    for name, (title, location) in EXPLORERS.items():
        build = partial(_build, location, window)
        window.add_dock(name, title, build, place="Explore/docks").is_tall = True


def _build(location: str, window: Window) -> QWidget:
    return resolve_name(f"{__name__}.{location}")(window)
