"""Opening recordings, and the true sources to score them by."""

from pathlib import Path

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QFileDialog

from nsica.files import SUFFIXES
from nsica_gui.window import Window


def install(window: Window) -> None:
    model, add = window.model, window.menus.add

    def open_files() -> None:
        title = "Open one multichannel file, or a mono file for each sensor"
        window.open_paths(ask_for_files(window, title, tuple(window.openers)))

    def add_truth() -> None:
        paths = ask_for_files(window, "Add the true sources, to score the outputs against")
        if paths and model.files is not None:
            scored = model.files.model_copy(update={"truth_paths": tuple(paths)})
            model.revise(model.experiment.model_copy(update={"input": scored}))

    def refresh() -> None:
        truth.setEnabled(model.files is not None)
        # Qt reads "[*]" in a title as the place for its mark of unsaved work.
        window.setWindowTitle(f"{model.title.replace('[*]', '[*][*]')}[*] — nsica")

    add("File/open", "&Open…", open_files, QKeySequence.StandardKey.Open)
    truth = add("File/open", "Add &true sources…", add_truth)
    add("File/quit", "&Quit", window.close, "Ctrl+Q").setMenuRole(QAction.MenuRole.QuitRole)
    model.experiment_changed.connect(refresh)
    refresh()


def ask_for_files(window: Window, title: str, more_suffixes: tuple[str, ...] = ()) -> list[Path]:
    """Ask for files of the kinds that can be read, starting where the current ones are."""
    groups = {name: " ".join(f"*.{s}" for s in suffixes) for name, suffixes in SUFFIXES.items()}
    everything = " ".join([*groups.values(), *(f"*{suffix}" for suffix in more_suffixes)])
    groups = {"All that nsica reads": everything, **groups, "All files": "*"}
    kinds = [f"{name} ({patterns})" for name, patterns in groups.items()]
    folder = window.model.files.paths[0].parent if window.model.files else ""
    names, _ = QFileDialog.getOpenFileNames(window, title, str(folder), ";;".join(kinds))
    return [Path(name) for name in names]
