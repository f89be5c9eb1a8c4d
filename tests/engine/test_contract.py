"""What every method promises, whichever it is."""

import pickle
from functools import cache

import numpy as np
import pytest

import nsica
from nsica.methods import REGISTRY, make_settings
from nsica.scenes import PRESETS, render

ONLINE = [name for name, entry in REGISTRY.items() if not entry.batch]
MAIN = [name for name, entry in REGISTRY.items() if not entry.rival]
RATE = 8000
FRAME = RATE // 4


@cache
def recording():
    return render(PRESETS["voices"].model_copy(update={"seconds": 1.1, "rate": RATE}))


@cache
def finished(method):
    return nsica.Run(recording(), method, make_settings(method)).finish()


def outputs(method):
    return finished(method).history.view().sources


@pytest.mark.parametrize("method", nsica.METHODS)
def test_blocks_of_any_size_give_the_numbers_of_one_call(method):
    x = recording().samples
    cuts = np.sort(np.random.default_rng(0).integers(len(x), size=12))
    stream = nsica.Separator(RATE, 2, method=method)
    frames = [frame for block in np.split(x, cuts) for frame in stream.push(block)]
    frames += stream.flush()
    streamed = np.concatenate([frame.sources for frame in frames])
    np.testing.assert_array_equal(streamed.astype(x.dtype), outputs(method))
    assert stream.engine.is_batch == REGISTRY[method].batch


@pytest.mark.parametrize("method", ONLINE)
def test_output_depends_on_nothing_past_the_look_ahead(method):
    look_ahead = nsica.Separator(RATE, 2, method=method).look_ahead
    assert look_ahead <= 0.128 * RATE
    changed = recording().samples.copy()
    changed[2 * FRAME + look_ahead :] = 50 * changed[2 * FRAME + look_ahead :, ::-1] + 1
    result = nsica.separate(changed, RATE, method, n_sources=2)
    np.testing.assert_array_equal(result.sources[: 2 * FRAME], outputs(method)[: 2 * FRAME])
    assert not np.allclose(result.sources[2 * FRAME :], outputs(method)[2 * FRAME :])


@pytest.mark.parametrize("gain", [1e-6, 1e4])
@pytest.mark.parametrize("method", MAIN)
def test_input_level_only_scales_the_results(method, gain):
    usual = finished(method).history.view()
    scaled = nsica.separate(recording().samples.astype(float) * gain, RATE, method)
    peak = abs(usual.sources).max()
    np.testing.assert_allclose(scaled.sources / gain, usual.sources, atol=1e-3 * peak)
    np.testing.assert_allclose(scaled.ard * gain**2, usual.ard, rtol=1e-2)
    np.testing.assert_allclose(scaled.free_energy + 2 * np.log(gain), usual.free_energy, atol=1e-3)


@pytest.mark.parametrize("method", nsica.METHODS)
def test_slow_motion_repeats_the_step_and_leaves_the_prior_alone(method):
    from matplotlib.mathtext import MathTextParser

    run = finished(method)
    before = pickle.dumps(run.state_at(2))
    detail = run.inspect(2)
    assert pickle.dumps(run.state_at(2)) == before
    expected = outputs(method)[2 * FRAME : 3 * FRAME]
    np.testing.assert_array_equal(detail.record.sources.astype(expected.dtype), expected)
    nodes = {node.name for node in run.engine.method.graph}
    for factor in {factor for factor, _ in detail.updates}:
        assert set(factor.nodes) <= nodes
        for equation in factor.equations:
            MathTextParser("path").parse(f"${equation}$")


@pytest.mark.parametrize("method", nsica.METHODS)
@pytest.mark.parametrize("kind", ["zeros", "five samples", "dead channel", "100 Hz"])
def test_degenerate_input_gives_finite_outputs_of_its_length(method, kind):
    x = recording().samples[FRAME : FRAME + 700]
    x, rate = {
        "zeros": (0 * x, RATE),
        "five samples": (x[:5], RATE),
        "dead channel": (x * [1, 0], RATE),
        "100 Hz": (x, 100),
    }[kind]
    result = nsica.separate(x, rate, method, n_sources=2)
    assert result.sources.shape == x.shape
    assert np.isfinite(result.sources).all()
    assert abs(result.sources).max() <= 30 * abs(x).max()


@pytest.mark.parametrize("method", [name for name in MAIN if name != "room-iva"])
def test_unit_columns_times_sources_give_back_the_mixture(method):
    view = finished(method).history.view()
    np.testing.assert_allclose(np.linalg.norm(view.mixing, axis=1), 1, atol=1e-5)
    x = recording().samples
    rebuilt = np.einsum("tnm,tm->tn", view.mixing[np.arange(len(x)) // FRAME], view.sources)
    assert np.var(x - rebuilt) < 3e-3 * np.var(x)
