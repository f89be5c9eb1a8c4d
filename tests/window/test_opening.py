"""Files in the window, and the `nsica-gui` command."""

import os
import subprocess
import sys
import threading

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QDragEnterEvent, QDropEvent, QImage
from PySide6.QtWidgets import QApplication, QFileDialog

from nsica.explore.experiment import Experiment
from nsica.files import FileInput
from nsica.scenes import PRESETS, render
from nsica_gui.app import main
from nsica_gui.window import Window
from tests.window.driving import LEFT, NO_KEYS, control, drawn, pick, press, status, trigger


@pytest.fixture
def files(tmp_path):
    recording = render(PRESETS["still"].model_copy(update={"seconds": 2}))
    signals = {
        "café & co": recording.samples,
        "left": recording.samples[:, 0],
        "right": recording.samples[:, 1],
        "truth": recording.truth.sources,
    }
    for name, samples in signals.items():
        soundfile.write(tmp_path / f"{name}.wav", samples, 16_000, "FLOAT")
    return {path.stem: path for path in tmp_path.iterdir()}


def drop(window, *paths):
    data = QMimeData()
    data.setUrls([QUrl.fromLocalFile(path) for path in paths])
    for kind in (QDragEnterEvent, QDropEvent):
        event = kind(QPointF(600, 300), Qt.DropAction.CopyAction, data, LEFT, NO_KEYS)
        QApplication.sendEvent(window.windowHandle(), event)


def test_dropped_mono_files_become_the_sensors(window, settle, files):
    drop(window, files["right"], files["left"])
    outcome = settle(window)
    np.testing.assert_allclose(outcome.recording.samples[:, 0], soundfile.read(files["left"])[0])
    assert outcome.is_finished
    assert "true mixing is unknown" in window.timeline.panels["error"].sentence
    assert "Not known" in window.timeline.panels["sources"].absence


def test_true_sources_score_an_opened_file(window, settle, files, monkeypatch):
    answers = [files["truth"], files["café & co"]]
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([str(answers.pop())], ""))
    press(window, "Ctrl+O")
    assert settle(window).scores is None
    assert "café & co" in window.windowHandle().title()
    trigger(window, "File", "Add true sources…")
    assert settle(window).scores.mean_sir > 15
    assert not window.timeline.panels["sources"].absence


@pytest.mark.parametrize(("name", "words"), [("left", "mono"), ("gone", "gone.wav")])
def test_a_bad_file_is_explained_and_the_work_survives(window, settle, qtbot, files, name, words):
    before = window.model.outcome
    window.model.seek(6)
    ghost = window.model.overlays.ghost
    with qtbot.waitSignal(window.model.failed, timeout=20_000):
        drop(window, files["left"].with_stem(name))
    assert settle(window) is before
    assert (window.model.cursor, window.model.overlays.ghost) == (6, ghost)
    assert words in window.banners.shown["error"].text
    assert control(window, "Scene").currentText() == PRESETS["paper"].title


def test_a_slow_load_shows_progress_and_escape_cancels_it(
    window, settle, qtbot, files, monkeypatch
):
    def endless(self, progress):
        while True:
            progress(0.25)
            threading.Event().wait(0.005)

    before = window.model.outcome
    monkeypatch.setattr(Experiment, "load", endless)
    drop(window, files["truth"])
    qtbot.waitUntil(lambda: status(window) == "Reading…")
    assert control(window, "Progress").value() == 250
    press(window, "Esc")
    assert settle(window) is before


def test_a_snapshot_needs_no_display(tmp_path, files):
    environment = {k: v for k, v in os.environ.items() if "DISPLAY" not in k and "QT_" not in k}
    picture = tmp_path / "window.png"
    command = [sys.executable, "-m", "nsica_gui", files["truth"], "--method", "natural-gradient"]
    command += ["--snapshot", picture, "--frame", "3", "--size", "1300x760"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    image = QImage(picture)
    assert (image.width(), image.height()) == (1300, 760)
    colours = {image.pixelColor(x, y).name() for x in range(300, 700, 5) for y in range(70, 500, 3)}
    assert {"#0072b2", "#d55e00"} <= colours


@pytest.mark.parametrize(
    "arguments", [["--scene", "nowhere"], ["--method", "magic"], ["--plugin", "gone.py"], []]
)
def test_bad_input_exits_with_one_line(arguments, tmp_path, capsys):
    picture = tmp_path / "kept.png"
    if not arguments:
        picture.write_text("mine")
    assert main([*arguments, "--snapshot", str(picture)]) == 2
    assert len(capsys.readouterr().err.splitlines()) == 1
    assert picture.read_text() == "mine" if not arguments else not picture.exists()


def test_many_named_channels_come_in_pages_and_stay_text(open_window, settle, tmp_path):
    names = [f"<b>lead {n}</b>" for n in range(1, 11)]
    random = np.random.default_rng(0)
    samples = random.laplace(size=(600, 2)) @ random.normal(size=(2, 10))
    np.savetxt(tmp_path / "leads.csv", samples, delimiter=",", header=",".join(names), comments="")
    window = open_window(FileInput(paths=(tmp_path / "leads.csv",), rate=250), "fastica")
    outcome, panel = settle(window), window.timeline.panels["mixtures"]
    pick(panel.chooser, "9 to 10")
    assert len(drawn(window, "mixtures")) == 2
    assert (panel.names, panel.note(outcome, 1)) == (("x9", "x10"), names[9])
    assert "&lt;b&gt;lead 10" in control(window, f"Mute {names[9]}").toolTip()


def test_the_window_fits_the_screen_and_no_key_means_two_things(open_window):
    window = open_window()
    keys = [key.toString() for one in window.findChildren(QAction) for key in one.shortcuts()]
    assert len(set(keys)) == len(keys) > 40
    fresh = Window(window.model.experiment)
    fresh.model.close()
    assert fresh.screen().availableGeometry().contains(fresh.rect())
    fresh.deleteLater()
