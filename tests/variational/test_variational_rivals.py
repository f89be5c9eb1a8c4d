"""Each variational rival separates two voices, and wins where its own assumption holds."""

import numpy as np
import pytest

import nsica
from nsica.scenes import PRESETS, render
from nsica.scores import Scoreboard

RATE = 8000
MIXING = np.array([[0.9, 0.4], [-0.3, 0.8]])


def least_sir(truth, found):
    explained = np.corrcoef(truth.T, found.T)[: truth.shape[1], truth.shape[1] :] ** 2
    return -10 * np.log10(1 - explained.max(axis=1).min())


@pytest.mark.parametrize("method", ["vb-ica", "bica-hmm", "s-ica", "ovb-ica"])
def test_two_voices_are_separated(method):
    recording = render(PRESETS["voices"].model_copy(update={"seconds": 3.0, "rate": RATE}))
    result = nsica.separate(recording.samples, RATE, method)
    assert Scoreboard(recording).update(result).sir.min() > 25


def test_vb_ica_counts_the_sources_in_noise():
    rng = np.random.default_rng(0)
    sources = rng.laplace(size=(RATE, 2)) ** 3
    mixture = sources @ rng.normal(size=(2, 5))
    mixture += 0.02 * mixture.std() * rng.normal(size=mixture.shape)
    result = nsica.separate(mixture, RATE, "vb-ica", n_sources=4)
    precisions = np.sort(result.ard[0, :, 0])
    assert precisions[2] > 300 * precisions[1]
    assert least_sir(sources, result.sources) > 25


def test_bica_hmm_hears_slow_changes_that_a_histogram_hides():
    scores = {"bica-hmm": [], "vb-ica": []}
    for seed in range(3):
        rng = np.random.default_rng(seed)
        loudness = np.repeat(rng.choice([1.0, 1.3], (40, 2)), 200, axis=0)
        sources = loudness * rng.normal(size=loudness.shape)
        for method, found in scores.items():
            result = nsica.separate(sources @ MIXING.T, RATE, method, domain="time", components=3)
            found.append(least_sir(sources, result.sources))
    assert np.mean(scores["bica-hmm"]) > max(20, np.mean(scores["vb-ica"]) + 4)


def test_s_ica_finds_the_switches_and_mutes_the_noise_between():
    rng = np.random.default_rng(0)
    on = np.array([[1, 0], [1, 1], [0, 1], [0, 0], [1, 1], [1, 0], [0, 0], [0, 1]], bool)
    sounding = np.repeat(on, RATE // 4, axis=0)
    sources = sounding * rng.normal(size=sounding.shape)
    mixture = sources @ MIXING.T + 0.02 * rng.normal(size=sources.shape)
    result = nsica.separate(mixture, RATE, "s-ica")
    order = np.abs(sources.T @ result.sources).argmax(axis=1)
    np.testing.assert_array_equal(result.active[:, order], on)
    unmixed = mixture @ np.linalg.inv(MIXING / np.linalg.norm(MIXING, axis=0)).T
    assert result.sources[:, order][~sounding].var() < 0.5 * unmixed[~sounding].var()


def test_ovb_ica_gathers_evidence_where_the_mixing_is_fixed():
    rng = np.random.default_rng(0)
    mixture = rng.laplace(size=(10 * RATE, 2)) @ MIXING.T
    truth = MIXING / np.linalg.norm(MIXING, axis=0)

    def late_error(method):
        columns = nsica.separate(mixture, RATE, method).mixing[20:]
        return np.mean(1 - ((truth.T @ columns) ** 2).max(axis=2))

    assert late_error("ovb-ica") < 0.3 * late_error("nb-ica")


def test_a_batch_fit_reports_progress_often():
    shares = []
    mixture = np.random.default_rng(0).laplace(size=(RATE, 2)) @ MIXING.T
    nsica.separate(mixture, RATE, "bica-hmm", progress=shares.append)
    assert len(set(shares)) > 20
