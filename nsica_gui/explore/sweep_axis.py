"""The choice of one setting to sweep, and of its range."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLineEdit, QSpinBox, QWidget

from nsica.errors import InputError
from nsica.explore.experiment import Experiment
from nsica.explore.sweep import Axis
from nsica.settings import Declaration
from nsica_gui.combo_box import ComboBox
from nsica_gui.fields import plain_number
from nsica_gui.widgets import column, label, row

FIRST_CHOICES = ("forgetting", "frame_seconds")
USUAL_RANGES = {
    "frame_seconds": (0.05, 1),
    "n_sources": (1, 4),
    "seed": (0, 6),
    "scene.seed": (0, 6),
    "scene.snr": (0, 60),
    "scene.speed": (0, 3),
    "scene.seconds": (2, 20),
}
"""Where a setting's whole range would take long, or say little."""


def knob_title(name: str, knob: Declaration) -> str:
    group = name.rpartition(".")[0]
    title = f"{group.capitalize()}: {knob.title.lower()}" if group else knob.title
    return title + (knob.unit and f" ({knob.unit})")


class AxisChooser(QWidget):
    def __init__(self, caption: str, which: str, is_optional: bool) -> None:
        super().__init__()
        self._knobs: dict[str, Declaration] = {}
        self._is_optional = is_optional
        self.caption = label(caption)
        self.setting = ComboBox(f"{which} setting", 8)
        self.setting.activated.connect(self._fill_range)
        self.low, self.high = QLineEdit(), QLineEdit()
        self.count = QSpinBox(minimum=2, maximum=100, value=7, suffix=" values")
        for name, box in {"from": self.low, "to": self.high, "values": self.count}.items():
            box.setAccessibleName(f"{which} setting, {name}")
        for box in (self.low, self.high):
            box.setAlignment(Qt.AlignmentFlag.AlignRight)
            box.setMinimumWidth(36)
        self._range = row(label("from"), self.low, label("to"), self.high, self.count)
        choice = row(self.caption, self.setting, stretched=self.setting)
        column(self, choice, self._range, margin=0, spacing=4)

    def offer(self, knobs: dict[str, Declaration]) -> None:
        """List these settings, and keep the chosen one if it is among them."""
        if knobs == self._knobs:
            return
        chosen = self.setting.currentData()
        is_kept = chosen in knobs and knobs[chosen] == self._knobs[chosen]
        self._knobs = knobs
        self.setting.clear()
        if self._is_optional:
            self.setting.addItem("nothing else", "")
        for name in sorted(knobs, key=lambda name: ("." in name, knobs[name].advanced)):
            self.setting.add(knob_title(name, knobs[name]), name, knobs[name].help)
        usual = "" if self._is_optional else next(n for n in FIRST_CHOICES if n in knobs)
        self.setting.setCurrentIndex(self.setting.findData(chosen if chosen in knobs else usual))
        if not is_kept:
            self._fill_range()

    def axis(self, experiment: Experiment) -> Axis | None:
        name = self.setting.currentData()
        if not name:
            return None
        if self._range.isHidden():
            return Axis.spanning(experiment, name)
        knob = self._knobs[name]
        try:
            low, high = (float(plain_number(box.text())) for box in (self.low, self.high))
        except ValueError:
            raise InputError(f"Give two numbers as the range of {knob.title.lower()}.") from None
        return Axis.spanning(experiment, name, low, high, self.count.value())

    def _fill_range(self) -> None:
        name = self.setting.currentData()
        knob = self._knobs.get(name)
        self._range.setVisible(knob is not None and knob.kind in (int, float))
        if knob is not None:
            ends = USUAL_RANGES.get(name, (knob.low, knob.high))
            for box, end in zip((self.low, self.high), ends, strict=True):
                box.setText("" if end is None else f"{end:.10g}")
