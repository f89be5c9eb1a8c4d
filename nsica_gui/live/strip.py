"""The controls of live input. They sit above the plots, and cannot be hidden during capture."""

from PySide6.QtWidgets import QFrame, QHBoxLayout, QPushButton, QSizePolicy

from nsica_gui.combo_box import ComboBox
from nsica_gui.icons import icon
from nsica_gui.live.meters import Meters
from nsica_gui.theme import appearance, blend, theme
from nsica_gui.widgets import label, named, tool_button


class Strip(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("live")
        self.setAccessibleName("Live input")
        self._is_capturing = False
        self.record = named(QPushButton())
        self.record.setProperty("role", "primary")
        self.devices = ComboBox("Input device", 24)
        self.devices.setMinimumWidth(110)
        self.devices.setPlaceholderText("No input")
        self.meters = Meters()
        self.state = label()
        self.state.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.state.setMinimumWidth(170)
        self.save = named(QPushButton("Save the take…"))
        self.dismiss = tool_button("Close live input", self.hide)
        row = QHBoxLayout(self)
        row.setContentsMargins(10, 4, 6, 4)
        row.setSpacing(8)
        for widget in (self.record, self.devices, self.meters, self.state, self.save, self.dismiss):
            row.addWidget(widget, widget is self.state)
        appearance().changed.connect(self._restyle)

    def show_mode(self, is_capturing: bool, has_take: bool) -> None:
        self._is_capturing = is_capturing
        self.record.setText("Stop" if is_capturing else "Record")
        self.devices.setEnabled(not is_capturing)
        self.dismiss.setVisible(not is_capturing)
        self.save.setVisible(has_take and not is_capturing)
        self._restyle()

    def _restyle(self) -> None:
        colours = theme()
        ground, state = colours.chrome, f"color: {colours.muted};"
        if self._is_capturing:
            ground = blend(colours.error, colours.paper, 0.16)
            state = f"color: {colours.error}; font-weight: 600;"
        self.setStyleSheet(
            f"#live {{ background: {ground}; border-bottom: 1px solid {colours.line}; }}"
            f"QLabel {{ {state} }}"
        )
        self.record.setMinimumWidth(self.fontMetrics().horizontalAdvance("Record") + 32)
        self.dismiss.setIcon(icon("close", colours.muted))
