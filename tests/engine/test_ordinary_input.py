"""Input as it really comes separates about as well as the clean version."""

from functools import cache

import numpy as np
import pytest

import nsica
from nsica.conditioning import Conditioning
from nsica.scenes import PRESETS, paper_like, render

RATE = 16_000
GAP = np.zeros((7000, 2))


@cache
def recording():
    return render(PRESETS["voices"].model_copy(update={"seconds": 3}))


def sir(sources, outputs):
    """Each source against the output that is most like it, from their correlation."""
    correlation = np.corrcoef(sources.T, outputs.T)[:2, 2:]
    return -10 * np.log10(1 - (correlation**2).max(axis=1)).mean()


@cache
def clean_sir(method):
    result = nsica.separate(recording().samples, RATE, method)
    return sir(recording().truth.sources, result.sources)


CHANNEL_CHANGES = {
    "offset": lambda x: x + np.array([0.3, -0.1]),
    "unsigned integers": lambda x: (x / abs(x).max() * 30_000 + 32_768).astype(np.uint16),
    "dead channel": lambda x: np.c_[x, np.zeros(len(x))],
    "stuck channel": lambda x: np.c_[np.full(len(x), 0.1), x],
    "copied channel": lambda x: np.c_[x, x[:, 0]],
    "one channel 60 dB down": lambda x: x * [1e-3, 1],
    "one channel 15 dB down": lambda x: x * [1, 0.18],
}
TIME_CHANGES = {
    "silence first": lambda x: np.r_[GAP, x],
    "decoder residue first": lambda x: np.r_[1e-12 * x[: len(GAP)], x],
    "silence in the middle": lambda x: np.r_[x[:RATE], GAP, x[RATE:]],
    "short last frame": lambda x: x[:-3900],
}


@pytest.mark.parametrize("method", ["olgp-spectral", "nb-ica"])
@pytest.mark.parametrize("change", [*CHANNEL_CHANGES, *TIME_CHANGES])
def test_separates_about_as_well_as_the_clean_version(method, change):
    x = (CHANNEL_CHANGES | TIME_CHANGES)[change](recording().samples)
    sources = TIME_CHANGES.get(change, np.asarray)(recording().truth.sources)
    result = nsica.separate(x, RATE, method)
    assert result.sources.shape == sources.shape
    assert sir(sources, result.sources) > max(25, clean_sir(method) - 6)


def condition(x):
    conditioning = Conditioning.initial(x.shape[1])
    for frame in np.split(x, len(x) // 4000):
        conditioning = conditioning.observe(frame, RATE)
        yield conditioning


@pytest.mark.parametrize("number", range(6))
def test_a_healthy_mixture_keeps_its_gains(number):
    assert all((seen.balance == 1).all() for seen in condition(render(paper_like(number)).samples))


def test_the_hiss_of_an_unplugged_input_is_not_amplified():
    x = recording().samples
    hiss = 1e-6 * np.random.default_rng(0).standard_normal(len(x))
    assert all((seen.balance == 1).all() for seen in condition(np.c_[x, hiss]))


def test_a_changed_offset_is_followed():
    x = np.tile(recording().samples, (10, 1))
    *_, last = condition(x + np.where(np.arange(len(x)) < 3 * RATE, 0.2, 0.25)[:, None])
    np.testing.assert_allclose(last.offset.removed, 0.25, atol=0.002)


def test_a_sources_own_rumble_is_not_taken_for_an_offset():
    x = render(PRESETS["voices"]).samples
    removed = np.array([seen.offset.removed for seen in condition(x)])
    assert np.mean(removed**2) < 1e-5 * x.var()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["olgp-spectral", "nb-ica"])
def test_a_computed_pulse_whose_tails_underflow(method):
    envelope = np.exp(-(((np.arange(3 * RATE) / RATE - 2.8) / 0.1) ** 2))
    result = nsica.separate(recording().samples * envelope[:, None], RATE, method)
    assert np.isfinite(result.sources).all()
    assert np.isfinite(result.ard).all()
    assert result.sources[-RATE // 2 :].any()
