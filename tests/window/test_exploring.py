"""The sweep, the comparison and the two-angle experiment."""

import csv
import subprocess
import sys

import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QFileDialog

from nsica.scenes import PRESETS
from nsica_gui.theme import appearance
from tests.window.driving import LEFT, NO_KEYS, click, control, pick, trigger

SHORT = PRESETS["voices"].model_copy(update={"seconds": 1.0})
PATIENCE = 200_000


@pytest.fixture
def window(open_window, settle):
    window = open_window(SHORT)
    settle(window)
    return window


@pytest.fixture
def finish(qtbot):
    return lambda runner: qtbot.waitUntil(lambda: not runner.is_busy, timeout=PATIENCE)


@pytest.fixture
def save_in(monkeypatch, tmp_path):
    def choose(name):
        monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / name), ""))
        return tmp_path / name

    return choose


def view_of(window, title, name):
    trigger(window, "Explore", title)
    QTest.qWait(10)
    return window.docks[name].view


def test_a_sweep_is_drawn_opened_exported_and_cancelled(window, settle, finish, qtbot, save_in):
    view = view_of(window, "Sweep", "sweep")
    pick(view.first.setting, "Scene: signal to noise (dB)")
    view.first.count.setValue(3)
    view.seeds.setValue(2)
    click(view.runner.button)
    finish(view.runner)
    assert view.plot.heights.shape == (3, 2) and (np.diff(view.plot.heights, axis=0) > 0).all()
    assert view.reading.text().startswith(f"Best at 60: {view.plot.heights[2].mean():.1f} ±")

    qtbot.wait(20)
    QTest.mouseClick(view.plot.viewport(), LEFT, NO_KEYS, view.plot.pixel_of((1, 1)))
    opened = settle(window)
    assert (opened.experiment.input.snr, opened.experiment.input.seed) == (30, 1)
    assert opened.scores.mean_sir == pytest.approx(view.plot.heights[1, 1])
    path = save_in("sweep.csv")
    click(view.export)
    rows = list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))
    assert [float(row["sir"]) for row in rows] == pytest.approx(view.plot.heights.ravel(), rel=1e-4)

    pick(view.second.setting, "Forgetting")
    view.second.count.setValue(50)
    click(view.runner.button)
    qtbot.waitUntil(lambda: bool(np.isfinite(view.plot.heights).any()), timeout=PATIENCE)
    assert view.runner.button.text() == "Cancel" and view.plot.heights.shape == (3, 50, 2)
    click(view.runner.button)
    finish(view.runner)
    assert 0 < np.isfinite(view.plot.heights).sum() < 300
    QTest.mouseClick(view.plot.viewport(), LEFT, NO_KEYS, view.plot.pixel_of((2, 49, 0)))
    assert settle(window).plan.settings.forgetting == 1 and window.model.experiment.input.snr == 60


@pytest.mark.parametrize(("high", "complaint"), [("x", "two numbers"), ("7", "forgetting")])
def test_a_bad_range_is_refused(window, high, complaint):
    view = view_of(window, "Sweep", "sweep")
    view.first.high.setText(high)
    click(view.runner.button)
    assert complaint in window.banners.shown["error"].text and not view.runner.is_busy


def test_what_a_spawned_worker_imports_holds_no_qt():
    """It imports the command's own module again, and then the library's workers."""
    code = "import sys, nsica_gui.app, nsica.explore.workers; sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def tick_only(table, *methods):
    for name, row in table.rows.items():
        row.setCheckState(0, Qt.CheckState.Checked if name in methods else Qt.CheckState.Unchecked)


def test_a_comparison_is_tabulated_heard_opened_and_reported(
    window, settle, finish, save_in, monkeypatch, qtbot
):
    heard = []
    monkeypatch.setattr(window.listening.player, "play", heard.append)
    view = view_of(window, "Comparison", "comparison")
    table = view.table
    tick_only(table)
    click(view.runner.button)
    assert "at least one method" in window.banners.shown["error"].text
    tick_only(table, "nb-ica", "fastica")
    click(view.runner.button)
    finish(view.runner)
    assert table.rows["nb-ica"].text(1) == f"{window.model.outcome.scores.mean_sir:.1f}"
    assert table.rows["fastica"].text(0) == "FastICA (batch)"
    assert float(table.topLevelItem(0).text(1)) >= float(table.topLevelItem(1).text(1))
    for is_projector in (False, True):
        appearance().choose(is_projector=is_projector)
        QTest.qWait(20)
        qtbot.waitUntil(lambda: table.horizontalScrollBar().maximum() == 0)
        assert window.width() == 1280

    table.setCurrentItem(table.rows["fastica"])
    click(view.players[2])
    second_voice = window.model.outcome.recording.truth.sources[:, 1]
    assert abs(np.corrcoef(heard[-1].read(0, 16000), second_voice)[0, 1]) > 0.98
    click(view.open_run)
    assert f"{settle(window).scores.mean_sir:.1f}" == table.rows["fastica"].text(1)
    assert window.model.experiment.method == "fastica"

    path = save_in("report.html")
    click(view.writer.button)
    finish(view.writer)
    assert "FastICA" in path.read_text(encoding="utf-8")


def test_a_comparison_fills_in_live_and_goes_on_after_cancel(window, finish, qtbot):
    view = view_of(window, "Comparison", "comparison")
    tick_only(view.table, "nb-ica", "olgp-spectral")
    pick(view.inputs, "Six paper mixtures")
    click(view.runner.button)
    qtbot.waitUntil(lambda: bool(view.table.rows["olgp-spectral"].text(1)), timeout=PATIENCE)
    click(view.runner.button)
    finish(view.runner)
    done = dict(view.comparison.attempts)
    assert 0 < len(done) < 12
    click(view.runner.button)
    finish(view.runner)
    assert done.items() < view.comparison.attempts.items()
    assert "12 of 12" in view.caption.text() and control(window, "Mixture").count() == 6


def test_a_click_on_a_surface_descends_from_there(window, qtbot):
    view = view_of(window, "Two-angle experiment", "two-angles")
    qtbot.waitUntil(lambda: view.result is not None, timeout=PATIENCE)
    first, surfaces = view.result, view.surfaces
    spot = surfaces.mapFromScene(surfaces.maps[1].vb.mapViewToScene(QPointF(120, 60)))
    QTest.mouseClick(surfaces.viewport(), LEFT, NO_KEYS, spot)
    qtbot.waitUntil(lambda: view.result is not first, timeout=PATIENCE)
    for plot in surfaces.maps:
        path = np.transpose(plot.listDataItems()[0].getData())
        assert path[0] == pytest.approx([120, 60], abs=3)
        assert path[-1] == pytest.approx([135, 45], abs=4)
        assert surfaces.sceneRect().contains(plot.vb.sceneBoundingRect())
