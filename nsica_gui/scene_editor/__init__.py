"""Editing the scene by hand, with undo."""

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QToolButton, QWidget

from nsica_gui.docks import Area
from nsica_gui.scene_editor.draft import Draft
from nsica_gui.toolbar import toolbar_of
from nsica_gui.widgets import named, tooltip
from nsica_gui.window import Window


def install(window: Window) -> None:
    draft = Draft(window.model)
    draft.refused.connect(window.show_error)

    def build() -> QWidget:
        from nsica_gui.scene_editor.view import SceneEditor

        return SceneEditor(window, draft)

    def refresh() -> None:
        undo.setEnabled(draft.can_undo)
        redo.setEnabled(draft.can_redo)

    dock = window.add_dock(
        "scene", "Edit scene", build, Area.BottomDockWidgetArea, "E", "Explore/docks"
    )
    keys = QKeySequence.StandardKey
    undo = window.menus.add("Explore/edits", "&Undo scene edit", draft.undo, keys.Undo)
    redo = window.menus.add("Explore/edits", "&Redo scene edit", draft.redo, keys.Redo)
    draft.changed.connect(refresh)
    refresh()

    button = named(QToolButton(), "Edit scene")
    assert dock.action is not None
    dock.action.setIconText("Edit…")
    dock.action.setToolTip(tooltip("Edit scene (E): who plays what, when, and from where."))
    button.setDefaultAction(dock.action)
    bar = toolbar_of(window)
    bar.insertWidget(bar.actions()[1], button)  # beside the list of scenes
