import errno
import io

import av
import numpy as np
import pytest
import soundfile

from nsica import InputError, spool
from nsica.files import FileInput, load, open_files

RATE = 16_000


def tones(rate=RATE, seconds=3.0):
    return 0.4 * np.sin(2 * np.pi * np.outer(np.arange(int(rate * seconds)) / rate, [310, 1130]))


@pytest.fixture
def save(tmp_path):
    def save(name, samples, rate=RATE, subtype=None):
        soundfile.write(tmp_path / name, samples, rate, subtype)
        return tmp_path / name

    return save


@pytest.mark.parametrize(
    ("suffix", "subtype"),
    [("wav", "PCM_32"), ("wav", "PCM_U8"), *((s, None) for s in ("flac", "ogg", "mp3", "aiff"))],
)
def test_blocks_equal_one_whole_read(save, suffix, subtype):
    path = save(f"prise de son à l'été.{suffix}", tones(), subtype=subtype)
    recording = load(FileInput(paths=[path]))
    assert recording.rate == RATE
    tolerance = 1e-6 if suffix in ("ogg", "mp3") else 0
    np.testing.assert_allclose(recording.samples, soundfile.read(path)[0], rtol=0, atol=tolerance)


@pytest.mark.parametrize(
    ("suffix", "codec"), [("m4a", "aac"), ("aac", "aac"), ("mp4", "aac"), ("webm", "libopus")]
)
def test_phone_formats_keep_their_channels_apart(tmp_path, suffix, codec):
    path, x = tmp_path / f"mémo 1.{suffix}", tones(48_000, 0.5).astype(np.float32)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate=48_000, layout="stereo")
        frame = av.AudioFrame.from_ndarray(x.reshape(1, -1), format="flt", layout="stereo")
        frame.rate, frame.pts = 48_000, 0
        container.mux(stream.encode(frame) + stream.encode(None))
    recording = load(FileInput(paths=[path]))
    assert recording.seconds == pytest.approx(0.5, abs=0.05)
    peaks = abs(np.fft.rfft(recording.samples, axis=0)).argmax(axis=0) / recording.seconds
    assert peaks == pytest.approx([310, 1130], abs=3)


def test_unequal_files_meet_at_the_lowest_rate_and_the_shortest_length(save):
    paths = [save("left.wav", tones(44_100, 3)[:, 0], 44_100), save("right.wav", tones()[:-900, 1])]
    recording = load(FileInput(paths=paths))
    assert (recording.rate, recording.names) == (RATE, ("left", "right"))
    np.testing.assert_allclose(recording.samples[200:], tones()[200:-900], atol=1e-4)
    assert "left.wav was resampled from 44100 Hz" in recording.notes[0]
    assert "cut to the shortest, right.wav" in recording.notes[1]


def test_any_choice_of_channels_and_times_is_that_slice(save):
    rng = np.random.default_rng(0)
    x = rng.uniform(-1, 1, (40_000, 5))
    path = save("five.wav", x, subtype="DOUBLE")
    for _ in range(10):
        first, last = np.sort(rng.choice(45_000, 2, replace=False))
        channels = rng.permutation(5)[:3]
        request = FileInput(
            paths=[path], channels=(channels + 1).tolist(), start=first / RATE, end=last / RATE
        )
        np.testing.assert_array_equal(load(request).samples, x[first:last, channels])
    assert load(FileInput(paths=[path], channels=["x5", "1-2"])).names == ("x5", "x1", "x2")


def test_true_sources_follow_the_mixture_and_give_their_silences(save):
    x = tones()
    x[RATE : 2 * RATE, 0] = 0
    truths = [save("a.wav", x[:, 0]), save("b.wav", tones(8000, 2.5)[:, 1], 8000)]
    recording = load(FileInput(paths=[save("x.wav", x)], truth_paths=truths, start=0.5))
    truth = recording.truth
    assert (truth.names, truth.sources.shape) == (("a", "b"), recording.samples.shape)
    np.testing.assert_allclose(truth.sources[:RATE], recording.samples[:RATE], atol=1e-4)
    np.testing.assert_allclose(truth.silences, [(0, 0.5, 1.5), (1, 2.0, 2.5)], atol=0.011)
    assert any("padded" in note for note in recording.notes)


def test_too_many_channels_are_refused_before_reading_unless_some_are_chosen(save):
    path, shares = save("wide.wav", np.zeros((100, 65))), []
    with pytest.raises(InputError, match="limit is 64"):
        load(FileInput(paths=[path]), shares.append)
    assert not shares
    assert len(open_files([path]).names) == 65
    assert load(FileInput(paths=[path], channels=["2-65"])).sensors == 64


def test_unusable_input_is_refused_with_its_cause(save, tmp_path):
    good, broken = save("good.flac", tones()), tones()
    broken[20_000, 1] = np.nan
    (tmp_path / "words.wav").write_text("no sound here")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile good.flac\n")
    (tmp_path / "a.raw").write_bytes(b"1234")
    (tmp_path / "cut.flac").write_bytes(good.read_bytes()[:-9000])
    for path, options, cause in [
        (tmp_path / "absent.wav", {}, "no file"),
        (tmp_path, {}, "folder"),
        (tmp_path / "words.wav", {}, "cannot be read"),
        (tmp_path / "list.mp4", {}, "cannot be read"),
        (tmp_path / "a.raw", {}, "no header"),
        (tmp_path / "cut.flac", {}, "cut off after"),
        (save("empty.wav", np.zeros((0, 2))), {}, "empty"),
        (save("nan.wav", broken, subtype="FLOAT"), {}, "sample 20000 of channel 2"),
        (good, {"channels": [3]}, "no channel 3"),
        (good, {"channels": [1, "x1"]}, "twice"),
        (good, {"start": 9}, "lasts only 3 s"),
    ]:
        with pytest.raises(InputError, match=cause):
            load(FileInput(paths=[path], **options))


def test_a_long_file_goes_to_disk_with_progress_and_can_be_cancelled(save, monkeypatch):
    monkeypatch.setattr(spool, "MEMORY_BYTES", 1000)
    request, shares = FileInput(paths=[save("long.wav", tones(), subtype="DOUBLE")]), []
    samples = load(request, shares.append).samples
    assert not samples.flags.writeable  # mapped for reading
    np.testing.assert_array_equal(samples, tones())
    assert shares == sorted(shares) and 0 < shares[0] < shares[-1] == 1
    with pytest.raises(ZeroDivisionError):
        load(request, lambda share: 1 / 0)


def test_a_full_disk_stops_loading_in_words(save, monkeypatch):
    class FullFile(io.BytesIO):
        def write(self, data):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(spool, "MEMORY_BYTES", 1000)
    monkeypatch.setattr(spool.tempfile, "TemporaryFile", lambda **options: FullFile())
    with pytest.raises(InputError, match="No space left"):
        load(FileInput(paths=[save("long.wav", tones())]))
