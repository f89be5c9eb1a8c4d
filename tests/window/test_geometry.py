"""The geometry and the source models."""

import numpy as np
import pytest
import soundfile
from PySide6.QtCore import Qt

from nsica.display.geometry import Directions
from nsica.files import FileInput
from nsica.scenes import PRESETS, columns_at
from nsica_gui.geometry.handover import stages
from nsica_gui.geometry.scatter import legend
from nsica_gui.theme import appearance
from tests.window.driving import pick

THREE = PRESETS["three"].model_copy(update={"seconds": 1.5})


def geometry_at(window, frame, settle):
    window.docks["geometry"].set_open()
    window.model.seek(frame)
    settle(window)
    window.grab()
    return window.docks["geometry"].view


def test_the_width_of_a_direction_is_that_of_sampled_columns():
    angles = np.random.default_rng(0).normal(np.radians(70), np.radians(2), 20_000)
    columns = np.stack([np.cos(angles), np.sin(angles)], axis=1)[:, :, None]
    found = Directions.of(columns.mean(axis=0), (0, 1), columns.std(axis=0))
    assert [*found.degrees, *found.deviation] == pytest.approx([70, 2], abs=0.05)
    assert Directions.of(-columns[0], (0, 1)).facing(70).degrees == pytest.approx(
        np.degrees(angles[0])
    )


def test_arrows_point_along_the_true_columns(open_window, settle):
    scene = PRESETS["still"].model_copy(update={"seconds": 1.5})
    picture = geometry_at(open_window(scene), 4, settle).scatter.picture
    true = columns_at(scene, [0])[0]
    assert picture.truth.degrees == pytest.approx(np.degrees(np.arctan2(true[1], true[0])))
    for m, k in picture.source_of.items():
        assert picture.posterior.degrees[m] == pytest.approx(picture.truth.degrees[k], abs=5)


def test_a_posterior_heads_the_next_frames_strip_and_loosens_into_its_prior(window, settle, qtbot):
    view = geometry_at(window, 3, settle)
    before = stages(view.handover.picture)["posterior 4"]
    qtbot.keyClick(window, Qt.Key.Key_Right)
    settle(window)
    rows = stages(view.handover.picture)
    assert list(rows) == ["posterior 4", "prior 5", "posterior 5"]
    assert rows["posterior 4"].degrees == pytest.approx(before.degrees)
    assert all(rows["prior 5"].deviation > before.deviation)
    assert all(rows["prior 5"].deviation > rows["posterior 5"].deviation)


def test_widened_fans_say_by_how_much(open_window, settle):
    scene = PRESETS["still"].model_copy(update={"seconds": 1.5})
    picture = geometry_at(open_window(scene, "olgp-spectral"), 5, settle).scatter.picture
    assert picture.widening > 1
    assert f"{picture.widening}× as wide" in legend(picture)[-1][0]


def test_a_sensor_pair_can_be_chosen_and_is_never_one_sensor_twice(open_window, settle):
    window = open_window(THREE)
    view = geometry_at(window, 5, settle)
    pick(view.sensors.up, "x3")
    assert np.array_equal(view.scatter.picture.samples, window.model.detail.samples[:, [0, 2]])
    pick(view.sensors.across, "x3")
    assert view.scatter.picture.pair == (2, 0)
    window.open_input(PRESETS["paper"])
    assert geometry_at(window, 1, settle).scatter.picture.pair == (0, 1)
    assert not view.sensors.isVisible()


def test_a_particle_method_shows_its_cloud(open_window, settle):
    scene = PRESETS["still"].model_copy(update={"seconds": 1.0, "rate": 8000})
    picture = geometry_at(open_window(scene, "ns-ica"), 3, settle).scatter.picture
    assert np.median(picture.particles, axis=0) == pytest.approx(picture.posterior.degrees, abs=5)
    assert "particles" in dict(legend(picture))


def test_a_recording_with_many_sensors_no_truth_and_a_silent_start(open_window, settle, tmp_path):
    rng = np.random.default_rng(0)
    samples = rng.laplace(size=(6000, 7)) @ rng.normal(size=(7, 7)) / 100
    samples[:3000] = 0
    soundfile.write(tmp_path / "seven.wav", samples, 8000, "FLOAT")
    window = open_window(FileInput(paths=(tmp_path / "seven.wav",)), sweeps=2)
    window.docks["source-model"].set_open()
    for frame in (0, 2):
        view = geometry_at(window, frame, settle)
        assert "truth" not in dict(legend(view.scatter.picture))
    pick(view.outputs, view.outputs.itemText(view.outputs.count() - 1))
    assert view.handover.outputs[-1] == 6
    window.model.reset()
    settle(window)
    ahead, outcome = view.scatter.picture, window.model.outcome
    first = outcome.recording.samples[: outcome.view.layout.frame_length, :2]
    assert "yet to see" in view.caption.text() and ahead.posterior is ahead.truth is None
    np.testing.assert_allclose(ahead.samples, first - first.mean(axis=0))


def test_the_source_model_draws_the_methods_curves(window, settle, qtbot):
    qtbot.keyClick(window, "M")
    settle(window)
    plots = window.docks["source-model"].view.plots
    for plot, view in zip(plots, window.model.detail.source_views, strict=True):
        index = [curve.style for curve in view.curves].index("model")
        assert np.array_equal(plot.curves[index].getData()[1], view.curves[index].y)


@pytest.mark.parametrize("lesson", [None, 2])
def test_all_four_docks_fit_a_small_projector(lesson, open_window, settle, qtbot):
    window = open_window(THREE)
    appearance().choose("dark", is_projector=True)
    if lesson:
        window.open_lesson(lesson)
    for name in ("geometry", "source-model", "scene", "inside"):
        window.docks[name].set_open()
        settle(window)
        qtbot.wait(20)
        assert window.size().toTuple() == (1280, 720)
