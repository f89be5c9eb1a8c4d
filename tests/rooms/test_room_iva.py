"""room-iva on known mixtures of real voices."""

import pickle

import numpy as np
import pytest

import nsica
from nsica.engine import Engine
from nsica.methods import make_settings
from nsica.scenes import PRESETS, render

RATE = 16_000


def separate(x, rate=RATE, n_sources=2, **settings):
    return nsica.separate(x, rate, method="room-iva", n_sources=n_sources, **settings)


def match(truth, outputs):
    """Each source's error in dB under its power, with no gain fitted, and its output."""
    errors = ((truth[:, :, None] - outputs[:, None]) ** 2).sum(axis=0)
    return 10 * np.log10((truth**2).sum(axis=0) / errors.min(axis=1)), errors.argmin(axis=1)


def delayed(sounds, delays):
    """Two sensors: the second hears each sound later by its delay in samples."""
    later = [np.roll(sound, delay) for sound, delay in zip(sounds.T, delays, strict=True)]
    return np.c_[sounds.sum(axis=1), sum(later)]


@pytest.fixture(scope="module")
def room():
    return render(PRESETS["room"])


@pytest.fixture(scope="module")
def voices():
    sounds = render(PRESETS["voices"]).truth.sources.astype(float)
    return sounds - sounds.mean(axis=0)


def test_two_voices_in_a_room_come_out_as_the_first_sensor_heard_them(room):
    result = separate(room.samples)
    assert match(room.truth.sources, result.sources)[0].min() > 12
    assert match(room.samples[:, :1], result.sources.sum(axis=1, keepdims=True))[0] > 35
    assert result.path is None and not result.jumped.any()


def test_the_first_second_is_already_useful(room):
    first = separate(room.samples[: 2 * RATE]).sources[:RATE]
    assert match(room.truth.sources[:RATE], first)[0].mean() > 7


def test_a_voice_in_a_new_seat_keeps_its_output_and_jumps_once():
    take = render(PRESETS["reseat"])
    result = separate(take.samples)
    scores, outputs = match(take.truth.sources, result.sources)
    assert scores.min() > 10
    ((frame, output),) = np.argwhere(result.jumped)
    assert output == outputs[0] and 5.5 <= result.times[frame] < 6.3
    assert result.delays[frame - 1, 1, output] * result.delays[frame, 1, output] < 0
    assert result.surprise[frame] > 2 * np.median(result.surprise)
    silent = np.searchsorted(result.times, 5.2)
    assert not result.active[silent, output]
    assert result.ard[silent, output, 0] > 10 * np.median(result.ard[:, output, 0])


@pytest.mark.parametrize("rate", [RATE, 48_000])
def test_plain_delays_are_found_and_undone(voices, rate):
    from scipy.signal import resample_poly

    factor = rate // RATE
    sounds = resample_poly(voices, factor, 1)
    result = separate(delayed(sounds, [3 * factor, 0]), rate)
    scores, outputs = match(sounds, result.sources)
    assert scores.min() > 18
    np.testing.assert_allclose(result.delays[-1][:, outputs] * RATE, [[0, 0], [3, 0]], atol=0.15)


def test_a_mixture_without_delays_is_separated_too(voices):
    mixing = np.array([[1, 0.6], [0.4, -1]])
    assert match(voices * mixing[0], separate(voices @ mixing.T).sources)[0].min() > 18


def test_a_source_that_the_first_sensor_misses_is_not_lost(voices):
    assert match(voices, separate(voices).sources)[0].min() > 15


def test_a_lone_voice_in_a_room_stays_on_one_output():
    scene = PRESETS["room"]
    take = render(scene.model_copy(update={"sources": scene.sources[:1]}))
    result = separate(take.samples)
    assert not result.active[:, 1].any()
    assert match(take.truth.sources, result.sources)[0] > 30


def test_a_long_noisy_pause_costs_neither_labels_nor_filters(room):
    half, rng = 5 * RATE, np.random.default_rng(0)
    pause = 0.01 * room.samples.std() * rng.standard_normal((20 * RATE, 2))
    result = separate(np.insert(room.samples, half, pause, axis=0))
    outputs = np.delete(result.sources, np.s_[half : half + len(pause)], axis=0)
    assert match(room.truth.sources, outputs)[0].min() > 12
    assert not result.jumped.any() and not result.active[24:96].any()


def test_a_voice_that_was_unseated_returns_to_its_own_output(voices):
    one, other = (voices[: 3 * RATE, [m]] for m in (0, 1))
    turns = [(one, 5), (other, -5), (one, 0), (one, 5)]
    result = separate(np.concatenate([delayed(sound, [delay]) for sound, delay in turns]))
    loudest = (result.sources.reshape(4, -1, 2) ** 2).sum(axis=1).argmax(axis=1)
    assert loudest.tolist() == [0, 1, 0, 0]


@pytest.mark.parametrize("extra", ["dead", "copied"])
def test_a_useless_third_channel_does_no_harm(room, extra):
    x = room.samples[: 5 * RATE]
    x = np.c_[0 * x[:, 0], x] if extra == "dead" else np.c_[x, x[:, 0]]
    result = separate(x, n_sources=3)
    assert match(room.truth.sources[: 5 * RATE], result.sources)[0].min() > 8
    assert not result.active[:, 2].any()


def test_the_objective_rises_within_every_frame_and_views_show_each_source(room):
    engine = Engine(RATE, 2, "room-iva", make_settings("room-iva", sweeps=3))
    state = engine.start(room.samples)
    for index in range(6):
        window = room.samples[slice(*engine.span(index))]
        detail = engine.inspect(state, window)
        totals = [sum(snapshot.terms.values()) for _, snapshot in detail.updates]
        assert np.diff(totals).min() > -1e-7 and totals[-1] > totals[0]
        assert totals[-1] == pytest.approx(detail.record.free_energy)
        state, _ = engine.step(state, window)
    for view in detail.source_views:
        learned, direct = view.curves
        assert np.cos(learned.y - direct.y).mean() > 0.7


@pytest.mark.parametrize(("rate", "sensors"), [(100, 2), (44_100, 3), (192_000, 2), (48_000, 64)])
def test_look_ahead_and_memory_are_bounded(rate, sensors):
    engine = Engine(rate, sensors, "room-iva", make_settings("room-iva"))
    assert engine.method.margin <= engine.layout.max_margin
    assert len(pickle.dumps(engine.method.initial().columns)) < 500_000
