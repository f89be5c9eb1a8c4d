import numpy as np
import pytest
from scipy.signal import sawtooth

from nsica import Recording
from nsica.diagnose import checkup
from nsica.scenes import PRESETS, render

RATE = 16_000


def examine(x):
    found = checkup.check(Recording.from_array(x, RATE))
    return [finding.kind for finding in found.findings], found.independent_channels


@pytest.fixture(scope="module")
def still():
    return render(PRESETS["still"])


@pytest.fixture
def x(still):
    return np.array(still.samples, float)


@pytest.mark.parametrize("name", [name for name, scene in PRESETS.items() if not scene.room])
def test_a_healthy_scene_has_no_finding(name):
    for seed, snr in enumerate([10, 40, 60]):
        recording = render(PRESETS[name].model_copy(update={"seed": seed, "snr": snr}))
        assert examine(recording.samples) == ([], recording.sensors)


@pytest.mark.parametrize("pitches", [(220, 330), (100, 250), (125, 500), (3, 7.5)])
@pytest.mark.parametrize("wave", [np.sin, sawtooth])
def test_periodic_sources_are_neither_delayed_nor_clipped(wave, pitches):
    phases = 2 * np.pi * np.outer(np.arange(5 * RATE) / RATE, pitches) + [0.4, 2.0]
    mixture = wave(phases) @ [[1, 0.6], [0.5, 1]]
    assert examine(mixture) == examine(np.round(mixture * 60)) == ([], 2)


@pytest.mark.parametrize("gains", [(1e-6, 1e-6), (1e4, 1e4), (1, 1e-6)])
def test_level_alone_is_no_fault(x, gains):
    assert examine(x * gains) == ([], 2)


def test_a_quiet_white_source_is_not_mistaken_for_hiss():
    sources = np.random.default_rng(0).laplace(size=(20_000, 2))
    assert examine(sources @ [[1, 1e-4], [1, -1e-4]]) == ([], 2)


def test_mono(x):
    assert examine(x[:, 0]) == (["mono"], 1)


@pytest.mark.parametrize(("level", "hiss"), [(0, 0), (0.3, 0), (0, 1e-4)])
def test_a_dead_channel_is_named_and_not_counted(x, level, hiss):
    dead = level + hiss * x.std() * np.random.default_rng(0).normal(size=len(x))
    found = checkup.check(Recording.from_array(np.c_[x[:, 0], dead, x[:, 1]], RATE))
    (finding,) = found.findings
    assert (finding.kind, found.independent_channels) == ("silent-channel", 2)
    assert "channel 2" in finding.message


def test_silence_and_tiny_inputs():
    assert examine(np.zeros((5000, 2))) == (["silent-channel"], 0)
    assert examine(np.ones((1, 2))) == (["silent-channel"], 0)
    assert examine([[0, 1], [1, 0], [-1, 0]]) == ([], 2)


def test_copies_and_sums_are_low_rank(x):
    assert examine(np.c_[x, -0.01 * x[:, 0]]) == (["low-rank"], 2)
    assert examine(np.c_[x, x @ [0.3, 0.7]].astype(np.float32)) == (["low-rank"], 2)
    assert examine(x[:, [0, 0]]) == (["low-rank"], 1)


@pytest.mark.parametrize(("depth", "expected"), [(77, ([], 2)), (83, (["low-rank"], 1))])
def test_low_rank_begins_80_db_down(depth, expected):
    directions = np.random.default_rng(0).normal(size=(20_000, 2)) * [1, 10 ** (-depth / 20)]
    assert examine(directions @ [[1, 1], [1, -1]]) == expected


@pytest.mark.parametrize("share", [0.001, 0.2])
def test_clipping_is_found_at_any_full_scale(x, share):
    rail = np.quantile(abs(x[:, 1]), 1 - share)
    x[:, 1] = x[:, 1].clip(-rail, rail)
    assert examine(x) == examine(np.round(x / abs(x).max() * 32767)) == (["clipping"], 2)


def test_offset(x):
    assert examine(x + np.array([0, 0.3]) * x.std()) == examine(x + 1e4) == (["dc-offset"], 2)


@pytest.mark.parametrize("lag", [1, 2, 3, 500])
def test_a_late_channel_is_found_with_its_lag(x, lag):
    x = np.c_[x, np.roll(x @ [1, 1], lag)]
    (finding,) = checkup.check(Recording.from_array(x, RATE)).findings
    assert finding.kind == "delay" and f"near {lag} sample" in finding.message


@pytest.mark.parametrize("lag", [1, 3])
def test_opposite_delays_do_not_hide_each_other(still, lag):
    sources = still.truth.sources
    assert examine(sources + 0.6 * np.roll(sources[:, ::-1], lag, axis=0)) == (["delay"], 2)


def test_an_echo_and_a_room_are_delays(x):
    x[:, 1] += 0.4 * np.roll(x[:, 1], 800)
    assert examine(x) == examine(render(PRESETS["room"]).samples) == (["delay"], 2)


def test_a_long_recording_is_sampled_but_a_briefly_live_channel_is_not_dead(x, monkeypatch):
    monkeypatch.setattr(checkup, "SURVEY_VALUES", 2**14)
    x, shares = np.tile(x, (3, 1)), []
    assert not checkup.check(Recording.from_array(x, RATE), shares.append).findings
    assert not shares  # no full pass
    brief = np.zeros(len(x))
    brief[100:300] = np.random.default_rng(0).normal(size=200)
    assert examine(np.c_[x, brief]) == ([], 3)
    assert examine(np.c_[x, 0 * brief]) == (["silent-channel"], 2)
