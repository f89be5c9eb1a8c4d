"""The form that asks what to export, and where to."""

from collections.abc import Collection
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QDialogButtonBox,
    QFileDialog,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QPushButton,
    QVBoxLayout,
    QWidget,
)

from nsica.export import KINDS, planned_paths
from nsica_gui.outcome import Outcome
from nsica_gui.widgets import label


class ExportDialog(QDialog):
    def __init__(
        self, parent: QWidget, outcome: Outcome, folder: Path, ticked: Collection[str]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Export")
        self.setMinimumWidth(80 * self.fontMetrics().averageCharWidth())
        self.boxes: dict[str, QCheckBox] = {}
        grid = QGridLayout()
        grid.setHorizontalSpacing(24)
        for row, (kind, words) in enumerate(KINDS.items()):
            is_possible = kind != "scores" or outcome.recording.truth is not None
            box = self.boxes[kind] = QCheckBox(words)
            box.setEnabled(is_possible)
            box.setChecked(is_possible and kind in ticked)
            box.toggled.connect(self._refresh)
            first, *others = planned_paths(folder, [kind], outcome.view.layout.outputs)
            grid.addWidget(box, row, 0)
            grid.addWidget(label(first.name + ", …" * bool(others), "muted"), row, 1)
        self.place = QLineEdit(str(folder))
        self.place.setAccessibleName("Folder")
        self.place.textChanged.connect(self._refresh)
        browse = QPushButton("&Browse…", autoDefault=False)
        browse.clicked.connect(self._browse)
        where = QHBoxLayout()
        for widget in (label("Folder"), self.place, browse):
            where.addWidget(widget)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.go = buttons.addButton("Export", QDialogButtonBox.ButtonRole.AcceptRole)
        buttons.accepted.connect(self.accept)
        buttons.rejected.connect(self.reject)

        column = QVBoxLayout(self)
        column.addLayout(grid)
        column.addSpacing(8)
        column.addLayout(where)
        if not outcome.is_finished:
            column.addWidget(label("The rest of the run is computed first.", "muted"))
        column.addWidget(buttons)
        self.go.setDefault(True)
        self._refresh()

    @property
    def kinds(self) -> list[str]:
        return [kind for kind, box in self.boxes.items() if box.isChecked()]

    @property
    def folder(self) -> Path:
        return Path(self.place.text()).expanduser().absolute()

    def _browse(self) -> None:
        if chosen := QFileDialog.getExistingDirectory(self, "Export into", str(self.folder.parent)):
            self.place.setText(chosen)

    def _refresh(self) -> None:
        self.go.setEnabled(bool(self.kinds and self.place.text().strip()))
