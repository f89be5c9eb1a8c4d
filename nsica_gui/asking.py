"""Questions that must be answered before the work goes on, and actions that may ask them."""

from collections.abc import Callable, Mapping
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QFileDialog, QMessageBox, QWidget

from nsica.errors import InputError
from nsica_gui.window import Window
from nsica_gui.worker import Cancelled

Role = QMessageBox.ButtonRole


def attempt(window: Window, act: Callable[[], object]) -> bool:
    """Return whether `act` went through. A refusal is shown in the window; Cancel is silent."""
    try:
        act()
    except Cancelled:
        return False
    except (InputError, OSError, MemoryError) as error:
        window.show_error(error)
        return False
    return True


def confirm(dialog: QDialog) -> None:
    """Show `dialog`, and raise `Cancelled` unless it is accepted."""
    is_accepted = dialog.exec()
    dialog.deleteLater()
    if not is_accepted:
        raise Cancelled


def ask(parent: QWidget, question: str, answers: Mapping[str, Role]) -> str:
    """Return the answer chosen, or raise `Cancelled`, which is also what Enter does."""
    box = QMessageBox(QMessageBox.Icon.Warning, "nsica", question, parent=parent)
    box.setTextFormat(Qt.TextFormat.PlainText)
    buttons = {answer: box.addButton(answer, role) for answer, role in answers.items()}
    box.setDefaultButton(box.addButton(QMessageBox.StandardButton.Cancel))
    box.exec()
    box.deleteLater()
    for answer, button in buttons.items():
        if box.clickedButton() is button:
            return answer
    raise Cancelled


def ask_to_replace(parent: QWidget, paths: list[Path]) -> bool:
    """Return whether any of `paths` exists, having got leave to replace those that do."""
    taken = [path.name for path in paths if path.exists()]
    if taken:
        names = ", ".join(taken[:6]) + f" and {len(taken) - 6} more" * (len(taken) > 6)
        question = f"Replace {names} in {paths[0].parent}?"
        ask(parent, question, {"Replace": Role.DestructiveRole})
    return bool(taken)


def ask_for_path(window: Window, title: str, name: str, kinds: Mapping[str, str]) -> Path:
    """A file that may be written, even if it exists. `kinds` maps suffixes to descriptions."""
    filters = {f"{words} (*{suffix})": suffix for suffix, words in kinds.items()}
    start = str(usual_folder(window) / name)
    text, chosen = QFileDialog.getSaveFileName(window, title, start, ";;".join(filters))
    if not text:
        raise Cancelled
    path = Path(text)
    if path.suffix.lower() not in kinds:
        # The dialog asked about replacing the name as typed, not this one.
        path = path.with_name(path.name + filters.get(chosen, next(iter(kinds))))
        ask_to_replace(window, [path])
    return path


def usual_folder(window: Window) -> Path:
    """Beside the files that are open, or else the user's home."""
    files = window.model.files
    return Path.home() if files is None else files.paths[0].absolute().parent
