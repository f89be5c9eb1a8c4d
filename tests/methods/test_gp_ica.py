import numpy as np
import pytest

import nsica
from nsica.methods.gp_ica import log_likelihood, slope_and_curvature
from nsica.priors.gaussian_process import Cases, Kernel, Regression
from nsica.scenes import PRESETS, render
from nsica.scores import Scoreboard


def worst_sir(recording, method):
    result = nsica.separate(recording.samples, recording.rate, method=method)
    return Scoreboard(recording).update(result).sir.min()


def scene(name, seed=0):
    return render(PRESETS[name].model_copy(update={"seed": seed, "seconds": 2.0}))


@pytest.mark.parametrize("name", ["voices", "chaotic"])
def test_it_separates_a_fixed_mixture(name):
    assert worst_sir(scene(name), "gp-ica") > 25


def test_the_past_parts_gaussian_sources_where_fastica_cannot():
    recordings = [scene("resonances", seed) for seed in range(4)]
    assert min(worst_sir(recording, "gp-ica") for recording in recordings) > 30
    assert np.mean([worst_sir(recording, "fastica") for recording in recordings]) < 20


def test_the_gradient_matches_finite_differences():
    rng = np.random.default_rng(0)
    lagged = rng.standard_normal((3, 3, 200))
    cases = [Cases(lagged[1:, m], np.sin(lagged[1, m]), np.full(200, 0.1)) for m in range(3)]
    functions = [Regression(Kernel(0.5, 1.0), c.inputs[:, :12], c).function for c in cases]
    numeric = [
        (log_likelihood(functions, lagged, d, 50) - log_likelihood(functions, lagged, -d, 50))
        / 2e-6
        for d in 1e-6 * np.eye(9).reshape(9, 3, 3)
    ]
    slope, _ = slope_and_curvature(functions, lagged, 50)
    np.testing.assert_allclose(slope.ravel(), numeric, atol=1e-6)


def test_the_likelihood_of_white_noise_is_its_entropy():
    noise = np.random.default_rng(0).standard_normal((16_000, 3)) * [3.0, 2.0, 1.5]
    entropy = np.log(2 * np.pi * np.e * np.array([9, 4, 2.25])).sum() / 2
    for outputs in (2, 3):
        result = nsica.separate(noise, 16_000, method="gp-ica", n_sources=outputs, rounds=2)
        assert result.free_energy.mean() == pytest.approx(-entropy, abs=0.03)


def test_a_copied_channel_and_exact_silence_cost_nothing():
    recording = scene("voices")
    samples = np.vstack([recording.samples, np.zeros((8000, 2))])[:, [0, 1, 0]]
    result = nsica.separate(samples, recording.rate, method="gp-ica", n_sources=3)
    truth = recording.truth.sources
    likeness = np.abs(np.corrcoef(truth.T, result.sources[: len(truth), :2].T)[:2, 2:])
    assert likeness.max(axis=1).min() > 0.995
    assert not result.sources[:, 2].any()
    assert np.isfinite(result.free_energy).all()


@pytest.mark.parametrize("length", [5, 100, 300])
def test_a_tiny_clip_is_given_back(length):
    samples = np.random.default_rng(0).standard_normal((length, 2))
    result = nsica.separate(samples, 16_000, method="gp-ica", n_sources=2)
    rebuilt = result.sources @ result.mixing[0].T
    np.testing.assert_allclose(rebuilt, samples - samples.mean(axis=0), atol=1e-3)
