import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import soundfile

import nsica
from nsica.cli import main
from nsica.export import bundle
from nsica.methods import METHODS, method_class
from nsica.scenes import PRESETS, render
from nsica.settings import declarations


@pytest.fixture(autouse=True)
def x(tmp_path, monkeypatch):
    """Works in a folder that holds `x.wav`, a short mixture with a short last frame."""
    monkeypatch.chdir(tmp_path)
    samples = render(PRESETS["still"].model_copy(update={"seconds": 1.3})).samples
    soundfile.write("x.wav", samples, 16_000, "DOUBLE")
    return samples.astype(float)


def command(line):
    return main(line.split())


@pytest.mark.parametrize(
    ("flags", "keywords"),
    [
        ("", {}),
        ("--frame-seconds 0.1", {"frame_seconds": 0.1}),
        ("--method nb-ica --no-wishart", {"method": "nb-ica", "wishart": False}),
        ("--method fastica --sources 1", {"method": "fastica", "n_sources": 1}),
    ],
)
def test_separate_gives_the_numbers_of_the_library(x, flags, keywords):
    assert command(f"separate x.wav --out out --export npz {flags}") == 0
    result, arrays = nsica.separate(x, 16_000, **keywords), np.load("out/arrays.npz")
    np.testing.assert_array_equal(arrays["sources"], result.sources)
    np.testing.assert_array_equal(arrays["mixing"], result.mixing)
    assert soundfile.info("out/source_1.wav").frames == len(x)
    assert len(Path("out/frames.csv").read_text(encoding="utf-8").splitlines()) == result.frames + 1


def test_a_mixed_scene_separates_and_is_scored(capsys):
    assert command("mix still --seed 3 --out m") == 0
    heard = soundfile.read("m/mixture.wav")[0]
    scene = render(PRESETS["still"].model_copy(update={"seed": 3})).samples
    np.testing.assert_allclose(heard / heard.std(), scene / scene.std(), atol=1e-4)
    truth = "--truth m/true_1.wav m/true_2.wav"
    assert command(f"separate m/mixture.wav {truth} --method fastica --format flac --out o") == 0
    assert (np.loadtxt("o/scores.csv", delimiter=",", skiprows=1, usecols=3) > 20).all()
    assert "SIR" in capsys.readouterr().out and Path("o/source_2.flac").exists()


def test_a_delay_is_reported_and_changes_the_method(x, capsys):
    soundfile.write("late.wav", np.c_[x[3:, 0], x[:-3, 1]], 16_000)
    assert command("check late.wav --json") == 0
    (finding,) = json.loads(capsys.readouterr().out)["findings"]
    assert finding["kind"] == "delay" and "room-iva" in finding["message"]
    assert command("separate late.wav --out o") == 0
    said = capsys.readouterr()
    assert "with room-iva" in said.out and "so room-iva is used" in said.err


def test_check_takes_a_choice_of_channels_from_a_table(x, capsys):
    np.savetxt("x.csv", np.c_[x, 0 * x], delimiter=",", header="a,b,c,d")
    for channels, kinds in [("1-2", []), ("a,b,4", ["silent-channel"]), ("b", ["mono"])]:
        assert command(f"check x.csv --rate 250 --json --channels {channels}") == 0
        assert [f["kind"] for f in json.loads(capsys.readouterr().out)["findings"]] == kinds


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("", "COMMAND"),
        ("seperate", "invalid choice"),
        ("separate x.wav", "--out"),
        ("separate absent.wav --out o", "no file absent.wav"),
        ("separate x.wav --out o --channels 1", "mono"),
        ("separate x.wav --out o --method magic", "no method"),
        ("separate x.wav --out o --sources 17", "16"),
        ("separate x.wav --out o --sources 3 --method nb-ica", "2 sensors"),
        ("separate x.wav --out o --frame-seconds nan", "frame_seconds"),
        ("separate x.wav --out o --plugin absent.py", "absent.py"),
        ("separate x.wav --out x.wav", "not a folder"),
        ("check x.wav --start 2 --end 1", "must follow"),
        ("check x.wav --rate 0", "rate"),
        ("mix nowhere --out o", "nowhere"),
        ("mix paper --seconds -1 --out o", "seconds"),
    ],
)
def test_bad_input_gets_status_2_and_one_line(capsys, line, cause):
    assert command(line) == 2
    (message,) = capsys.readouterr().err.splitlines()
    assert cause in message and not Path("o").exists()


def test_a_second_run_must_be_allowed_to_overwrite(capsys):
    line = "separate x.wav --method fastica --out o"
    assert [command(line), command(line), command(f"{line} --overwrite")] == [0, 2, 0]
    assert "--overwrite" in capsys.readouterr().err


@pytest.mark.parametrize("method", METHODS)
def test_every_setting_has_a_flag(capsys, method):
    with pytest.raises(SystemExit):
        command(f"separate --method {method} --help")
    text = capsys.readouterr().out
    for name in declarations(method_class(method).settings_type):
        assert f"-{name.replace('_', '-')}" in text


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_leaves_no_files(monkeypatch, number):
    interrupt = ("labels.txt", lambda *arguments: signal.raise_signal(number))
    monkeypatch.setitem(bundle._FILES, "labels", interrupt)
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)  # a runner may ignore it
    status = command("separate x.wav --method fastica --out o")
    signal.signal(signal.SIGINT, previous)
    assert status == 130 and not list(Path("o").iterdir())


@pytest.mark.parametrize("suffix", ["wav", "flac"])
def test_a_write_that_the_system_cuts_short_keeps_the_earlier_file(suffix):
    resource = pytest.importorskip("resource")
    line = f"separate x.wav --method natural-gradient --out o --overwrite --format {suffix}"
    assert command(line) == 0
    before = {path: path.read_bytes() for path in Path("o").iterdir()}
    limit = max(map(len, before.values())) - 100
    done = subprocess.run(
        [sys.executable, "-B", "-m", "nsica.cli", *line.split()],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2 and len(done.stderr.splitlines()) == 1
    assert {path: path.read_bytes() for path in Path("o").iterdir()} == before


def test_a_plugin_adds_a_choice_and_the_exported_script_loads_it():
    Path("mine.py").write_text(
        "from nsica.priors import register_source_prior, source_prior_class\n"
        "register_source_prior('mine')(source_prior_class('mixture'))\n"
    )
    line = "separate x.wav --method nb-ica --source-prior mine --export all --out o"
    assert command(line) == 2
    compare = "import numpy; assert (result.sources == numpy.load('o/arrays.npz')['sources']).all()"
    # Processes of their own, because a plugin stays loaded.
    plugged = [sys.executable, "-m", "nsica.cli", *line.split(), "--plugin", "mine.py"]
    subprocess.run(plugged, check=True)
    script = Path("o/reproduce.py").read_text(encoding="utf-8")
    subprocess.run([sys.executable, "-c", script + compare], check=True)


def test_accents_in_paths_work_under_an_ascii_locale(x):
    for name, channel in zip(("côté.wav", "à droite.wav"), x.T, strict=True):
        soundfile.write(name, channel, 16_000, "DOUBLE")
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    arguments = ["separate", "côté.wav", "à droite.wav", "--out", "été", "--export", "all"]
    subprocess.run(
        [sys.executable, "-m", "nsica.cli", *arguments], env=os.environ | locale, check=True
    )
    assert soundfile.info("été/source_2.wav").frames == len(x)
    assert "noise_côté" in Path("été/frames.csv").read_text("utf-8")


def test_a_table_held_open_by_excel_stops_the_run_before_anything_is_replaced(monkeypatch, capsys):
    assert command("separate x.wav --out out") == 0
    before, real_open = Path("out/source_1.wav").read_bytes(), Path.open

    def open_unless_held(path, *arguments, **options):
        if path.name == "frames.csv":
            raise PermissionError(13, "Permission denied")
        return real_open(path, *arguments, **options)

    monkeypatch.setattr(Path, "open", open_unless_held)
    assert command("separate x.wav --out out --end 1 --overwrite") == 2
    assert "frames.csv cannot be replaced" in capsys.readouterr().err
    assert Path("out/source_1.wav").read_bytes() == before
