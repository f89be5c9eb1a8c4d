"""The cursor's frame as a picture: its samples and columns, and each source's model."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from nsica_gui.docks import Area
from nsica_gui.window import Window


def install(window: Window) -> None:
    def build_geometry() -> QWidget:
        from nsica_gui.geometry.view import GeometryView

        return GeometryView(window.model)

    def build_source_model() -> QWidget:
        from nsica_gui.geometry.source_model import SourceModelView

        return SourceModelView(window.model)

    # A scatter needs height, which a dock along the bottom would otherwise take.
    window.setCorner(Qt.Corner.BottomRightCorner, Area.RightDockWidgetArea)
    window.add_dock("geometry", "Geometry", build_geometry, keys="G")
    window.add_dock("source-model", "Source model", build_source_model, keys="M")
