import csv
import errno
import runpy
from dataclasses import replace

import numpy as np
import pytest
import soundfile

from nsica import Event, InputError, Recording, Run
from nsica.export import (
    KINDS,
    ExistsError,
    Results,
    atomic,
    export,
    sound,
    write_csv,
    write_file,
    write_recording,
)
from nsica.files import FileInput, load
from nsica.methods import make_settings
from nsica.scenes import PRESETS, render

SCENE = PRESETS["still"].model_copy(update={"seconds": 1.1, "seed": 4})
NAMES = ('=HYPERLINK("x")', "Küche, 1")


def finished(recording, method="nb-ica", **settings):
    return Run(recording, method, make_settings(method, **settings)).finish()


@pytest.fixture(scope="module")
def results():
    recording = render(SCENE)
    truth = replace(recording.truth, names=NAMES)
    run = finished(replace(recording, samples=recording.samples * 3e4, names=NAMES, truth=truth))
    results = Results.of(run, SCENE)
    results.view.events = [Event(0.25, 1, "stopped", "-31 dB"), Event(0.75, 0, "moved", "by 40°")]
    return results


@pytest.fixture(scope="module")
def folder(results, tmp_path_factory):
    folder = tmp_path_factory.mktemp("export") / "résultats" / "run 1"
    assert sorted(export(results, folder, KINDS)) == sorted(folder.iterdir())
    return folder


def table(path):
    with path.open(encoding="utf-8", newline="") as file:
        return {name: list(cells) for name, *cells in zip(*csv.reader(file), strict=True)}


@pytest.mark.parametrize("suffix", ["wav", "flac"])
def test_loud_outputs_share_one_gain_and_do_not_clip(results, folder, suffix):
    heard = np.column_stack([soundfile.read(folder / f"source_{m}.{suffix}")[0] for m in (1, 2)])
    sources = results.view.sources
    assert abs(sources).max() > 100
    np.testing.assert_allclose(heard, sources * 0.9 / abs(sources).max(), atol=3e-7)


def test_frames_hold_the_traces_exactly(results, folder):
    columns, view = table(folder / "frames.csv"), results.view
    for name, expected in {
        "time": (np.arange(5) + 0.5) / 4,
        "free_energy": view.free_energy,
        "active_y2": view.active[:, 1],
        f"ard_y1_{NAMES[1]}": view.ard[:, 0, 1],
        f"mixing_{NAMES[1]}_y1": view.mixing[:, 1, 0],
        "mixing_error_s2": results.scores.mixing_error[:, 1],
    }.items():
        np.testing.assert_array_equal(np.array(columns[name], float), expected)
    slopes = np.tan(np.radians(np.array(columns["angle_y1"], float)))
    np.testing.assert_allclose(slopes, view.mixing[:, 1, 0] / view.mixing[:, 0, 0])
    assert {"surprise", "movement_y1", "width_y2", "unreliable", "source_count"} <= set(columns)


def test_waveforms_and_arrays_match_the_run(results, folder):
    signals, arrays = table(folder / "signals.csv"), np.load(folder / "arrays.npz")
    sources = results.view.sources
    np.testing.assert_array_equal(np.array(signals["y2"], sources.dtype), sources[:, 1])
    assert float(signals["time"][1600]) == 0.1
    for name in ("sources", "mixing", "ard", "active", "free_energy", "times"):
        np.testing.assert_array_equal(arrays[name], getattr(results.view, name))
    np.testing.assert_array_equal(arrays["true_sources"], results.recording.truth.sources)
    assert (arrays["rate"], list(arrays["event_kind"])) == (16_000, ["stopped", "moved"])
    assert all(array.dtype != object for array in arrays.values())


def test_events_as_a_table_and_as_labels(folder):
    events = table(folder / "events.csv")
    assert (events["time"], events["source"]) == (["0.25", "0.75"], ["2", "1"])
    labels = (folder / "labels.txt").read_text().splitlines()
    assert labels[0].split("\t") == ["0.250000", "0.250000", "Source 2 stopped"]


def test_names_stay_text_and_numbers_stay_numbers(folder, tmp_path):
    assert table(folder / "scores.csv")["name"] == [f"'{NAMES[0]}", NAMES[1]]
    assert f"'{NAMES[0]}" in table(folder / "signals.csv")
    write_csv(tmp_path / "t.csv", ["@a", "b"], [["-1+1", -1.5]])
    assert table(tmp_path / "t.csv") == {"'@a": ["'-1+1"], "b": ["-1.5"]}


def test_the_python_lines_reproduce_a_forked_scene(tmp_path):
    run = finished(render(SCENE), frame_seconds=0.1)
    fork = run.fork(3, forgetting=np.float64(0.9)).finish()
    write_file(Results.of(fork, SCENE), "script", tmp_path / "again.py")
    again = runpy.run_path(tmp_path / "again.py")["result"].sources
    np.testing.assert_array_equal(again, fork.history.view().sources)
    assert not np.array_equal(again, run.history.view().sources)


def test_the_python_lines_reproduce_a_file_from_another_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_recording(render(SCENE), tmp_path / "l'été 1.wav")
    request = FileInput(paths=["l'été 1.wav"], channels=[2, 1], start=0.2)
    results = Results.of(finished(load(request)), request)
    write_file(results, "script", tmp_path / "again.py")
    monkeypatch.chdir(tmp_path.parent)
    again = runpy.run_path(tmp_path / "again.py")["result"]
    np.testing.assert_array_equal(again.sources, results.view.sources)


def test_a_recording_past_the_size_of_wav_becomes_rf64(tmp_path, monkeypatch):
    x = np.random.default_rng(0).uniform(-0.5, 0.5, (1000, 3))
    for limit, container in [(9000, "WAV"), (8999, "RF64")]:
        monkeypatch.setattr(sound, "WAV_BYTES", limit)
        write_recording(Recording.from_array(x, 8000), tmp_path / "x.wav", overwrite=True)
        assert soundfile.info(tmp_path / "x.wav").format == container
        np.testing.assert_allclose(soundfile.read(tmp_path / "x.wav")[0], x, atol=3e-7)


def test_nothing_is_overwritten_unasked(results, tmp_path):
    mine = tmp_path / "frames.csv"
    mine.write_text("mine")
    with pytest.raises(ExistsError) as refusal:
        export(results, tmp_path, ["wav", "frames"])
    assert list(refusal.value.paths) == list(tmp_path.iterdir()) == [mine]
    assert mine.read_text() == "mine"
    export(results, tmp_path, ["frames"], overwrite=True)
    assert mine.read_text(encoding="utf-8").startswith("frame,time")


def test_a_file_that_appears_during_a_write_is_kept(tmp_path):
    with pytest.raises(ExistsError), atomic(tmp_path / "a.txt") as draft:
        draft.write_text("ours")
        (tmp_path / "a.txt").write_text("theirs")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["theirs"]


@pytest.mark.parametrize(
    ("failure", "seen"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(errno.ENOSPC, "Full"), InputError)],
)
def test_a_failed_export_leaves_the_earlier_files_whole(results, tmp_path, failure, seen):
    def fail_late(share):
        if share > 0.8:
            raise failure

    (tmp_path / "source_1.wav").write_text("earlier")
    with pytest.raises(seen):
        export(results, tmp_path, ["wav", "npz"], overwrite=True, progress=fail_late)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_method_without_a_posterior_exports_what_it_has(tmp_path):
    x = np.random.default_rng(0).laplace(size=(3000, 2)) @ [[1, 0.5], [0.3, 1]]
    export(Results.of(finished(Recording.from_array(x, 4000), "fastica")), tmp_path, KINDS)
    columns = table(tmp_path / "frames.csv")
    assert "mixing_x1_y1" in columns and "free_energy" not in columns
    assert not (tmp_path / "scores.csv").exists()
