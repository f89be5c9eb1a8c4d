import csv
import shutil

import numpy as np
import pytest
import soundfile

from nsica import InputError
from nsica.cli import main
from nsica.explore.experiment import Experiment
from nsica.explore.measures import measure
from nsica.explore.scene_files import find_scene, save_scene
from nsica.explore.session import PinnedRun, Session, open_session, save_session
from nsica.export import ExistsError
from nsica.files import FileInput
from nsica.methods import DEFAULT_METHOD, ROOM_METHOD, make_settings
from nsica.run import Fork
from nsica.scenes import PRESETS, render
from nsica.scenes.editing import change, replace_sound

SHORT = change(PRESETS["voices"], seconds=1.5)
TYPED = """version = 1
method = "fastica"
notes = "Première séance"

[scene]
preset = "voices"
seconds = 1.5
"""
LESSON = """
[lesson]
title = "Noise"

[[lesson.steps]]
text = "Listen."
controls = ["scene.snr", "method"]

[[lesson.steps]]
text = "Now in noise."
question = "What happens to the SIR?"
answer = "It falls."
scene.snr = 5

[[lesson.steps]]
text = "Shorter frames."
settings.frame_seconds = 0.1
"""


def written(tmp_path, text, name="session.toml", encoding="utf-8"):
    (tmp_path / name).write_bytes(text.encode(encoding))
    return tmp_path / name


@pytest.fixture
def on_files(tmp_path):
    """The path of a saved session on two mono files, with their truth."""
    folder = tmp_path / "work é" / "audio"
    folder.mkdir(parents=True)
    recording = render(SHORT)
    paths = [folder / name for name in ("left.wav", "right.wav", "truth.wav")]
    for path, signal in zip(paths, (*recording.samples.T, recording.truth.sources), strict=True):
        soundfile.write(path, signal, recording.rate, "FLOAT")
    source = FileInput(paths=paths[:2], truth_paths=paths[2:])
    path = folder.parent / "session.toml"
    save_session(Session(experiment=Experiment(input=source, method="fastica")), path)
    return path


@pytest.mark.parametrize("name", PRESETS)
def test_every_preset_survives_a_scene_file(name, tmp_path):
    save_scene(PRESETS[name], tmp_path / "scene.toml")
    assert find_scene(tmp_path / "scene.toml") == PRESETS[name] == find_scene(name)


def test_a_forked_session_opens_whole_and_gives_the_same_samples(tmp_path):
    experiment = Experiment(input=SHORT, method="nb-ica", settings={"forgetting": 1 / 3})
    forked = experiment.start().finish().fork(2, forgetting=0.9).finish()
    session = Session(
        experiment=experiment.model_copy(update={"forks": forked.forks}),
        cursor=3,
        notes='Two lines,\n"""quoted""" \\ α',
        layout={"docks": "AAAA/w==", "file": "not a path", "size": [1280, 720]},
    )
    saved = save_session(session, tmp_path / "s.toml")
    opened = open_session(tmp_path / "s.toml")
    assert opened == saved
    assert opened.model_copy(update={"audio": ()}) == session
    again = opened.experiment.start().finish()
    assert np.array_equal(again.history.view().sources, forked.history.view().sources)


def test_a_fork_can_leave_a_setting_open(tmp_path):
    forks = (Fork(frame=2, changes={"n_sources": None}),)
    experiment = Experiment(input=SHORT, settings={"n_sources": None}, forks=forks)
    save_session(Session(experiment=experiment), tmp_path / "s.toml")
    assert open_session(tmp_path / "s.toml").experiment == experiment


def test_saving_replaces_nothing_unasked(tmp_path):
    path = written(tmp_path, TYPED)
    with pytest.raises(ExistsError):
        save_session(Session(experiment=Experiment(input=SHORT)), path)
    assert open_session(path).notes == "Première séance"


def test_a_folder_can_be_moved_with_its_audio(on_files, tmp_path):
    assert '"audio/left.wav"' in on_files.read_text(encoding="utf-8")
    moved = shutil.move(on_files.parent, tmp_path / "elsewhere") / "session.toml"
    moved.write_text(moved.read_text(encoding="utf-8").replace("audio/", "audio\\\\"))
    session = open_session(moved)
    assert session.missing_audio() == session.changed_audio() == []
    assert measure(session.experiment.start().finish()).sir > 20


def test_missing_audio_is_relocated_together_and_still_checked(on_files, tmp_path):
    found = shutil.move(on_files.parent / "audio", tmp_path / "found")
    session = save_session(open_session(on_files), on_files, overwrite=True)
    assert [path.name for path in session.missing_audio()] == ["left.wav", "right.wav", "truth.wav"]
    mended = session.relocate(session.missing_audio()[0], found / "left.wav")
    assert mended.missing_audio() == mended.changed_audio() == []
    soundfile.write(found / "right.wav", np.zeros(100), 16_000)
    (message,) = mended.changed_audio()
    assert "right.wav has changed" in message


def test_a_file_in_a_scene_is_relative_and_a_changed_clip_is_noticed(on_files):
    scene = replace_sound(SHORT, 0, on_files.parent / "audio" / "left.wav")
    save_scene(scene, on_files, overwrite=True)
    text = on_files.read_text(encoding="utf-8")
    assert "work é" not in text
    assert np.array_equal(render(find_scene(on_files)).samples, render(scene).samples)
    on_files.write_text(text.replace(open_session(on_files).audio[-1].sha256, "0"))
    (message,) = open_session(on_files).changed_audio()
    assert "clip russian" in message


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_from_windows_editors_open(tmp_path, encoding):
    session = open_session(written(tmp_path, TYPED.replace("\n", "\r\n"), encoding=encoding))
    assert session.notes == "Première séance"
    assert session.experiment.input == SHORT


@pytest.mark.parametrize(
    ("old", "new", "named"),
    [
        ("notes", "note", "note: unknown name"),
        ("seconds", "second", "second: unknown name"),
        ("1.5", '"long"', "seconds"),
        ("1.5", "nan", "seconds"),
        ("1.5", "1,5", "line 7"),
        ("voices", "voice", "no preset 'voice'"),
        ("fastica", "os:system", "no method"),
        ("version = 1", "version = 2", "says version = 2"),
        ("version = 1", "", "no version"),
        ("[scene]", "[layout]", r"\[scene\] or a \[files\]"),
        ("[scene]", "plugin = 'evil.py'\n[scene]", "plugin: unknown name"),
        ("[scene]", "[settings]\nsede = 1\n[scene]", "sede: unknown name"),
        ("[scene]", "[[forks]]\nframe = 1\nchanges.sede = 1\n[scene]", "sede: unknown name"),
        ("1.5", "1.5" + LESSON.replace("scene.snr = 5", "scene.nsr = 5"), "Step 2.*nsr"),
        ("1.5", "1.5" + LESSON.replace('"scene.snr"', '"snr"'), "Step 1.*'snr'"),
    ],
)
def test_a_mistake_is_named(tmp_path, old, new, named):
    with pytest.raises(InputError, match=named):
        open_session(written(tmp_path, TYPED.replace(old, new)))


def test_a_lessons_changes_accumulate_and_survive_saving(tmp_path):
    session = open_session(written(tmp_path, TYPED + LESSON))
    steps = session.lesson.experiments(session.experiment)
    assert [(step.input.snr, step.settings) for step in steps] == [
        (40, {}),
        (5, {}),
        (5, {"frame_seconds": 0.1}),
    ]
    save_session(session, tmp_path / "copy.toml")
    assert open_session(tmp_path / "copy.toml").lesson == session.lesson


def test_a_scene_asks_for_its_outputs_where_the_method_can_give_them():
    recording = render(PRESETS["crowd"])

    def outputs(method, **settings):
        experiment = Experiment(input=PRESETS["crowd"], method=method, settings=settings)
        return experiment.plan(recording).settings.n_sources

    assert (outputs("olgp-spectral"), outputs("fastica")) == (3, 2)
    assert outputs("olgp-spectral", n_sources=1) == 1


def test_the_command_scores_every_good_session_and_names_the_bad(on_files, tmp_path, capsys):
    lesson = written(tmp_path, TYPED + LESSON, "lesson.toml")
    broken = written(tmp_path, TYPED.replace("notes", "note"), "broken.toml")
    soundfile.write(on_files.parent / "audio" / "truth.wav", render(SHORT).truth.sources, 16_000)
    assert main(["run", str(broken), str(lesson), str(on_files), "--out", str(tmp_path)]) == 2
    with (tmp_path / "scores.csv").open(encoding="utf-8-sig") as file:
        bad, clean, noisy, _, recorded = csv.DictReader(file)
    direct = measure(Experiment(input=SHORT, method="fastica").start().finish())
    assert "note: unknown name" in bad["remarks"]
    assert float(clean["sir"]) == pytest.approx(direct.sir)
    assert float(noisy["sir"]) < direct.sir - 10
    assert "truth.wav has changed" in recorded["remarks"]
    assert f"{direct.sir:.2f}" in capsys.readouterr().out


def test_pinned_runs_are_stored_located_and_replayed(tmp_path):
    take = tmp_path / "take.wav"
    soundfile.write(take, render(SHORT).samples, SHORT.rate)
    own = Experiment(input=SHORT, method="fastica")
    pins = (
        PinnedRun(name="seeded", experiment=own.with_values({"seed": 3}), computed=0.5),
        PinnedRun(
            name="file", experiment=Experiment(input=FileInput(paths=(take,)), method="fastica")
        ),
    )
    path = tmp_path / "pins.toml"
    save_session(Session(experiment=own, pins=pins), path)
    assert open_session(path).pins == pins and "pins.scene" not in path.read_text()
    assert main(["run", str(path), "--out", str(tmp_path)]) == 0
    with (tmp_path / "scores.csv").open(encoding="utf-8-sig") as table:
        steps = [row["step"] for row in csv.DictReader(table)]
    assert steps == ["", "pinned: seeded", "pinned: file"]
    moved = take.rename(tmp_path / "moved.wav")
    assert open_session(path).missing_audio() == [take]
    assert open_session(path).relocate(take, moved).pins[1].experiment.input.paths == (moved,)


def test_with_no_method_a_setting_must_suit_one_that_may_be_chosen(tmp_path):
    path = tmp_path / "open.toml"
    for method in (DEFAULT_METHOD, ROOM_METHOD):
        defaults = make_settings(method).model_dump(exclude_none=True)
        save_session(
            Session(experiment=Experiment(input=SHORT, settings=defaults)), path, overwrite=True
        )
        assert open_session(path).experiment.settings == defaults
    path.write_text("version = 1\nscene.preset = 'room'\nsettings.frame_second = 1")
    with pytest.raises(InputError, match="frame_second"):
        open_session(path)
