import mmap
import os
import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import nsica
from nsica import engine
from nsica import run as run_module
from nsica import spool as spool_module
from nsica.methods import make_settings
from nsica.recording import Recording
from nsica.run import Fork, Run
from nsica.scenes import PRESETS, render
from nsica.spool import Spool

FRAME = 2000


@pytest.fixture(scope="module")
def recording():
    return render(PRESETS["sway"].model_copy(update={"seconds": 3, "rate": 8000}))


def start(recording, forks=()):
    return Run(recording, "nb-ica", make_settings("nb-ica"), forks)


def test_any_frame_replays_exactly_from_thinned_checkpoints(recording, monkeypatch):
    monkeypatch.setattr(run_module, "MAX_CHECKPOINTS", 3)
    run = start(recording).finish()
    sources = run.history.view().sources
    assert len(run._checkpoints) <= 3
    for frame in (0, 5, 11):
        replayed = run.inspect(frame).record.sources.astype(sources.dtype)
        np.testing.assert_array_equal(replayed, sources[frame * FRAME : (frame + 1) * FRAME])


def test_a_fork_keeps_the_past_and_equals_a_run_that_planned_it(recording):
    parent = start(recording).finish()
    before = parent.history.view().sources.copy()
    forked = parent.fork(6, forgetting=0.01).finish().history.view().sources
    planned = start(recording, [Fork(frame=6, changes={"forgetting": 0.01})]).finish()
    np.testing.assert_array_equal(forked[: 6 * FRAME], before[: 6 * FRAME])
    assert not np.allclose(forked[6 * FRAME :], before[6 * FRAME :])
    np.testing.assert_array_equal(forked, planned.history.view().sources)
    np.testing.assert_array_equal(parent.history.view().sources, before)


def test_a_fork_on_the_posteriors_shape_is_refused(recording):
    with pytest.raises(nsica.InputError, match="Frame length"):
        start(recording).finish().fork(3, frame_seconds=0.5)


def test_a_growing_recording_gives_the_numbers_of_the_whole(recording):
    def first(samples):
        return Recording(recording.samples[:samples], recording.rate, recording.names)

    whole = Run(recording, "olgp-spectral", make_settings("olgp-spectral")).finish()
    live = Run(first(0), "olgp-spectral", make_settings("olgp-spectral"))
    live.is_growing = True
    for samples in range(700, len(recording.samples), 700):
        live.recording = first(samples)
        live.finish()
    live.recording, live.is_growing = recording, False
    np.testing.assert_array_equal(
        live.finish().history.view().sources, whole.history.view().sources
    )


class WindowsMapping(mmap.mmap):
    def __new__(cls, descriptor, *arguments, **options):
        os.lseek(descriptor, 0, os.SEEK_SET)
        return super().__new__(cls, descriptor, *arguments, **options)


@pytest.mark.parametrize("mapping", [mmap.mmap, WindowsMapping])
@pytest.mark.parametrize("seed", range(3))
def test_a_spool_holds_what_was_appended_across_its_move_to_disk(seed, mapping, monkeypatch):
    monkeypatch.setattr(spool_module, "MEMORY_BYTES", 4000)
    monkeypatch.setattr(mmap, "mmap", mapping)
    rng = np.random.default_rng(seed)
    rows = rng.standard_normal((2000, 3))
    spool, views = Spool((3,), float), []
    for block in np.split(rows, np.sort(rng.integers(2000, size=40))):
        spool.append(block)
        views.append(spool.array)
    assert len(spool) == len(rows)
    assert not views[-1].flags.writeable
    for view in views:
        np.testing.assert_array_equal(view, rows[: len(view)])


@pytest.mark.parametrize(
    ("x", "rate", "settings", "cause"),
    [
        (np.ones(999), 8000, {}, "mono"),
        (np.ones((0, 2)), 8000, {}, "empty"),
        (np.ones((2, 999)), 8000, {}, "transposed"),
        (np.ones((999, 65)), 8000, {}, "limit is 64"),
        ([[0, 1], [2, np.nan]], 8000, {}, "sample 1 of channel 2"),
        ([[0, 1], [9.9e37, 0]], 8000, {}, "sample 1 of channel 1"),
        ([[0, 1], [2]], 8000, {}, "differ in length"),
        ([["a", "b"]], 8000, {}, "real numbers"),
        (pd.DataFrame({"x": [0.5, 1], "note": ["on", "off"]}), 8000, {}, "columns of text"),
        (np.ma.masked_equal([[0, 1], [2, -999]], -999), 8000, {}, "masked"),
        ("take.wav", 8000, {}, "name of a file"),
        (np.ones((999, 2)), "8000", {}, "'8000'"),
        (np.ones((999, 2)), 0, {}, "sample rate"),
        (np.ones((999, 2)), 8000, {"n_sources": 17}, "n_sources"),
        (np.ones((999, 2)), 8000, {"fram_seconds": 1}, "fram_seconds: unknown name"),
        (np.ones((999, 2)), 8000, {"method": "pca"}, "no method 'pca'"),
        (np.ones((999, 2)), 8000, {"method": "nb-ica", "n_sources": 3}, "3 sources with 2"),
    ],
)
def test_bad_input_is_refused_with_its_cause(x, rate, settings, cause):
    with pytest.raises(nsica.InputError, match=cause):
        nsica.separate(x, rate, **settings)


def test_a_batch_method_learns_a_long_recording_from_pieces(monkeypatch):
    monkeypatch.setattr(engine, "BATCH_VALUES", 2**14)
    rng = np.random.default_rng(0)
    sources = rng.laplace(size=(400_000, 2)) * (np.arange(400_000) > [[0], [200_000]]).T
    x = (sources @ [[1, 0.4], [0.5, 1]]).astype(np.float32)
    run = Run(Recording.from_array(x, 8000), "natural-gradient", make_settings("natural-gradient"))
    tracemalloc.start()
    run.advance()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < x.nbytes
    correlation = np.corrcoef(sources.T, run.finish().history.view().sources.T)[:2, 2:]
    assert abs(correlation).max(axis=1).min() > 0.99


@pytest.mark.parametrize("rate", [np.array(8000), np.array([[8000]], np.uint16), np.float32(8000)])
def test_input_as_numpy_scipy_and_pandas_load_it(rate, recording):
    x = recording.samples[:5000].astype(float)
    result = nsica.separate(pd.DataFrame(x).convert_dtypes(), rate, "nb-ica")
    np.testing.assert_array_equal(result.sources, nsica.separate(x, 8000, "nb-ica").sources)
    assert type(result.frame_seconds) is type(nsica.Separator(rate, 2).frame_seconds) is float


def test_a_long_result_is_the_users_to_change_and_to_pickle(recording, monkeypatch):
    monkeypatch.setattr(spool_module, "MEMORY_BYTES", 100)
    result = nsica.separate(recording.samples, recording.rate, "nb-ica")
    result.sources[:] = result.ard[:] = 0
    twin = pickle.loads(pickle.dumps(result))
    assert not twin.sources.any()
    assert repr(twin).startswith("<Result of nb-ica: sources (24000, 2), frames 12, events ")


@pytest.mark.parametrize("method", ["olgp-spectral", "room-iva"])
def test_changing_a_streams_frames_leaves_the_later_ones_alone(method, recording):
    stream, outputs = nsica.Separator(recording.rate, 2, method), []
    for block in np.split(recording.samples[:8000], 4):
        for frame in stream.push(block):
            outputs.append(frame.sources.copy())
            for value in vars(frame).values():
                if isinstance(value, np.ndarray):
                    value[...] = 0
    untouched = nsica.Separator(recording.rate, 2, method).push(recording.samples[:8000])
    np.testing.assert_array_equal(outputs, [frame.sources for frame in untouched])
