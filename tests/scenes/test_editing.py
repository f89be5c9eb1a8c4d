import contextlib

import numpy as np
import pytest

from nsica import InputError
from nsica.scenes import PRESETS, SOUNDS, Room, Scene, columns_at, editing, render


def intervals(scene, source):
    return [(part.sound, part.start, part.end) for part in scene.sources[source].parts]


@pytest.mark.parametrize("name", ["paper", "sway", "jump", "still", "three"])
@pytest.mark.parametrize("time", [0.0, 3.1])
def test_a_column_points_where_it_was_dragged(name, time):
    scene = editing.change(PRESETS[name], speed=1.7)
    pair = (0, scene.sensors - 1)
    edited = editing.point_column(scene, 0, time, -50, pair)
    before, after = (columns_at(each, [time])[0] for each in (scene, edited))
    assert np.degrees(np.arctan2(after[-1, 0], after[0, 0])) == pytest.approx(-50, abs=0.02)
    assert np.array_equal(before[:, 1:], after[:, 1:])


def test_dragging_an_edge_stops_at_the_neighbour_and_shifts_no_sound():
    edited = editing.set_interval(PRESETS["paper"], 0, 1, start=1.0, end=9)
    assert intervals(edited, 0) == [("english", 0, 1.5), ("lovin", 1.5, None)]
    before, after = (render(scene).truth.sources for scene in (PRESETS["paper"], edited))
    assert np.array_equal(before[41_000:], after[41_000:])


def test_toggling_cuts_a_pause_and_fills_it():
    paused = editing.toggle(PRESETS["voices"], 0, 2)
    assert render(paused).truth.silences == ((0, 1.75, 2.25),)
    filled = editing.toggle(paused, 0, 2)
    assert np.array_equal(render(filled).samples, render(PRESETS["voices"]).samples)


def test_a_scene_grows_to_eight_by_eight_and_stays_separable():
    scene = PRESETS["voices"]
    for _ in range(6):
        crowded = editing.add_source(scene)
        assert crowded.outputs == len(crowded.sources)
        scene = editing.add_sensor(crowded)
        assert np.linalg.cond(columns_at(scene, [0])[0]) < 5
    assert len({source.title for source in scene.sources}) == 8
    for edit in (editing.add_source, editing.add_sensor):
        with pytest.raises(InputError, match="8"):
            edit(scene)


def test_removing_a_source_leaves_the_others_sounding_as_before():
    before = render(PRESETS["three"]).truth.sources
    after = render(editing.remove_source(PRESETS["three"], 0)).truth.sources
    assert np.array_equal(before[:, 1:], after)


def test_an_oversized_scene_is_refused_before_it_is_rendered():
    with pytest.raises(InputError, match="too large"):
        editing.change(PRESETS["spare"], seconds=600, rate=96_000)


@pytest.mark.parametrize("seed", range(6))
def test_any_sequence_of_edits_gives_a_scene_that_renders_and_saves(seed):
    rng = np.random.default_rng(seed)
    scene = editing.change(PRESETS["paper"], rate=2000, room=Room() if seed == 0 else None)
    edits = [
        lambda s, k, t: editing.add_source(s),
        lambda s, k, t: editing.add_sensor(s),
        lambda s, k, t: editing.remove_source(s, k),
        lambda s, k, t: editing.remove_sensor(s, int(rng.integers(s.sensors))),
        lambda s, k, t: editing.add_jump(s, k, t),
        lambda s, k, t: editing.toggle(s, k, t),
        lambda s, k, t: editing.change_seat(s, k, t, bearing=rng.uniform(0, 360)),
        lambda s, k, t: editing.point_column(s, k, t, rng.uniform(-180, 180)),
        lambda s, k, t: editing.change_path(s, k, kind=str(rng.choice(["swaying", "jumping"]))),
        lambda s, k, t: editing.replace_sound(s, k, str(rng.choice(list(SOUNDS)))),
        lambda s, k, t: editing.set_interval(s, k, 0, t, rng.uniform(-1, 6)),
    ]
    applied = 0
    for _ in range(60):
        with contextlib.suppress(InputError):
            edit = edits[rng.integers(len(edits))]
            scene = edit(scene, int(rng.integers(len(scene.sources))), rng.uniform(0, 5))
            applied += 1
    assert applied > 40
    assert np.isfinite(render(scene).samples).all()
    assert Scene.model_validate_json(scene.model_dump_json(exclude_defaults=True)) == scene
