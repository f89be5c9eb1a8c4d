"""The arithmetic behind the pictures and the sound, against plain references."""

import numpy as np
import pytest

from nsica.display.narration import clock
from nsica.display.paths import angles
from nsica.display.pyramid import Pyramid, Waveforms
from nsica.display.sound import LOUDNESS, Sound, Tape
from nsica.display.spectrogram import spectrogram
from nsica.display.thinning import stretches, thin, thin_stretches


@pytest.mark.parametrize("seed", range(4))
def test_a_pyramid_grown_in_pieces_keeps_every_peak_in_its_place(seed):
    random = np.random.default_rng(seed)
    samples = 1e3 + random.standard_t(2, (random.integers(300_000, 900_000), 2))
    pyramid = Pyramid(2, 1000)
    for end in (*np.sort(random.integers(0, len(samples), 9)), len(samples)):
        waveforms = pyramid.grow(samples[:end])
    np.testing.assert_allclose(waveforms.mean, samples.mean(axis=0))
    np.testing.assert_allclose(waveforms.deviation, samples.std(axis=0))
    for length in (0.05, 3, 40, waveforms.seconds):
        start = random.choice([0, 1, random.random()]) * (waveforms.seconds - length)
        times, values = waveforms.outline(1, start, start + length, 200)
        first = int(np.ceil(start * 1000))
        shown = samples[first : int((start + length) * 1000), 1]
        assert len(times) < 1000
        for sign in (1, -1):
            near = abs(times - (first + np.argmax(sign * shown)) / 1000) <= length / 200
            assert (sign * values[near]).max() >= (sign * shown).max() - 1e-3


def test_an_outline_reaches_the_last_sample_at_any_zoom():
    samples = np.zeros((64 * 16 + 7, 1))
    samples[-1] = 1
    waveforms = Waveforms.of(samples, 1)
    for start, end in [(0, 1031), (1025, 1e5), (1030, 1031), (0, 1e7)]:
        assert waveforms.outline(0, start, end, 10)[1].max() == 1


def test_thinning_keeps_extremes_and_gaps():
    y = np.random.default_rng(0).normal(size=10_000)
    y[4000:6000] = np.nan
    x, thinned = thin(np.arange(10_000.0), y, 0, 10_000, 50)
    assert len(x) <= 200
    assert (np.nanmin(thinned), np.nanmax(thinned)) == (np.nanmin(y), np.nanmax(y))
    assert np.isnan(thinned[(x > 4200) & (x < 5700)]).all()


def test_stretches_join_only_across_gaps_too_small_to_see():
    spans = stretches(np.array([1, 1, 0, 1, 0, 0, 0, 0, 1], bool), 0.5)
    assert spans.tolist() == [[0, 1], [1.5, 2], [4, 4.5]]
    assert thin_stretches(spans, 0.5, 4.5, 4).tolist() == [[0.5, 2], [4, 4.5]]


def test_angles_ignore_sign_and_break_where_they_wrap():
    turn = np.radians(np.arange(0, 200, 10.0))
    columns = np.stack([np.cos(turn), np.sin(turn)], axis=1)[..., None]
    np.testing.assert_allclose(angles(columns), angles(-columns), atol=1e-9)
    np.testing.assert_allclose(angles(columns)[:16, 0], np.degrees(turn[:16]), atol=1e-9)
    assert np.isnan(angles(columns)).sum() == 1


def test_a_spectrogram_finds_a_tone_and_reads_white_noise_as_zero_decibels():
    time = np.arange(32_000) / 16_000
    noise = np.random.default_rng(0).normal(size=32_000)
    waveforms = Waveforms.of(np.column_stack([np.sin(2 * np.pi * 1000 * time), 5 * noise]), 16_000)
    tone, hiss = (spectrogram(waveforms, n, np.linspace(0.1, 1.9, 40)) for n in range(2))
    assert (tone.argmax(axis=1) / (tone.shape[1] - 1) * 8000 == 1000).all()
    assert np.mean(10 ** (hiss / 10)) == pytest.approx(1, abs=0.05)


def test_the_clock_carries_into_the_minutes():
    assert (clock(179.999), clock(65, 0)) == ("3:00.00", "1:05")


@pytest.mark.parametrize(("rate", "level"), [(250, 1e4), (16_000, 1e-6), (48_000, 1), (192_000, 3)])
def test_any_level_and_rate_plays_at_one_loudness_and_the_right_pitch(rate, level):
    samples = level * (7 + np.sin(2 * np.pi * 100 * np.arange(2 * rate) / rate))
    tape = Tape(Sound.of_samples(samples, rate), 0.5, 48_000)
    heard = np.concatenate([tape.read(1200) for _ in range(40)])
    assert np.sqrt(np.mean(heard**2)) == pytest.approx(LOUDNESS, rel=0.03)
    assert abs(np.fft.rfft(heard)).argmax() == 100
    assert tape.seconds() == pytest.approx(1.5, abs=0.02)


def test_spiky_tracks_played_together_never_clip():
    samples = np.zeros((16_000, 3))
    samples[8000:8002] = [1, 50, 1]
    tape = Tape(Sound.of(Waveforms.of(samples, 16_000), [0, 1, 2]), 0, 44_100)
    assert 0.5 < abs(tape.read(44_100)).max() < 1


def test_a_loop_repeats_exactly_and_a_swap_keeps_the_place():
    samples = np.random.default_rng(0).normal(size=(8000, 2))
    first, second = (Sound.of(Waveforms.of(samples, 8000), [n]) for n in range(2))
    tape = Tape(first, 0.25, 8000)
    tape.loop = (0.25, 0.5)
    np.testing.assert_allclose(tape.read(4500)[2000:4000], first.read(2000, 2000), atol=1e-6)
    assert tape.seconds(queued=1000) == pytest.approx(0.4375)
    tape.sound = second
    np.testing.assert_allclose(tape.read(1000)[100:], second.read(2600, 900), atol=1e-6)


def test_an_unfinished_sound_is_waited_for():
    waveforms = Waveforms.of(np.random.default_rng(0).normal(size=(1000, 1)), 8000)
    assert len(Tape(Sound.of(waveforms, [0], is_complete=False), 0, 8000).read(3000)) == 1000
