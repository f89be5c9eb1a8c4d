"""Results and pictures, taken out through the File menu."""

import errno
import os
import subprocess
import sys
import time
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile
from PySide6.QtGui import QGuiApplication, QImage

from nsica.errors import InputError
from nsica.export import bundle
from nsica_gui.saving import pictures
from tests.window.dialogs import answering, choose_file, replying
from tests.window.driving import click, press, trigger

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def window(open_window, settle):
    window = open_window(method=None)
    settle(window)
    return window


def into(folder, *kinds):
    def fill(dialog):
        for kind, box in dialog.boxes.items():
            box.setChecked(kind in kinds or not kinds)
        dialog.place.setText(str(folder))
        click(dialog.go)

    return fill


def test_a_paused_run_is_finished_and_written_in_every_kind(window, settle, tmp_path):
    whole = window.model.outcome.view.sources
    window.model.reset()
    window.model.seek(2)
    assert settle(window).view.frames == 3
    with answering(into(tmp_path / "é x")):
        trigger(window, "File", "Export…")
    written = {path.name for path in (tmp_path / "é x").iterdir()}
    assert {"source_2.flac", "frames.csv", "events.csv", "labels.txt", "reproduce.py"} < written
    assert np.array_equal(np.load(tmp_path / "é x" / "arrays.npz")["sources"], whole)
    assert f"{len(written)} files" in window.banners.shown["export"].text
    assert window.model.cursor == 2


def test_outputs_replace_files_only_by_consent(window, tmp_path, monkeypatch):
    earlier = tmp_path / "source_2.wav"
    earlier.write_text("precious")
    choose_file(monkeypatch, tmp_path)
    with answering(replying("Cancel")):
        trigger(window, "File", "Save outputs as WAV…")
    assert list(tmp_path.iterdir()) == [earlier] and earlier.read_text() == "precious"
    with answering(replying("Replace")):
        trigger(window, "File", "Save outputs as WAV…")
    output = window.model.outcome.view.sources[:, 1]
    assert np.corrcoef(soundfile.read(earlier)[0], output)[0, 1] > 0.99999


def test_cancel_leaves_no_file(window, tmp_path, monkeypatch, qtbot):
    def endless(path, samples, rate, gain, progress):
        path.write_text("half")
        while True:
            progress(0.5)
            time.sleep(0.005)

    monkeypatch.setattr(bundle, "write_sound", endless)
    choose_file(monkeypatch, tmp_path)
    with answering(lambda dialog: dialog.reject(), passing=()):
        trigger(window, "File", "Save outputs as WAV…")
    qtbot.waitUntil(lambda: not any(tmp_path.iterdir()))
    assert not window.banners.shown


def test_a_full_disk_is_told_and_leaves_the_earlier_file(window, tmp_path, monkeypatch):
    def refuse(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (tmp_path / "events.csv").write_text("precious")
    monkeypatch.setattr(os, "fsync", refuse)
    with answering(into(tmp_path, "wav", "events"), replying("Replace")):
        trigger(window, "File", "Export…")
    assert "No space left" in window.banners.shown["error"].text
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_the_copied_lines_reproduce_the_run(window):
    trigger(window, "File", "Copy the Python lines")
    names = {}
    exec(QGuiApplication.clipboard().text(), names)
    assert np.array_equal(names["result"].sources, window.model.outcome.view.sources)


def test_each_thing_on_show_is_pictured(window, settle, tmp_path):
    press(window, "D")
    settle(window)
    words = {"window": "Settings", "timeline": "Surprise", "width": "time (s)", "events": "stopped"}
    assert set(words) < set(pictures.on_show(window))
    for name, word in words.items():
        for kind in ("png", "svg"):
            pictures.save(window, name, tmp_path / f"{name}.{kind}")
        drawing, image = (
            ElementTree.parse(tmp_path / f"{name}.svg"),
            QImage(str(tmp_path / f"{name}.png")),
        )
        assert word in "".join(text.text or "" for text in drawing.iter(f"{SVG}text"))
        assert drawing.getroot().get("viewBox") == f"0 0 {image.width()} {image.height()}"
    assert QImage(str(tmp_path / "window.png")) == window.grab().toImage()


def test_a_picture_given_its_suffix_replaces_nothing_unasked(window, tmp_path, monkeypatch):
    (tmp_path / "plot.png").write_text("precious")
    choose_file(monkeypatch, tmp_path / "plot")
    menu = next(a.menu() for a in window.menus.menus["File"].actions() if "cture" in a.text())
    menu.aboutToShow.emit()
    outputs = next(action for action in menu.actions() if action.text() == "Outputs…")
    with answering(replying("Cancel")):
        outputs.trigger()
    assert (tmp_path / "plot.png").read_text() == "precious"
    with answering(replying("Replace")):
        outputs.trigger()
    assert QImage(str(tmp_path / "plot.png")).width() == window.timeline.view.width()


def test_the_command_draws_a_panel_as_svg(tmp_path):
    command = [sys.executable, "-m", "nsica_gui", "--method", "natural-gradient", "--snapshot"]
    subprocess.run([*command, tmp_path / "a.svg", "--panel", "mixtures"], check=True)
    words = [text.text for text in ElementTree.parse(tmp_path / "a.svg").iter(f"{SVG}text")]
    assert "Mixtures" in words and "Outputs" not in words


def test_a_wrong_panel_is_answered_with_the_right_ones(window):
    with pytest.raises(InputError, match=r"spectrogram.*events"):
        pictures.reveal(window, "nothing")
