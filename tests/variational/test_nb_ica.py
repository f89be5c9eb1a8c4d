"""NB-ICA on mixtures with known answers."""

from functools import cache

import numpy as np
import pytest

import nsica
from nsica.methods import make_settings
from nsica.scenes import PRESETS, render
from nsica.scores import Scoreboard

RATE = 16_000


@cache
def recording(scene):
    return render(PRESETS[scene])


@cache
def scored(scene, **settings):
    result = nsica.separate(recording(scene).samples, RATE, "nb-ica", **settings)
    return result, Scoreboard(recording(scene)).update(result)


def sir(truth, found):
    explained = np.corrcoef(truth.T, found.T)[: truth.shape[1], truth.shape[1] :] ** 2
    return -10 * np.log10(1 - explained.max(axis=1))


def at(*degrees):
    return np.array([np.cos(np.radians(degrees)), np.sin(np.radians(degrees))])


def voices():
    return np.array(recording("voices").truth.sources[: 5 * RATE, :2])


def with_noise(mixture, level=0.01):
    return mixture + level * mixture.std() * np.random.default_rng(0).normal(size=mixture.shape)


@pytest.mark.parametrize(
    "scene, least",
    [("paper", 12), ("still", 33), ("sway", 26), ("jump", 24), ("three", 31), ("spare", 28)],
)
def test_known_mixtures_are_recovered(scene, least):
    assert scored(scene)[1].mean_sir > least


def test_a_spare_output_stays_off():
    result, scores = scored("spare")
    (spare,) = {0, 1, 2, 3} - set(scores.outputs)
    assert not result.active[:, spare].any()
    assert np.median(result.ard[:, spare]) > 1000 * np.median(result.ard[:, list(scores.outputs)])


@pytest.mark.parametrize("scene", ["paper", "still"])
def test_ard_rises_in_a_silence(scene):
    result, scores = scored(scene)
    for output, silent in zip(scores.outputs, (slice(6, 10), slice(10, 14)), strict=True):
        assert not result.active[silent, output].any()
        assert (result.ard[silent, output] > 100 * np.median(result.ard[:6, output], axis=0)).all()


def test_the_best_forgetting_depends_on_the_motion():
    def gain_of_remembering(scene):
        return scored(scene, forgetting=0.1)[1].mean_sir - scored(scene, forgetting=0.8)[1].mean_sir

    assert gain_of_remembering("still") > 0.3
    assert gain_of_remembering("sway") < -10


@pytest.mark.parametrize("scene", ["paper", "still"])
def test_the_wishart_compensation_raises_the_bound(scene):
    on, off = (scored(scene, wishart=w)[0] for w in (True, False))
    assert np.mean(on.free_energy > off.free_energy) >= 0.8
    np.testing.assert_allclose(off.ard[..., 0], off.ard[..., 1])


def test_a_jump_within_a_frame_is_reported_and_leaks_little():
    sources, when = voices(), int(2.875 * RATE)
    mixture = np.vstack([sources[:when] @ at(70, 15).T, sources[when:] @ at(140, 15).T])
    result = nsica.separate(with_noise(mixture), RATE, "nb-ica")
    assert np.argwhere(result.jumped)[:, 0].tolist() == [11]
    assert sir(sources, result.sources).min() > 22


def test_a_source_that_only_paused_gets_its_output_back():
    # The second voice stops just as the first reappears elsewhere, and so seems to have moved.
    sources = voices()
    sources[2 * RATE : 5 * RATE // 2, 0] = sources[5 * RATE // 2 : 3 * RATE, 1] = 0
    mixture = np.vstack([sources[: 2 * RATE] @ at(0, 55).T, sources[2 * RATE :] @ at(-70, 55).T])
    found = nsica.separate(with_noise(mixture), RATE, "nb-ica").sources
    settled = np.r_[: 2 * RATE, int(3.5 * RATE) : 5 * RATE]
    assert sir(sources[settled], found[settled]).min() > 22


def test_a_breath_at_the_end_of_a_frame_does_not_hand_over_the_output():
    # The steady voice stops as the other reappears elsewhere, but is back within the look-ahead.
    sources, when = voices(), int(2.65 * RATE)
    sources[int(2.4 * RATE) : when, 0] = sources[when : int(2.8 * RATE), 1] = 0
    mixture = np.vstack([sources[:when] @ at(0, 55).T, sources[when:] @ at(-70, 55).T])
    result = nsica.separate(with_noise(mixture), RATE, "nb-ica")
    assert result.jumped.sum() == 1
    assert sir(sources, result.sources).min() > 25


def test_where_columns_meet_their_sources_are_told_apart_by_their_spectra():
    rng, time = np.random.default_rng(0), np.arange(3 * RATE) / RATE
    spectrum = np.fft.rfft(rng.laplace(size=(2, len(time))))
    hertz = np.fft.rfftfreq(len(time), 1 / RATE)
    bands = np.array([(hertz > 200) & (hertz < 900), (hertz > 1500) & (hertz < 2200)])
    sources = np.fft.irfft(spectrum * bands).T
    columns = at(-18 * time, 54 - 36 * time)
    mixture = with_noise(np.einsum("nmt,tm->tn", columns, sources))
    last = slice(-RATE // 4, None)
    assert sir(sources[last], nsica.separate(mixture, RATE, "nb-ica").sources[last]).min() > 15


def test_a_pitch_that_two_sources_share_is_not_taken_for_a_third():
    rng, time = np.random.default_rng(0), np.arange(RATE) / RATE
    chord = sum(np.sin(2 * np.pi * hertz * time) for hertz in range(3100, 7000, 400))
    sources = voices()[: 2 * RATE] / voices().std(axis=0)
    sources[RATE:] += 0.05 * chord[:, None]
    columns = np.linalg.qr(rng.normal(size=(3, 2)))[0]
    result = nsica.separate(with_noise(sources @ columns.T), RATE, "nb-ica", n_sources=3)
    assert result.active.any(axis=0).sum() == 2


def test_six_spare_outputs_of_eight_stay_off():
    columns = np.random.default_rng(0).normal(size=(8, 2))
    sources = voices()[: 2 * RATE]
    result = nsica.separate(with_noise(sources @ columns.T), RATE, "nb-ica", n_sources=8)
    assert result.active.any(axis=0).sum() == 2
    assert sir(sources, result.sources).min() > 30


@pytest.mark.parametrize("level", [0.0, 0.01])
def test_label_sign_and_level_survive_a_long_silence(level):
    sources = np.vstack([voices()[:RATE], np.zeros((8 * RATE, 2)), voices()[RATE : 3 * RATE]])
    mixture = with_noise(sources @ at(20, 80).T, level)
    result = nsica.separate(mixture, RATE, "nb-ica")
    assert not result.active[5:35].any()
    assert sir(sources, result.sources).min() > 25


def test_a_start_of_faint_noise_is_forgotten():
    sources = np.vstack([np.zeros((RATE, 2)), voices()[: 2 * RATE]])
    result = nsica.separate(with_noise(sources @ at(20, 80).T, 1e-3), RATE, "nb-ica")
    assert not result.jumped[4:].any()
    assert sir(sources, result.sources).min() > 28


@pytest.mark.parametrize(
    "kinds", [("laplace", "laplace"), ("uniform", "laplace"), ("uniform", "uniform")]
)
def test_white_sources_are_separated_as_samples(kinds):
    rng = np.random.default_rng(2)
    sources = np.column_stack([standardised(getattr(rng, kind)(size=2 * RATE)) for kind in kinds])
    mixture = with_noise(sources @ at(10, 70).T)
    assert sir(sources, nsica.separate(mixture, RATE, "nb-ica").sources).min() > 24


def standardised(signal):
    return (signal - signal.mean()) / signal.std()


@pytest.mark.parametrize("level", [0.01, 0.1])
def test_the_noise_is_found(level):
    mixture = recording("still").truth.sources @ at(20, 80).T
    noise = nsica.separate(with_noise(mixture, level), RATE, "nb-ica").noise
    assert abs(10 * np.log10(np.median(noise) / (level * mixture.std()) ** 2)) < 4


def test_the_fitted_density_follows_the_histogram():
    run = nsica.Run(recording("still"), "nb-ica", make_settings("nb-ica")).finish()
    for view in run.inspect(3).source_views:
        histogram, model = view.curves[:2]
        assert np.trapezoid(model.y, model.x) == pytest.approx(1, abs=0.02)
        overlap = np.minimum(histogram.y, np.interp(histogram.x, model.x, model.y))
        assert np.trapezoid(overlap, histogram.x) > 0.65
