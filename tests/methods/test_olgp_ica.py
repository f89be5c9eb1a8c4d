import pickle

import numpy as np
import pytest
from scipy.signal import freqz, lfilter

import nsica
from nsica.engine import Engine
from nsica.methods import make_settings
from nsica.methods.base import Layout
from nsica.priors.gaussian_process_cells import BlockPredictor
from nsica.priors.gaussian_process_chaos import hints_at_chaos
from nsica.priors.gaussian_process_online import (
    OnlineProcessSettings,
    ProcessBelief,
    ProcessSources,
)
from nsica.priors.gaussian_process_source import linear_residuals, past_and_present
from nsica.scenes import PRESETS, render
from nsica.scores import Scoreboard
from nsica.shorttime import ShortTime

RATE = 16_000


def scene(name, **changes):
    return render(PRESETS[name].model_copy(update=changes))


def separate(recording, method="olgp-ica", **settings):
    result = nsica.separate(recording.samples, recording.rate, method=method, **settings)
    return result, Scoreboard(recording).update(result).sir


def henon(length, start=0.0):
    x, y, orbit = start, 0.0, []
    for _ in range(100 + length):
        x, y = 1 - 1.4 * x * x + y, 0.3 * x
        orbit.append(x)
    return (orbit[100:] - np.mean(orbit[100:])) / np.std(orbit[100:])


def model(length, **settings):
    layout = Layout(RATE, 2, 2, length)
    return ProcessSources(OnlineProcessSettings(**settings), layout, ShortTime(256, length))


@pytest.mark.parametrize(("name", "least"), [("paper", 18), ("sway", 30), ("three", 30)])
def test_it_follows_moving_switching_sources(name, least):
    assert separate(scene(name))[1].mean() > least


def test_the_papers_white_errors_separate_too():
    assert separate(scene("sway"), error_band=RATE)[1].mean() > 30


def test_the_kernel_predicts_chaos_where_a_linear_predictor_cannot():
    signal = henon(4096) + 0.01 * np.random.default_rng(0).standard_normal(4096)
    sources, belief = model(4096), ProcessBelief()
    belief = sources.hand_on(belief, sources.predict(belief, signal, None), sounding=True)
    inputs, targets = past_and_present(henon(4096, start=0.1) / belief.scale, order=6)
    kernel_error = np.mean((targets - belief.function.mean(inputs)) ** 2)
    linear_error = np.mean(linear_residuals(inputs, targets, len(targets)) ** 2)
    assert 10 * np.log10(linear_error / kernel_error) > 25


def test_the_kernel_separates_chaos_where_spectra_cannot():
    sources = np.stack([henon(RATE), henon(RATE, start=0.1)], axis=1)
    mixture = sources @ [[0.9, 0.3], [0.2, 1.0]]
    mixture += 0.01 * np.random.default_rng(0).standard_normal(mixture.shape)

    def worst_sir(method):
        found = nsica.separate(mixture, RATE, method=method, n_sources=2).sources
        likeness = np.corrcoef(sources.T, found.T)[:2, 2:] ** 2
        return -10 * np.log10(1 - likeness.max(axis=1).min())

    assert worst_sir("olgp-ica") > max(28, worst_sir("olgp-spectral") + 6)


def test_only_chaos_hints_at_chaos():
    settings, noise = OnlineProcessSettings(), np.random.default_rng(0).standard_normal(4000)
    assert hints_at_chaos(henon(4000) + henon(4000, start=0.1), settings)
    assert not hints_at_chaos(noise, settings)
    assert not hints_at_chaos(lfilter([1], [1, -0.95], noise), settings)


def test_the_handed_on_posterior_sharpens_the_next_frame():
    rng = np.random.default_rng(1)
    clean = henon(512, start=0.1)
    first = henon(512) + 0.01 * rng.standard_normal(512)
    second = rng.standard_normal(512)
    inputs, targets = past_and_present(clean, order=6)

    def error(memory):
        sources = model(512, source_memory=memory)
        belief = sources.hand_on(
            ProcessBelief(), sources.predict(ProcessBelief(), first, None), True
        )
        function = sources.predict(belief, second, None).regression.function
        return np.mean((targets - function.mean(inputs)) ** 2)

    assert error(1.0) < error(0.001) < error(0.0)
    assert error(1.0) < 0.05


def test_a_linear_prediction_gives_the_spectrum_of_its_autoregression():
    feedback = [1, -1.2, 0.6]
    signal = lfilter([1], feedback, np.random.default_rng(0).standard_normal(2048))
    inputs, targets = past_and_present(signal, order=2)
    blocks = BlockPredictor.of(ShortTime(256, 2048), inputs, [1.2, -0.6] @ inputs, targets, 1.0)
    spectrum = abs(freqz([1], feedback, worN=257, include_nyquist=True)[1]) ** 2
    np.testing.assert_allclose(blocks.gains, np.tile(spectrum, (9, 1)), rtol=1e-4)
    assert not blocks.means.any()


@pytest.mark.parametrize("learn", [True, False])
def test_the_kernel_traces_move_only_when_learned(learn):
    result, _ = separate(scene("voices", seconds=1.0), learn_kernel=learn)
    for name in ("lambda", "xi"):
        assert (np.ptp(result.traces[name], axis=0) > 0).tolist() == [learn, learn]


def test_slow_motion_shows_the_prediction_and_leaves_the_prior_alone():
    recording = scene("resonances", seconds=1.0)
    engine = Engine(recording.rate, 2, "olgp-ica", make_settings("olgp-ica"))
    state, _ = engine.step(engine.start(recording.samples), recording.samples[: engine.span(0)[1]])
    before = pickle.dumps(state)
    detail = engine.inspect(state, recording.samples[slice(*engine.span(1))])
    assert pickle.dumps(state) == before
    energies = [sum(snapshot.terms.values()) for _, snapshot in detail.updates]
    assert energies[-1] > energies[0]
    assert len(detail.source_views) == 2
    for view in detail.source_views:
        source, prediction, _ = view.curves
        assert np.corrcoef(source.y, prediction.y)[0, 1] > 0.7


@pytest.mark.parametrize(
    ("rate", "sensors", "settings"),
    [
        (100, 2, {}),
        (100, 2, {"order": 24, "inducing_points": 128}),
        (16_000, 5, {"n_sources": 1, "order": 1}),
        (192_000, 3, {"frame_seconds": 0.02}),
    ],
)
def test_it_stays_finite_through_zeros_and_a_dead_channel(rate, sensors, settings):
    samples = np.random.default_rng(0).laplace(size=(max(1500, rate // 8), sensors))
    samples[len(samples) // 3 : -100] = samples[:, -1] = 0
    settings = {"n_sources": 2} | settings
    result = nsica.separate(samples, rate, method="olgp-ica", **settings)
    for values in (result.sources, result.free_energy, *result.traces.values()):
        assert np.isfinite(values).all()
    assert result.sources[:100].std() > 0
