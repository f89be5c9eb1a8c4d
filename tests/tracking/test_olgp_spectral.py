"""OLGP spectral recovers known mixtures, and its record tells the truth about them."""

from dataclasses import dataclass

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment
from scipy.signal import lfilter, sawtooth

from nsica.engine import Engine
from nsica.methods import make_settings
from nsica.scenes import PRESETS, render

RATE = 16_000
TIME = np.arange(5 * RATE) / RATE


@dataclass
class Outcome:
    records: list
    sir: np.ndarray  # of each true source
    outputs: np.ndarray

    def __getattr__(self, field):
        return np.array([getattr(record, field) for record in self.records])

    def trace(self, name):
        return np.array([record.traces[name] for record in self.records])[:, self.outputs]


def make_engine(x, rate=RATE, **settings):
    return Engine(rate, x.shape[1], "olgp-spectral", make_settings("olgp-spectral", **settings))


def separate(x, truth, rate=RATE, **settings):
    engine = make_engine(x, rate, **{"n_sources": truth.shape[1], **settings})
    state, records = engine.start(x), []
    for index in range(-(-len(x) // engine.layout.frame_length)):
        state, record = engine.step(state, x[slice(*engine.span(index))])
        records.append(record)
    found = np.concatenate([record.sources for record in records])
    energy = np.outer((truth**2).sum(axis=0), (found**2).sum(axis=0) + 1e-30)
    sir = -10 * np.log10(1 - (truth.T @ found) ** 2 / energy)
    rows, outputs = linear_sum_assignment(sir, maximize=True)
    return Outcome(records, sir[rows, outputs], outputs)


def at_angles(*degrees):
    """(samples, 2, sources) unit columns."""
    angles = np.radians(np.column_stack([degree + 0 * TIME for degree in degrees]))
    return np.stack([np.cos(angles), np.sin(angles)], axis=1)


def mix(columns, sources, noise=0.01):
    clean = (columns @ sources[:, :, None])[:, :, 0]
    return clean + noise * np.random.default_rng(0).standard_normal(clean.shape)


def between(start, end):
    return np.clip(np.minimum(TIME - start, end - TIME) * 100, 0, 1)


@pytest.fixture(scope="module")
def voices():
    """Three voices of unit power that talk throughout."""
    sources = np.array(render(PRESETS["crowd"]).truth.sources[: len(TIME)], float)
    return sources / sources.std(axis=0)


@pytest.fixture(scope="module")
def circling(voices):
    """The first voice pauses from 1.5 to 3 s while its column turns on."""
    sources = voices[:, :2] * np.column_stack([1 - between(1.49, 3.01), between(0, 5)])
    columns = at_angles(20 + 18 * TIME, 95 + 25 * TIME)
    return columns, sources, separate(mix(columns, sources), sources)


def test_moving_sources_keep_their_outputs_through_a_silence(circling):
    *_, outcome = circling
    assert outcome.sir.min() > 33
    assert not outcome.jumped.any()


def test_a_silence_shows_in_activity_ard_and_spread(circling):
    *_, outcome = circling
    first, silent, loud = outcome.outputs[0], slice(7, 11), slice(13, 19)
    assert not outcome.active[silent, first].any()
    assert outcome.active[loud, first].mean() > 0.6
    assert outcome.ard[silent, first].min() > 100 * np.median(outcome.ard[loud, first])
    assert (np.diff(np.linalg.norm(outcome.spread[silent, :, first], axis=1)) > 0).all()


def test_the_noise_and_the_speed_are_learned(circling):
    *_, outcome = circling
    assert abs(10 * np.log10(np.median(outcome.noise) / 1e-4)) < 3
    np.testing.assert_allclose(outcome.trace("path_xi")[-1], np.radians([18, 25]) ** 2, rtol=0.3)


def test_the_band_of_swaying_columns_is_honest(voices):
    inside = []
    for first, second in [(0, 1), (1, 2), (2, 0)]:
        sources = voices[:, [first, second]]
        columns = at_angles(20 * np.sin(1.5 * TIME + first), 75 + 20 * np.sin(1.2 * TIME))
        outcome = separate(mix(columns, sources), sources)
        truth, found = columns[2000::4000], outcome.mixing[:, :, outcome.outputs]
        error = found * np.sign((found * truth).sum(axis=1, keepdims=True)) - truth
        inside.append(abs(error) / outcome.spread[:, :, outcome.outputs])
        assert outcome.sir.min() > 33
    assert np.mean(np.array(inside) < 1.96) > 0.85
    assert np.mean(np.array(inside) < 0.67) < 0.8, "half of the errors should lie beyond this"


def test_learning_the_bending_follows_a_column_that_starts_to_move(voices):
    sources = voices[:, :2]
    x = mix(at_angles(25 * (1 - np.cos(2 * np.maximum(TIME - 2.5, 0))), 100), sources)
    learned, fixed = (
        separate(x, sources, path_bend=1e-4, learn_bend=learn) for learn in (True, False)
    )
    assert learned.sir.min() > max(30, fixed.sir.min() + 5)


def test_a_jump_is_flagged_once_on_the_right_output(voices):
    first = voices[:, 0] * between(0, 2.6) + voices[:, 2] * between(2.6, 5)
    sources = np.column_stack([first, voices[:, 1]])
    outcome = separate(mix(at_angles(np.where(TIME < 2.6, 55, 120), 0), sources), sources)
    (frame, output), *others = np.argwhere(outcome.jumped)
    assert (frame, output, others) in [(when, outcome.outputs[0], []) for when in (10, 11)]
    assert outcome.surprise.argmax() == frame
    assert outcome.sir.min() > 22


@pytest.mark.parametrize("paused", [0, 1])
def test_a_source_regains_its_output_after_another_jumped_during_its_pause(voices, paused):
    """Both are silent before the newcomer starts, so one of the two cases is guessed wrong."""
    sources = voices[:, :2] * between(0, 2)[:, None]
    sources[:, paused] += voices[:, paused] * between(3.1, 5)
    sources[:, 1 - paused] += voices[:, 2] * between(2.5, 5)
    places = [0, 55]
    places[1 - paused] = np.where(TIME < 2.2, places[1 - paused], 120)
    outcome = separate(mix(at_angles(*places), sources), sources)
    found = np.concatenate(outcome.sources)[:, outcome.outputs[paused]]
    undisputed = (TIME < 2) | (TIME > 3.5)
    assert abs(np.corrcoef(found[undisputed], sources[undisputed, paused])[0, 1]) > 0.99


@pytest.mark.parametrize("degrees", [3, 5])
@pytest.mark.parametrize("pair", [(0, 1), (1, 2), (2, 0)])
def test_columns_a_few_degrees_apart_are_resolved_far_above_the_noise(voices, pair, degrees):
    sources = voices[:, pair]
    outcome = separate(mix(at_angles(30, 30 + degrees), sources, noise=1e-3), sources)
    assert outcome.sir.min() > 25


def test_three_voices_come_apart_on_two_sensors(voices):
    assert separate(mix(at_angles(10, 65, 125), voices), voices).sir.mean() > 10


def test_outputs_do_not_hop_among_more_sources_than_there_are_outputs(voices):
    outcome = separate(mix(at_angles(10, 65, 125), voices), voices[:, :2])
    settled = outcome.mixing[6:]
    assert not outcome.jumped[6:].any()
    assert abs((settled * settled[-1]).sum(axis=1)).min() > np.cos(np.radians(15))


@pytest.mark.parametrize(("sensors", "outputs"), [(4, 4), (2, 3)])
def test_spare_outputs_stay_off(voices, sensors, outputs):
    sources = voices[: 2 * RATE, :2]
    mixing = np.eye(sensors, 2) + 0.3 * np.random.default_rng(1).standard_normal((sensors, 2))
    outcome = separate(mix(mixing, sources), sources, n_sources=outputs)
    assert outcome.sir.min() > 30
    assert not np.delete(outcome.active, outcome.outputs, axis=1).any()


def test_background_before_the_first_sound_leaves_no_trace(voices):
    sources = voices[:, :2] * between(1.2, 5)[:, None]
    rumble = lfilter([1e-4], [1, -0.95], np.random.default_rng(1).standard_normal((2, len(TIME))))
    x = mix(at_angles(30, 100 + 10 * TIME), sources, 1e-4) + rumble.T @ [[1, 0.5], [0, 0.3]]
    outcome = separate(x, sources)
    assert outcome.sir.min() > 30
    assert not outcome.jumped[5:].any()


@pytest.mark.parametrize(
    "kinds", ["sine sawtooth", "laplace laplace", "uniform laplace", "sine sawtooth laplace"]
)
def test_sources_that_are_not_audio(kinds):
    rng, time = np.random.default_rng(0), TIME[: 2 * RATE]
    makers = {
        "sine": lambda: np.sin(2 * np.pi * 440 * time),
        "sawtooth": lambda: sawtooth(2 * np.pi * 173 * time),
        "laplace": lambda: rng.laplace(size=len(time)),
        "uniform": lambda: rng.uniform(-1, 1, len(time)),
    }
    sources = np.column_stack([makers[kind]() for kind in kinds.split()])
    sources /= sources.std(axis=0)
    count = sources.shape[1]
    mixing = np.array([[1, 0.6, -0.3], [-0.2, 1, 0.5], [0.4, 0.3, 1]])[:count, :count]
    assert separate(mix(mixing, sources), sources).sir.min() > 22


def test_a_weak_fast_pulse_comes_out_from_under_a_strong_slow_one():
    rng, time = np.random.default_rng(0), np.arange(2500) / 250

    def pulses(period, width):
        lag = (time % period - period / 2) / width
        return lag * np.exp(-(lag**2))

    sources = np.column_stack([10 * pulses(0.74, 0.02), pulses(0.45, 0.01)])
    outcome = separate(mix(rng.standard_normal((6, 2)), sources), sources, 250, n_sources=6)
    assert outcome.sir.min() > 15


def test_the_objective_rises_within_a_frame_to_the_recorded_value(voices):
    x = mix(at_angles(10 + 20 * TIME, 80), voices[:, :2])
    engine = make_engine(x)
    state = engine.start(x)
    for index in range(6):
        window = x[slice(*engine.span(index))]
        detail = engine.inspect(state, window)
        totals = [sum(snapshot.terms.values()) for _, snapshot in detail.updates]
        assert totals[-1] == pytest.approx(detail.record.free_energy)
        assert totals[-1] > totals[0]
        state, _ = engine.step(state, window)
