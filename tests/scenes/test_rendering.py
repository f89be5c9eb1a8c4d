from importlib.resources import files

import numpy as np
import pytest
import soundfile
from scipy import stats

from nsica import InputError
from nsica.scenes import CLIPS, PRESETS, Room, credits, paper_like, render
from nsica.scenes.editing import change, change_path, change_source, replace_sound


def decibels(signal, noise):
    return 10 * np.log10(np.mean(signal**2) / np.mean(noise**2))


def times_of(recording):
    return np.arange(len(recording.samples)) / recording.rate


@pytest.mark.parametrize(
    ("name", "f1", "f2"), [("paper", 1 / 20, 1 / 10), ("fast", 1 / 5, 1 / 2.5)]
)
def test_the_circling_scenes_follow_the_published_matrix(name, f1, f2):
    recording = render(PRESETS[name])
    a, b = (2 * np.pi * f * times_of(recording) for f in (f1, f2))
    s1, s2 = recording.truth.sources.T
    clean = np.stack([np.cos(a) * s1 + np.sin(b) * s2, -np.sin(a) * s1 + np.cos(b) * s2], axis=1)
    assert decibels(clean, recording.samples - clean) == pytest.approx(40, abs=0.1)


def test_the_tutorials_matrix_is_kept_with_its_column_lengths():
    recording = render(PRESETS["tutorial-3x3"])
    levels = [10 ** (source.level / 20) for source in PRESETS["tutorial-3x3"].sources]
    fitted = np.linalg.lstsq(recording.truth.sources / levels, recording.samples)[0].T
    assert np.allclose(fitted, [[0.8, 0.2, 0.3], [0.3, -0.8, 0.2], [-0.3, 0.7, 0.3]], atol=1e-3)


@pytest.mark.parametrize("name", [name for name, scene in PRESETS.items() if not scene.room])
def test_the_truth_explains_the_mixture(name):
    recording = render(change(PRESETS[name], snr=25, seed=3))
    truth = recording.truth
    columns = truth.columns(times_of(recording))
    clean = np.einsum("tnk,tk->tn", columns, truth.sources)
    assert np.allclose(np.linalg.norm(columns, axis=1), 1)
    assert decibels(clean, recording.samples - clean) == pytest.approx(25, abs=0.1)
    assert np.abs(recording.samples).max() < 1
    for source, start, end in truth.silences:
        assert not truth.sources[round(start * 16_000) : round(end * 16_000), source].any()


def test_events_and_silences_follow_the_script():
    def events(scene):
        return [(e.time, e.source, e.kind) for e in render(scene).truth.events]

    assert render(PRESETS["paper"]).truth.silences == ((0, 1.5, 2.5), (1, 2.5, 3.5))
    assert events(PRESETS["paper"]) == [
        (1.5, 0, "stopped"),
        (2.5, 0, "replaced"),
        (2.5, 1, "stopped"),
        (3.5, 1, "appeared"),
    ]
    assert events(change(PRESETS["paper"], seconds=2)) == [(1.5, 0, "stopped")]
    assert events(PRESETS["jump"]) == [(2.5, 0, "replaced")]
    assert events(replace_sound(PRESETS["jump"], 0, "english")) == [(2.5, 0, "moved")]
    assert events(change_path(PRESETS["voices"], 1, kind="jumping")) == [(2.5, 1, "moved")]


def test_the_seed_alone_picks_the_samples():
    first, again, other = (render(change(PRESETS["still"], seed=seed)) for seed in (1, 1, 2))
    assert np.array_equal(first.samples, again.samples)
    assert abs(np.corrcoef(first.truth.sources[:, 1], other.truth.sources[:, 1])[0, 1]) < 0.2


def test_speed_scales_the_motion():
    times = np.linspace(0, 2, 9)
    for name in ("paper", "sway"):
        slow, quick = (render(change(PRESETS[name], speed=s)).truth.columns for s in (1, 2.5))
        assert np.allclose(quick(times), slow(2.5 * times))


@pytest.mark.parametrize(
    ("sound", "kurtosis"),
    [("sine", -1.5), ("sawtooth", -1.2), ("uniform", -1.2), ("gaussian", 0), ("laplace", 3)],
)
def test_generators_have_their_distributions(sound, kurtosis):
    scene = change_source(replace_sound(PRESETS["voices"], 0, sound), 0, level=-20)
    source = render(scene).truth.sources[:, 0]
    assert stats.kurtosis(source) == pytest.approx(kurtosis, abs=0.3)
    assert source.std() == pytest.approx(0.005, rel=0.01)


def test_the_chaotic_source_is_a_parabola_of_its_past_and_unrelated_to_its_twin():
    first, second = render(PRESETS["chaotic"]).truth.sources[200:-200].T
    assert np.allclose(np.polyval(np.polyfit(first[:-1], first[1:], 2), first[:-1]), first[1:])
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.02


def test_a_users_file_is_resampled_starts_with_its_part_and_is_read_again_when_changed(tmp_path):
    path = tmp_path / "tone é.wav"
    scene = replace_sound(PRESETS["still"], 0, path, part=1)
    with pytest.raises(InputError, match="tone é"):
        render(scene)
    for frequency, seconds in ((301, 3), (702, 4)):
        tone = 0.5 * np.sin(2 * np.pi * frequency * np.arange(seconds * 22_050) / 22_050)
        soundfile.write(path, np.stack([tone, tone], axis=1), 22_050)
        played = render(scene).truth.sources[40_000:, 0]
        expected = np.sin(2 * np.pi * frequency * np.arange(len(played)) / 16_000)
        assert np.corrcoef(played, expected)[0, 1] > 0.99


def test_a_room_delays_each_seat_as_geometry_says():
    scene = change(PRESETS["reseat"], snr=120, room=Room(spacing=0.3))
    recording = render(change(scene, sources=scene.sources[:1]))
    assert recording.truth.columns is None
    assert (
        decibels(recording.samples[:, 0], recording.samples[:, 0] - recording.truth.sources.T) > 90
    )
    for start, bearing in ((0, 35), (6, 145)):
        spectra = np.fft.rfft(recording.samples[start * 16_000 :][:64_000], axis=0)
        cross = spectra[:, 0] * spectra[:, 1].conj()
        lag = np.fft.fftshift(np.fft.irfft(cross / np.abs(cross))).argmax() - 32_000
        assert lag == pytest.approx(0.3 * np.cos(np.radians(bearing)) / 343 * 16_000, abs=1)


def test_a_longer_reverberation_time_leaves_a_longer_tail():
    def tail(reverberation):
        room = Room(reverberation=reverberation)
        source = render(change(PRESETS["still"], room=room)).truth.sources[:, 0]
        return decibels(source[25_600:27_200], source[:24_000])

    assert tail(0.3) > tail(0.15) + 10


def test_the_six_mixtures_of_the_papers_kind_all_differ():
    scenes = [paper_like(number) for number in range(6)]
    assert len({scene.sources for scene in scenes}) == 6
    assert len({render(scene).truth.silences for scene in scenes}) == 1


def test_the_clips_are_small_and_credited():
    sizes = [len(files("nsica.assets").joinpath(f"{clip}.flac").read_bytes()) for clip in CLIPS]
    assert sum(sizes) < 3e6
    assert all(f"| `{clip}` |" in credits() for clip in CLIPS)
