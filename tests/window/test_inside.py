"""Stepping through a frame's updates, with buttons, keys and the mouse."""

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt

from nsica.methods import METHODS
from nsica.scenes import PRESETS
from nsica_gui.inside.stepper import stepper_of
from nsica_gui.inside.typesetting import typeset
from tests.window.driving import LEFT, click

FRAME = 4


@pytest.fixture
def inside(window, settle, qtbot):
    window.model.seek(FRAME)
    qtbot.keyClick(window, "I")
    settle(window)
    return window.docks["inside"].view


def place(window):
    detail = window.model.detail
    return detail.index, stepper_of(window.model).index_in(detail)


def test_stepping_past_either_end_of_a_frame_enters_its_neighbour(window, inside, settle, qtbot):
    last = len(window.model.detail.updates) - 1
    assert place(window) == (FRAME, last)
    click(inside.buttons["forward"])
    settle(window)
    assert (window.model.cursor, *place(window)) == (FRAME + 1, FRAME + 1, 0)
    qtbot.keyClick(window, "[")
    settle(window)
    assert place(window) == (FRAME, last)
    assert inside.updates.position.text() == f"Frame 5, update {last + 1} of {last + 1}"


def test_quick_presses_are_not_lost_while_a_frame_is_replayed(window, inside, settle, qtbot):
    for _ in range(4):
        qtbot.keyClick(window, "]")
    settle(window)
    assert place(window) == (FRAME + 1, 3)


def test_stepping_starts_before_the_first_frame_and_stops_at_the_last(window, settle, qtbot):
    window.model.reset()
    settle(window)
    for key in "][[":
        qtbot.keyClick(window, key)
        settle(window)
        assert place(window) == (0, 0)
    window.model.seek(19)
    settle(window)
    qtbot.keyClick(window, "]")
    assert place(window) == (19, len(window.model.detail.updates) - 1)


def test_each_update_shows_its_equations_nodes_and_gain(window, inside, qtbot):
    shown, updates = inside.updates, window.model.detail.updates
    click(inside.buttons["start"])
    first, gains = sum(updates[0][1].terms.values()), []
    for factor, _ in updates[1:]:
        qtbot.keyClick(window, Qt.Key.Key_Right, Qt.KeyboardModifier.ShiftModifier)
        assert shown.title.text() == factor.title
        assert factor.reference.replace("-", "–") in shown.reference.text()
        assert (shown.equations.lines, shown.graph.lit) == (factor.equations, factor.nodes)
        *terms, total = (change for _, change in shown.terms.rows.values())
        assert sum(terms) == pytest.approx(total, abs=1e-9)
        gains.append(total)
    assert first + sum(gains) == pytest.approx(window.model.outcome.view.free_energy[FRAME])


def test_a_click_on_the_curve_chooses_an_update_and_the_geometry_follows(window, inside, qtbot):
    window.docks["geometry"].set_open()
    qtbot.wait(1)
    climb, scatter = inside.updates.climb, window.docks["geometry"].view.scatter
    assert scatter.picture.midway is None
    qtbot.mouseClick(climb, LEFT, pos=QPoint(round(float(climb.x_of(2))), 60))
    assert place(window) == (FRAME, 2)
    columns = window.model.detail.updates[2][1].mixing
    assert np.tan(np.radians(scatter.picture.midway.degrees)) == pytest.approx(
        columns[1] / columns[0]
    )


def test_equations_are_typeset_in_the_background_and_then_painted(inside, qtbot):
    shown = inside.updates
    qtbot.waitUntil(lambda: not shown.typesetter.is_busy, timeout=60_000)
    assert not any(shown.typesetter.outline(line).isEmpty() for line in shown.equations.lines)
    with_equations = shown.equations.grab().toImage()
    shown.equations.show_lines(())
    assert shown.equations.grab().toImage() != with_equations


def test_a_mistyped_equation_is_shown_as_written(inside, qtbot):
    typesetter = inside.updates.typesetter
    typesetter.prepare([r"\frac{a"])
    qtbot.waitUntil(lambda: typesetter.outline(r"\frac{a") is not None, timeout=60_000)
    assert not typesetter.outline(r"\frac{a").isEmpty()


def test_a_superscript_is_raised_and_a_subscript_lowered():
    plain, raised, lowered = (typeset(latex).boundingRect() for latex in ("x", "x^2", "x_2"))
    assert raised.top() < plain.top() < 0
    assert lowered.bottom() > plain.bottom()


@pytest.mark.parametrize("method", METHODS)
def test_every_method_has_something_to_show_or_says_why_not(method, open_window, settle, qtbot):
    window = open_window(PRESETS["still"].model_copy(update={"seconds": 0.5, "rate": 4000}), method)
    names = ("geometry", "source-model", "inside")
    for name in names:
        window.docks[name].set_open()
    outcome, detail = settle(window), window.model.detail
    geometry, source_model, inside = (window.docks[name].view for name in names)
    window.grab()
    assert geometry.page.isVisible()
    for view, content in ((source_model, detail.source_views), (inside.updates, detail.updates)):
        assert view.page.isVisible() == bool(content)
        assert content or outcome.title in view.remark.text()
    nodes = {node.name: node.symbol for node in outcome.method.graph}
    for factor in {factor for factor, _ in detail.updates}:
        assert set(factor.nodes) <= set(nodes)
        for latex in factor.equations:
            typeset(latex)
    assert window.size().toTuple() == (1280, 720)
