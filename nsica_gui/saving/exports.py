"""The File menu's ways of taking results out of the window."""

import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, QUrl
from PySide6.QtGui import QDesktopServices, QGuiApplication
from PySide6.QtWidgets import QFileDialog

from nsica import export
from nsica.display.narration import moment
from nsica.errors import InputError
from nsica.files import FileInput
from nsica_gui.asking import ask_for_path, ask_to_replace, attempt, confirm, usual_folder
from nsica_gui.outcome import Outcome
from nsica_gui.saving import pictures
from nsica_gui.saving.export_dialog import ExportDialog
from nsica_gui.waiting import wait_for, wait_until
from nsica_gui.widgets import literal
from nsica_gui.window import Window
from nsica_gui.worker import Cancelled

USUAL_KINDS = ("wav", "frames", "events", "labels")


def install(window: Window) -> None:
    Exports(window)


class Exports(QObject):
    def __init__(self, window: Window) -> None:
        super().__init__(window)
        self._window, self._model = window, window.model
        self._kinds = list(USUAL_KINDS)
        self._folder: Path | None = None

        def add(text: str, act: Callable[[], None], keys: str) -> None:
            window.menus.add("File/export", text, partial(attempt, window, act), keys)

        add("Save outputs as &WAV…", self._save_outputs, "Ctrl+Shift+E")
        add("E&xport…", self._export, "Ctrl+E")
        self._pictures = window.menus.submenu("File/export", "Save a p&icture of")
        self._pictures.aboutToShow.connect(self._list_pictures)
        add("Copy the P&ython lines", self._copy_lines, "Ctrl+Shift+C")
        self._model.opened.connect(self._forget)

    def _forget(self) -> None:
        self._folder = None
        self._window.banners.clear("export")

    def _outcome(self) -> Outcome:
        if self._model.outcome is None:
            raise InputError("There is nothing to export yet. Open a recording or a scene first.")
        if self._model.outcome.material.is_growing:
            raise InputError("The take is still being captured. Stop it, then export.")
        return self._model.outcome

    def _stem(self) -> str:
        source = self._model.experiment.input
        name = source.paths[0].stem if isinstance(source, FileInput) else source.title
        return re.sub(r"[^\w-]+", "_", name).strip("_")[:60] or "nsica"

    def _save_outputs(self) -> None:
        self._outcome()
        title = "Choose a folder for source_1.wav, source_2.wav, …"
        start = str(self._folder or usual_folder(self._window))
        if folder := QFileDialog.getExistingDirectory(self._window, title, start):
            self._write(Path(folder), ["wav"])

    def _export(self) -> None:
        folder = self._folder or usual_folder(self._window) / f"{self._stem()}_separated"
        dialog = ExportDialog(self._window, self._outcome(), folder, self._kinds)
        confirm(dialog)
        self._kinds = dialog.kinds
        self._write(dialog.folder, dialog.kinds)

    def _write(self, folder: Path, kinds: list[str]) -> None:
        window, self._folder = self._window, folder
        window.banners.clear("export")
        paths = export.planned_paths(folder, kinds, self._outcome().view.layout.outputs)
        export.require_free(paths, overwrite=True)
        overwrite = ask_to_replace(window, paths)
        outcome = self._outcome() if kinds == ["script"] else self._finish_run()
        writing = partial(export.export, outcome.for_export(), folder, kinds, overwrite)
        written = wait_for(window, f"Writing to {folder.name}", writing)
        what = written[0].name if len(written) == 1 else f"{len(written)} files"
        self._announce(f"Wrote {what} to {folder}.", folder)
        if not outcome.is_finished and kinds != ["script"]:
            reached = moment(outcome.seconds)
            text = f"The run failed at {reached}, so the files in {folder} end there."
            window.banners.post("export", text, "warning")

    def _finish_run(self) -> Outcome:
        model = self._model

        def share() -> float:
            outcome = model.outcome
            if model.is_settled:  # which it also is after a failure
                return 1.0
            if outcome is None or outcome.experiment != model.experiment:
                return 0.0
            return outcome.view.frames / outcome.total_frames

        if not model.is_moving:
            model.seek(model.cursor)  # takes up a run that was cancelled
        model.compute_all()
        try:
            wait_until(self._window, "Finishing the run", share)
        except Cancelled:
            model.pause()
            raise
        return self._outcome()

    def _copy_lines(self) -> None:
        QGuiApplication.clipboard().setText(export.python_lines(self._outcome().for_export()))
        self._window.banners.post("export", "The lines that reproduce this run are copied.")

    def _list_pictures(self) -> None:
        self._pictures.clear()
        for name, title in pictures.on_show(self._window).items():
            act = partial(attempt, self._window, partial(self._save_picture, name))
            self._pictures.addAction(f"{literal(title)}…", act)

    def _save_picture(self, name: str) -> None:
        window = self._window
        window.banners.clear("export")
        path = ask_for_path(window, "Save a picture", f"{self._stem()}_{name}.png", pictures.KINDS)
        pictures.save(window, name, path, overwrite=True)
        self._announce(f"Wrote {path}.", path.parent)

    def _announce(self, text: str, folder: Path) -> None:
        show = partial(QDesktopServices.openUrl, QUrl.fromLocalFile(folder))
        self._window.banners.clear("error")
        self._window.banners.post("export", text, "note", {"Show the folder": show})
