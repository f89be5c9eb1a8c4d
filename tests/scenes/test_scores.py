from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from nsica import FrameRecord, InputError, Recording
from nsica.history import History
from nsica.methods.base import Layout
from nsica.scenes import PRESETS, render
from nsica.scores import Scoreboard, kurtosis, predictability

RECORDING = render(PRESETS["paper"])
SOURCES = RECORDING.truth.sources
NOISE = 0.005 * np.random.default_rng(0).standard_normal((len(SOURCES), 3))


def history_of(outputs, path=None, length=4000):
    history = History(Layout(16_000, 2, outputs.shape[1], length))
    for first in range(0, len(outputs), length):
        times = (first + np.linspace(0, length, 5)) / 16_000
        history.append(FrameRecord(outputs[first : first + length], path and path(times)))
    return history


def plain_sir(source, output):
    fitted = output * np.linalg.lstsq(output[:, None], source)[0]
    return 10 * np.log10(np.sum(source**2) / np.sum((fitted - source) ** 2))


def test_sir_is_equation_42_at_every_frame_forwards_and_back():
    outputs = (SOURCES + NOISE[:, :2])[:, ::-1] * [3, -0.01]
    history, board = history_of(outputs, length=3000), Scoreboard(RECORDING)
    for frames in (1, 2, 9, 27, 4, 27):
        scores, end = board.update(history.view(frames)), 3000 * frames
        expected = [plain_sir(SOURCES[:end, k], outputs[:end, 1 - k]) for k in (0, 1)]
        assert scores.outputs == (1, 0)
        assert scores.sir == pytest.approx(expected)
        assert len(scores.audible) == frames
    assert scores.gains == pytest.approx([-100, 1 / 3], rel=0.03)


def test_a_swap_between_frames_costs():
    swapped = np.concatenate([SOURCES[:60_000], SOURCES[60_000:, ::-1]])
    assert Scoreboard(RECORDING).update(history_of(swapped).view()).mean_sir < 6


def test_a_fork_is_scored_by_its_own_frames():
    board = Scoreboard(RECORDING)
    board.update(history_of(SOURCES).view())
    fork = SOURCES + NOISE[:, :2] * (np.arange(len(SOURCES)) >= 20_000)[:, None]
    assert board.update(history_of(fork).view()).sir[0] == pytest.approx(
        plain_sir(SOURCES[:, 0], fork[:, 0])
    )


def test_each_frame_is_read_once():
    asked = []
    columns = RECORDING.truth.columns
    truth = replace(RECORDING.truth, columns=lambda t: asked.extend(t) or columns(t))
    history, board = history_of(SOURCES, columns), Scoreboard(replace(RECORDING, truth=truth))
    for frames in (*range(21), 3, 20):
        board.update(history.view(frames))
    assert len(asked) == len(set(asked)) > 0


def test_spare_missing_and_silent():
    spare = Scoreboard(RECORDING).update(history_of(np.c_[NOISE[:, 2], SOURCES]).view())
    assert [spare.source_of(output) for output in range(3)] == [None, 0, 1]

    def second(times):
        return RECORDING.truth.columns(times)[:, :, 1:]

    missing = Scoreboard(RECORDING).update(history_of(SOURCES[:, 1:], second).view())
    assert missing.outputs == (None, 0)
    assert missing.sir[0] == 0
    assert np.isnan(missing.mixing_error[:, 0]).all()
    assert missing.mean_mixing_error < 1e-9

    trio = render(PRESETS["three"])
    early = Scoreboard(trio).update(history_of(trio.truth.sources).view(2))
    assert np.isnan(early.sir[2])
    assert early.mean_sir > 100
    with pytest.raises(InputError, match="true sources"):
        Scoreboard(Recording.from_array(SOURCES, 16_000))


def test_a_column_held_still_within_each_frame_has_the_closed_form_error():
    def held(times):
        return -RECORDING.truth.columns(np.full(5, times.mean()))[:, :, ::-1]

    scores = Scoreboard(RECORDING).update(history_of(-SOURCES[:, ::-1], held).view())
    swept = 2 * np.pi * np.array([1 / 20, 1 / 10]) * 0.25
    assert np.allclose(scores.mixing_error, swept**2 / 12, rtol=0.01, atol=0)
    assert scores.signs.tolist() == [-1, -1]
    assert np.flatnonzero(~scores.audible[:, 0]).tolist() == [6, 7, 8, 9]


def test_a_column_that_flips_its_sign_costs():
    def flipping(times):
        return RECORDING.truth.columns(times) * (-1 if times[0] >= 4.5 else 1)

    error = Scoreboard(RECORDING).update(history_of(SOURCES, flipping).view()).mixing_error
    assert np.allclose(error[:18], 0)
    assert np.allclose(error[18:], 4)


def test_predictability_of_white_noise_has_its_closed_form():
    # A moving average with memory h predicts white noise with an error of 2 / (1 + h).
    assert predictability(NOISE) == pytest.approx([np.log(1.5 / 1.99)] * 3, abs=0.01)
    assert predictability(SOURCES) == pytest.approx(predictability(-7 * SOURCES))
    assert (predictability(SOURCES) > 0.5).all()


def test_kurtosis_agrees_with_scipy():
    assert kurtosis(SOURCES + 1) == pytest.approx(stats.kurtosis(SOURCES))
