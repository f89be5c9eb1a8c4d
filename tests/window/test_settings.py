"""The form, and what a change does: rerun, ghost, fork and pin."""

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

import nsica
from nsica.methods import METHODS, REGISTRY, make_settings
from nsica.scenes import PRESETS
from nsica.settings import declarations
from nsica_gui.form import SettingsForm
from tests.window.driving import (
    LEFT,
    NO_KEYS,
    click,
    control,
    drag,
    drawn,
    pick,
    press,
    type_setting,
)


def test_a_typed_value_reruns_and_leaves_a_ghost(window, settle):
    before = window.model.outcome
    type_setting(window, "forgetting", "0.1")
    after = settle(window)
    expected = nsica.separate(before.recording.samples, 16_000, "nb-ica", forgetting=0.1)
    np.testing.assert_array_equal(after.view.sources, expected.sources)
    ghost, current = drawn(window, "free-energy")
    np.testing.assert_allclose(ghost, before.view.free_energy)
    np.testing.assert_allclose(current, expected.free_energy)


def test_the_run_follows_a_dragged_slider_and_the_ghost_stays(window, settle, qtbot):
    before, slider = window.model.outcome, window.settings.form.fields["forgetting"].slider
    y, handle = slider.height() // 2, round(slider.width() * slider.value() / slider.maximum())
    QTest.mousePress(slider, LEFT, NO_KEYS, QPoint(handle, y))
    followed = []
    for x in (handle - 30, 0):
        QTest.mouseMove(slider, QPoint(x, y))
        typed = float(window.settings.form.fields["forgetting"].box.text())
        qtbot.waitUntil(lambda typed=typed: window.model.experiment.settings["forgetting"] == typed)
        followed.append(settle(window).plan.settings.forgetting)
    QTest.mouseRelease(slider, LEFT, NO_KEYS, QPoint(0, y))
    assert before.plan.settings.forgetting > followed[0] > followed[1]
    assert window.model.overlays.ghost is before


def test_a_focused_slider_keeps_the_arrow_keys(window, settle):
    window.settings.form.fields["components"].slider.setFocus()
    before = window.model.outcome.plan.settings.components
    QTest.keyClick(window.windowHandle(), Qt.Key.Key_Left)
    assert settle(window).plan.settings.components == before - 1
    assert window.model.cursor == 19


def test_a_value_out_of_range_is_not_applied(window):
    for text in ("7", "nan", "much"):
        type_setting(window, "forgetting", text)
    assert window.model.experiment.settings == {}


def test_a_refused_setting_is_explained_and_the_run_survives(window, settle, qtbot):
    before = window.model.outcome
    with qtbot.waitSignal(window.model.failed, timeout=20_000):
        type_setting(window, "n_sources", "3")
    assert "cannot find 3 sources with 2 sensors" in window.banners.shown["error"].text
    assert settle(window) is before
    assert window.model.cursor == 19
    assert window.settings.form.fields["n_sources"].box.text() == ""


def test_fork_here_changes_only_what_follows_the_cursor(window, settle):
    before = window.model.outcome.view
    drag(window, 1.9, 1.9)
    press(window, "F")
    assert not window.settings.form.fields["frame_seconds"].isEnabled()
    type_setting(window, "forgetting", "0.02")
    outcome = settle(window)
    np.testing.assert_array_equal(outcome.view.path[:8], before.path[:8])
    assert not np.array_equal(outcome.view.path[8], before.path[8])
    assert (window.model.cursor, outcome.view.frames) == (7, 20)
    replayed = outcome.experiment.start().finish().history.view()
    np.testing.assert_array_equal(outcome.view.sources, replayed.sources)


def test_four_runs_can_be_pinned_named_compared_and_restored(window, settle):
    first = window.model.outcome
    press(window, "K")
    type_setting(window, "forgetting", "0.1")
    settle(window)
    press(window, "K", "K", "K", "K")
    assert len(window.model.overlays.pins) == 4
    assert "Remove one" in window.banners.shown["error"].text
    card = window.docks["runs"].view.cards[1]
    QTest.keyClicks(card.name, " <b>")
    assert window.model.overlays.pins[0].name == "Run 1 <b>"
    assert card.differences.text() == f"Forgetting {first.plan.settings.forgetting:g}"
    assert f"Mean SIR {first.scores.mean_sir:.1f} dB" in card.scores.text()
    assert any(np.allclose(line, first.view.free_energy) for line in drawn(window, "free-energy"))
    click(card.restore)
    assert settle(window).experiment == first.experiment
    click(card.remove)
    assert [pin.name for pin in window.model.overlays.pins] == ["Run 2", "Run 3", "Run 4"]
    window.open_input(PRESETS["still"])
    settle(window)
    assert len(drawn(window, "free-energy")) == 1


def test_rivals_are_listed_below_the_main_methods(window):
    box = control(window, "Method")
    listed = [box.itemData(row) for row in range(box.count()) if box.itemData(row)]
    assert sorted(listed) == sorted(METHODS)
    ranks = [(REGISTRY[name].rival, REGISTRY[name].batch) for name in listed]
    assert ranks == sorted(ranks)


def test_the_automatic_choice_gives_its_reason(open_window, settle):
    window = open_window(PRESETS["room"].model_copy(update={"seconds": 3}), "nb-ica")
    window.model.seek(-1)
    settle(window)
    pick(control(window, "Method"), "Automatic")
    assert settle(window).plan.method == "room-iva"
    assert control(window, "Method").currentText() == "Auto: Room IVA"
    assert "delay" in window.banners.shown["findings"].text


def test_every_slider_of_every_method_ends_on_valid_values(qtbot):
    form, edits = SettingsForm(), []
    qtbot.addWidget(form)
    form.edited.connect(lambda name, value, _: edits.append((name, value)))
    for method in METHODS:
        settings = make_settings(method)
        form.show_model(settings)
        assert set(form.fields) == set(declarations(type(settings)))
        for field in form.fields.values():
            if hasattr(field, "slider") and not field.slider.isHidden():
                QTest.keyClick(field.slider, Qt.Key.Key_Home)
                QTest.keyClick(field.slider, Qt.Key.Key_End)
                assert edits[-1] == (field.declared.name, field.declared.high)
        while edits:
            make_settings(method, **dict([edits.pop()]))
