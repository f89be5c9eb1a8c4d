"""Redraw the pictures in docs/images. It needs no display."""

import os
import tempfile
from pathlib import Path

import soundfile
from PIL import Image
from PySide6.QtCore import QLoggingCategory
from PySide6.QtWidgets import QApplication

from nsica.explore.experiment import Experiment
from nsica.scenes import PRESETS, render
from nsica_gui.diagnosis.findings import Findings
from nsica_gui.inside.stepper import stepper_of
from nsica_gui.model import END
from nsica_gui.saving.pictures import come_to_rest
from nsica_gui.theme import appearance
from nsica_gui.window import Window

FOLDER = Path(__file__).resolve().parent.parent / "docs" / "images"
SIZE = (1360, 820)


def first_screen(window: Window, scratch: Path) -> None:
    window.docks["geometry"].set_open()
    window.model.compute_all()
    window.model.seek(14)


def teaching(window: Window, scratch: Path) -> None:
    window.model.open(Experiment(input=PRESETS["sway"], method="nb-ica"), at=1.0)
    window.show_only(["geometry", "source-model", "inside"], ["mixtures", "outputs", "paths"])
    window.model.compute_all()
    come_to_rest(window)
    stepper_of(window.model).choose(2)


def diagnosing(window: Window, scratch: Path) -> None:
    """A scene that went through a file, so that the window has no truth."""
    recording = render(PRESETS["spare"])
    soundfile.write(scratch / "meeting.wav", recording.samples, round(recording.rate), "FLOAT")
    window.open_paths([scratch / "meeting.wav"])
    window.model.seek(END)
    come_to_rest(window)
    window.findChild(Findings).diagnose()


PICTURES = {"window": first_screen, "teaching": teaching, "diagnosing": diagnosing}


def main() -> None:
    FOLDER.mkdir(exist_ok=True)
    appearance().choose("light")
    for name, arrange in PICTURES.items():
        window = Window(Experiment(input=PRESETS["paper"]))
        window.resize(*SIZE)
        window.show()
        with tempfile.TemporaryDirectory() as scratch:
            arrange(window, Path(scratch))
            come_to_rest(window)
        picture = Image.fromqpixmap(window.grab()).convert("RGB")
        picture.quantize(dither=Image.Dither.NONE).save(FOLDER / f"{name}.png", optimize=True)
        window.model.close()


if __name__ == "__main__":
    os.environ["QT_QPA_PLATFORM"] = "offscreen"
    QLoggingCategory.setFilterRules("default.warning=false")  # Qt's notes on having no screen
    application = QApplication([])
    main()
