"""Each claim of each lesson, against the run that the lesson shows. `Seen(lesson, step)`."""

from itertools import pairwise

import numpy as np
import pytest
from scipy import signal, stats

from nsica.diagnose.traces import angle_between, width
from nsica.scenes import PRESETS
from tests.lessons.seeing import BLUE, BLUE_PAUSE, ORANGE, ORANGE_PAUSE, Seen


def kurtosis_by_direction(samples):
    angles = np.radians(np.arange(0, 180, 10))
    return stats.kurtosis(samples @ np.array([np.cos(angles), np.sin(angles)]))


def share_along_columns(seen, frame):
    """Of a frame's louder samples, those within 10° of each true column."""
    samples = seen.run.inspect(frame).samples
    radii = np.linalg.norm(samples, axis=1)
    directions = (samples / radii[:, None])[radii > np.median(radii)]
    cosines = abs(directions @ seen.truth.columns(np.zeros(1))[0])
    return (cosines > np.cos(np.radians(10))).mean(axis=0)


def test_1_both_sensors_hear_both_voices_and_the_cloud_has_arms():
    first, second = Seen(1, 1), Seen(1, 2)
    assert first.shares(first.samples).min() > 0.01
    along = share_along_columns(second, second.step.cursor)
    assert along.sum() > 0.7 and along.min() > 0.15


def test_1_voices_and_non_gaussian_noises_separate():
    voices, noises = Seen(1, 3), Seen(1, 4)
    assert voices.answer == "Over 25 dB" and voices.sir.min() > 25
    assert noises.answer == "Yes" and noises.sir.min() > 25
    even, spiky = stats.kurtosis(noises.truth.sources)
    assert even < -1 and spiky > 2
    # Across the orange column the cloud ends abruptly, as the uniform source does.
    x, y = noises.truth.columns(np.zeros(1))[0, :, ORANGE]
    across = noises.samples @ [-y, x]
    assert abs(across).max() < 1.15 * np.quantile(abs(across), 0.95)


def test_1_white_gaussians_separate_only_by_luck():
    seen = Seen(1, 5)
    assert seen.answer.startswith("No") and seen.sir.max() < 12
    assert abs(kurtosis_by_direction(seen.samples)).max() < 0.1
    others = [Seen(1, 5, {"scene.seed": seed}).scores.mean_sir for seed in range(1, 7)]
    assert np.median(others) < 15 and np.ptp(others) > 5


def test_1_gaussians_with_different_spectra_separate():
    seen = Seen(1, 6)
    assert seen.answer == "No" and seen.sir.min() > 25
    assert abs(kurtosis_by_direction(seen.samples)).max() < 0.2
    frequencies, power = signal.welch(seen.truth.sources, 16000, nperseg=512, axis=0)
    assert frequencies[power.argmax(axis=0)] == pytest.approx([300, 1500], abs=100)


def test_2_one_frame_turns_a_vague_prior_into_a_narrow_posterior():
    seen = Seen(2, 1)
    assert seen.view.layout.frame_length == 4000 and seen.answer == "A few degrees at most"
    assert seen.prior_width[0].min() > 20 and seen.width[0].max() < 2


def test_2_a_prior_is_the_last_posterior_made_wider():
    seen = Seen(2, 2)
    assert seen.step.cursor == 4 and seen.answer == "Posterior 4, made wider"
    assert angle_between(seen.view.prior_mixing[4], seen.view.mixing[3]).max() < 2
    assert (seen.prior_width[1:6] > 1.5 * seen.width[:5]).all()
    assert (seen.prior_width[1:6] < seen.prior_width[0] / 3).all()
    assert (seen.width[1:6] < seen.prior_width[1:6]).all()


def test_2_doubt_grows_in_a_silence_and_ends_in_one_frame():
    silence, comeback = Seen(2, 3), Seen(2, 4)
    assert (BLUE, 1.5, 2.5) in silence.truth.silences
    assert silence.answer.startswith("It widens")
    assert (np.diff(silence.width[5:10, BLUE]) > 0).all()
    unsharpened = silence.prior_width[BLUE_PAUSE, BLUE]
    assert silence.width[BLUE_PAUSE, BLUE] == pytest.approx(unsharpened, rel=0.1)
    assert silence.width[BLUE_PAUSE, ORANGE].max() < 1
    assert comeback.answer == "One frame"
    assert (
        comeback.width[comeback.step.cursor, BLUE] < 1 < comeback.width[comeback.step.start, BLUE]
    )


def test_2_evidence_adds_up_unless_it_is_forgotten():
    kept, forgotten = Seen(2, 5), Seen(2, 5, {"forgetting": 0.5})
    assert kept.answer == "It shrinks" and (kept.width[-1] < 0.75 * kept.width[2]).all()
    assert (kept.prior_width[-1] < 1.3 * kept.width[-2]).all()
    assert (forgotten.width[-5:].mean(axis=0) > 0.85 * forgotten.width[2:7].mean(axis=0)).all()


def test_3_no_update_lowers_the_bound_though_terms_are_traded():
    seen = Seen(3, 1)
    assert seen.answer == "Never"
    assert all(np.diff(seen.climb(frame)).min() > -1e-9 for frame in range(seen.view.frames))
    updates = Seen(3, 2).run.inspect(Seen(3, 2).step.cursor).updates
    assert any(
        after.terms[name] < before.terms[name] - 1e-6
        for (_, before), (_, after) in pairwise(updates)
        for name in before.terms
    )


def test_3_the_climb_flattens():
    six, thirty = Seen(3, 3), Seen(3, 3, {"sweeps": 30})
    frame = six.step.cursor
    updates = six.run.inspect(frame).updates
    assert sum(factor.title == "Relevance (ARD)" for factor, _ in updates) == 6
    climb, sweep = six.climb(frame), len(updates) // 6
    assert climb[sweep - 1] - climb[0] > 3 * (climb[-1] - climb[-1 - sweep])
    climb = thirty.climb(frame)
    assert climb[len(climb) // 2] - climb[0] > 0.75 * (climb[-1] - climb[0])
    assert abs(thirty.sir - six.sir).max() < 3


def test_3_the_bound_peaks_in_a_silence_and_prefers_the_mixture():
    rich, poor = Seen(3, 4), Seen(3, 5)
    assert rich.answer == "Where a source is silent" and rich.run.settings.components == 5
    assert BLUE_PAUSE.start <= rich.view.free_energy.argmax() < ORANGE_PAUSE.stop
    assert np.diff(rich.view.free_energy).min() < -0.5
    assert poor.answer == "Below the ghost"
    assert (poor.view.free_energy < rich.view.free_energy).all()


def test_4_precision_leaps_in_a_silence_and_falls_after_it():
    assert Seen(4, 1).view.active[: Seen(4, 1).step.cursor + 1].all()
    seen = Seen(4, 2)
    precision = seen.ard.mean(axis=2)
    assert seen.answer.endswith("over a hundredfold")
    assert precision[seen.step.cursor, BLUE] > 100 * precision[: seen.step.start + 1, BLUE].max()
    assert Seen(4, 3).answer == "Yes"
    assert (precision[ORANGE_PAUSE, ORANGE] > 100 * precision[ORANGE_PAUSE, BLUE]).all()
    sounding = np.ones((20, 2), bool)
    sounding[BLUE_PAUSE, BLUE] = sounding[ORANGE_PAUSE, ORANGE] = False
    assert (seen.by_source(seen.view.active) == sounding).mean() >= 0.95


def test_4_a_spare_output_stays_off_but_a_missing_one_is_not_made_up():
    many, few = Seen(4, 4), Seen(4, 5)
    assert many.samples.shape[1] == many.view.layout.outputs == 4 and len(many.sir) == 3
    (spare,) = set(range(4)) - set(many.scores.outputs)
    power = many.view.sources.var(axis=0)
    assert many.answer == "Next to nothing" and power[spare] < 1e-3 * power.max()
    assert many.view.ard[:, spare].mean(axis=1).min() > 100 * np.median(many.ard)
    assert many.view.active.any(axis=0).sum() == 3
    assert few.answer == "No" and few.scores.outputs.count(None) == 1


def test_5_the_wishart_matrix_learns_which_sensor_a_source_reaches():
    plain, full = Seen(5, 1), Seen(5, 2)
    assert plain.ard[..., 0] == pytest.approx(plain.ard[..., 1])
    assert abs(full.degrees([0])[0, BLUE]) < 30
    gap = full.ard[..., 1] / full.ard[..., 0]
    assert full.answer == "At x2" and (gap[:, BLUE] > 1).all() and (gap[:, ORANGE] < 1).all()
    assert gap[5, BLUE] > 1.5 * gap[0, BLUE]


def test_5_it_adds_a_little_to_the_bound_and_nothing_to_the_sir():
    full, plain = Seen(5, 3), Seen(5, 3, {"wishart": False})
    assert full.answer == "Next to none" and abs(full.sir - plain.sir).max() < 0.5
    gain = full.view.free_energy - plain.view.free_energy
    assert 0.5 < np.median(gain) * full.view.layout.frame_length < 3
    assert abs(gain).max() < 0.01 * np.ptp(full.view.free_energy)


def test_5_the_lines_cross_as_the_column_turns():
    seen = Seen(5, 4)
    assert abs(seen.degrees([0, 5])[:, BLUE]) == pytest.approx([0, 90], abs=1)
    blue = seen.ard[:, BLUE]
    assert seen.answer == "Cross" and blue[2, 1] > blue[2, 0] and blue[-1, 1] < blue[-1, 0]
    assert (blue[BLUE_PAUSE].min(axis=0) > 30 * blue[:6].max(axis=0)).all()


def test_6_memory_steadies_the_estimate_of_still_sources():
    short, long = Seen(6, 1), Seen(6, 2)
    assert long.answer == "It falls"
    usual = [np.median(seen.scores.mixing_error) for seen in (short, long)]
    assert usual[1] < usual[0] / 2


def test_6_memory_loses_a_moving_source_and_forgetting_finds_it():
    long, wider = Seen(6, 3), Seen(6, 4)
    last = BLUE_PAUSE.stop - 1
    true = long.truth.columns(long.view.times)[..., [BLUE]]
    misses = angle_between(long.view.mixing, true)
    blue = misses[2].argmin()  # the output that began with that source
    doubt = width(long.view)[last, blue]
    assert misses[last, blue] > max(10, 3 * doubt)
    assert long.answer == "No" and long.sir.max() < 10
    assert wider.answer == "Over 10 dB" and (wider.sir > long.sir + 10).all()
    assert wider.width[last, BLUE] > 3 * doubt
    assert Seen(6, 4, {"forgetting": 1.0}).scores.mean_sir > wider.scores.mean_sir - 4


def test_6_with_no_motion_a_long_memory_does_no_harm():
    sir = [Seen(6, 5, {"scene.speed": 0, "forgetting": f}).scores.mean_sir for f in (0, 0.5, 1)]
    assert sir[0] > max(sir) - 2


def test_7_one_matrix_for_each_frame_suffers_from_long_frames():
    short, long = Seen(7, 1), Seen(7, 2)
    assert np.ptp(short.view.path, axis=1).max() < 1e-9
    assert np.median(short.miss) < 2
    assert abs(np.diff(long.degrees([0, 1])[:, ORANGE])) == pytest.approx(36)
    assert long.answer == "It falls" and long.scores.mean_sir < short.scores.mean_sir - 3


def test_7_a_path_beats_both():
    seen = Seen(7, 3)
    assert seen.view.frame_seconds == 1 and seen.answer == "Better than both"
    assert seen.scores.mean_sir > Seen(7, 1).scores.mean_sir + 3
    assert np.median(angle_between(seen.view.path[:, 0], seen.view.path[:, -1])) > 10


def test_7_the_estimate_coasts_through_a_silence():
    seen = Seen(7, 4)
    assert seen.answer == "Carry on along the path"
    assert abs(np.diff(seen.degrees([1.5, 2.5])[:, BLUE])) > 15
    assert seen.miss[BLUE_PAUSE, BLUE].max() < 4
    assert seen.width[BLUE_PAUSE, BLUE].max() > 2 * seen.width[5, BLUE]


def test_7_paths_cross_without_a_swap():
    seen = Seen(7, 5)
    angles = seen.degrees(np.linspace(0, 5, 500))
    assert np.count_nonzero(np.diff((angles[:, 0] - angles[:, 1]) // 180)) == 2
    assert seen.answer == "Yes" and seen.sir.min() > 15
    assert Seen(7, 5, {"method": "nb-ica"}).scores.mean_sir < seen.scores.mean_sir - 8


def test_8_noise_and_a_crowd_spoil_the_outputs_but_not_the_columns():
    well, noisy, crowd = Seen(8, 1), Seen(8, 2), Seen(8, 3)
    assert well.sir.min() > 25
    assert noisy.experiment.input.snr == 0 and noisy.answer.startswith("The columns are found")
    assert crowd.answer == "No" and crowd.view.mixing.shape[1:] == (2, 3)
    for seen in (noisy, crowd):
        assert np.median(seen.miss, axis=0).max() < 4 and seen.sir.max() < 16


def test_8_sources_in_one_direction_are_one_source():
    seen = Seen(8, 4)
    assert np.corrcoef(seen.samples.T)[0, 1] > 0.999
    assert seen.answer == "No" and seen.sir.max() < 6
    assert np.median(seen.view.active.sum(axis=1)) == 1


def test_8_a_source_can_be_too_fast():
    seen = Seen(8, 5)
    turn = abs(np.diff(seen.degrees(np.linspace(0, 1, 101))[[0, -1], ORANGE])).item()
    assert turn == pytest.approx(32 * abs(PRESETS["paper"].sources[ORANGE].path.turn))
    assert round(turn / 360) == 3 and turn * seen.view.frame_seconds > 180
    assert seen.answer == "No" and seen.sir.max() < 8
    assert Seen(8, 5, {"scene.speed": 1}).sir.min() > 15


def test_8_a_hopeless_case_still_gives_two_outputs():
    seen = Seen(8, 6)
    power = seen.view.sources.var(axis=0)
    assert seen.answer == "Two outputs that look fine" and power.min() > power.max() / 10
    assert seen.sir.min() < 15


def test_9_a_room_defeats_the_instantaneous_model():
    desk, room = Seen(9, 1), Seen(9, 2)
    assert desk.sir.min() > 25 and share_along_columns(desk, desk.step.cursor).sum() > 0.5
    assert room.run.method == desk.run.method and room.experiment.input.room.spacing == 0.08
    assert room.answer == "Nearly everything" and room.sir.max() < 6
    shares = room.shares(room.view.sources)
    assert (shares.min(axis=1) > shares.max(axis=1) / 10).all()


def test_9_room_iva_separates_the_voices():
    seen = Seen(9, 3)
    assert seen.experiment.input == Seen(9, 2).experiment.input
    assert seen.answer == "Yes" and seen.sir.min() > 10
    assert abs(seen.view.delays[-1, 1]) == pytest.approx(1 / 6000, rel=0.2)


def test_9_a_new_seat_turns_the_delay_round():
    seen = Seen(9, 4)
    delay = seen.by_source(seen.view.delays, 2)[:, 1, BLUE]
    assert (BLUE, 4.5, 5.5) in seen.truth.silences
    assert seen.answer == "Change its sign" and delay[16] * delay[-1] < 0
    assert seen.sir.min() > 8


def test_9_long_echoes_cost_several_decibels():
    dry, bare = Seen(9, 3), Seen(9, 5)
    assert [seen.experiment.input.room.reverberation for seen in (dry, bare)] == [0.15, 0.6]
    assert bare.answer == "It falls by several dB" and (bare.sir < dry.sir - 4).all()
