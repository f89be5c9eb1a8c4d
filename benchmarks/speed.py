"""CPU time of every method and feature, with the peers in the same run.

python benchmarks/speed.py [methods] [sizes] [features]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import peers
import soundfile
from processes import measure_python
from quality import draw
from threadpoolctl import threadpool_limits

import nsica
from nsica.compare.comparison import Comparison
from nsica.compare.report import write_report
from nsica.diagnose.checkup import check
from nsica.explore.experiment import Experiment
from nsica.explore.session import Session, open_session, save_session
from nsica.explore.sweep import Axis, Sweep
from nsica.export import KINDS, Results, export
from nsica.files import FileInput, load
from nsica.methods import REGISTRY, ROOM_METHOD
from nsica.recording import Recording, Truth
from nsica.scenes import PRESETS, editing, render
from nsica.scenes.sounds import MUSIC, VOICES
from nsica.scores import Scoreboard

SEED = 500
SIZES = [(2, 8000, 5), (2, 48_000, 5), (2, 16_000, 60), (4, 16_000, 5), (8, 16_000, 5)]
SIZES += [(16, 16_000, 5), (16, 48_000, 5)]


def cpu_seconds(work, *arguments, clock=time.process_time):
    """The best of up to five runs. A slow job is run once, as start-up costs hardly show in it."""
    times = []
    while len(times) < 5 and (sum(times) < 1.5 or (len(times) == 1 and times[0] < 5)):
        started = clock()
        work(*arguments)
        times.append(clock() - started)
    return min(times)


def row(*cells):
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def header(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))


def separation_seconds(recording, method):
    nsica.separate(recording.samples[: round(recording.rate / 2)], recording.rate, method)
    return cpu_seconds(nsica.separate, recording.samples, recording.rate, method)


def methods(folder):
    """Every method on the paper's scene; `room-iva` in the room, against AuxIVA."""
    header("method", "API (s)", "× peer", "command (s)", "MB", "window (s)", "MB")
    for method in REGISTRY:
        is_room = method == ROOM_METHOD
        recording, file = draw("room" if is_room else "paper", SEED), folder / "mixture.wav"
        soundfile.write(file, recording.samples, recording.rate, "FLOAT")
        peer = cpu_seconds(peers.batch_auxiva if is_room else peers.framed_picard, recording)
        ours = separation_seconds(recording, method)
        cells = [f"`{method}`", f"{ours:.3f}", f"{ours / peer:.1f}"]
        for command in (
            ["nsica.cli", "separate", file, "--out", folder],
            ["nsica_gui", file, "--snapshot", folder / "window.png"],
        ):
            memory, seconds = measure_python("-m", *command, "--method", method, "--overwrite")
            cells += [f"{seconds:.1f}", f"{memory:.0f}"]
        row(*cells)


def ensemble(sensors, rate, seconds):
    """As many clips as sensors, through a fixed random matrix."""
    clips, tracks = [*VOICES, *MUSIC], []
    for source in range(sensors):
        scene = editing.change(PRESETS["voices"], rate=rate, seconds=seconds, seed=SEED + source)
        scene = editing.replace_sound(scene, 0, clips[source % len(clips)])
        tracks.append(render(scene).truth.sources[:, 0])
    rng, sources = np.random.default_rng(SEED), np.stack(tracks, axis=1)
    x = sources @ (np.eye(sensors) + rng.standard_normal((sensors, sensors)) / sensors)
    x += 0.01 * x.std() * rng.standard_normal(x.shape)
    names = tuple(map(str, range(sensors)))
    return Recording(x, rate, names, truth=Truth(sources, names))


def sizes(folder):
    """The main methods, in times real time."""
    main = [name for name, entry in REGISTRY.items() if not entry.rival]
    header("sensors and sources", "kHz", "s", *(f"`{name}`" for name in main), "Picard, framed")
    for sensors, rate, seconds in SIZES:
        recording = ensemble(sensors, rate, seconds)
        times = [separation_seconds(recording, method) for method in main]
        times.append(cpu_seconds(peers.framed_picard, recording))
        row(sensors, rate // 1000, seconds, *(f"{seconds / taken:.1f}" for taken in times))


def features(folder):
    header("feature", "5 s (ms)", "120 s (ms)")
    columns = [feature_seconds(folder, seconds) for seconds in (5, 120)]
    for name in columns[0]:
        row(name, *(f"{1e3 * column[name]:.0f}" for column in columns))

    experiment = Experiment(input=PRESETS["sway"], method="nb-ica")
    axes = [Axis.spanning(experiment, "scene.snr", 20, 50, 10)]
    sweep = cpu_seconds(lambda: Sweep(experiment, axes, 4).run(), clock=time.perf_counter)
    print(f"\nA sweep of 40 runs, with the workers' start: {sweep:.1f} s of wall time.")
    comparison = Comparison([PRESETS["paper"]], ["olgp-spectral", "nb-ica", "fastica"]).run()
    report = cpu_seconds(lambda: write_report(comparison, folder / "r.html", overwrite=True))
    print(f"The report on three methods: {report:.1f} s.")


def feature_seconds(folder, seconds):
    scene = editing.change(PRESETS["sway"], seconds=seconds, seed=SEED)
    experiment, session = Experiment(input=scene), folder / "session.toml"
    run = experiment.start().finish()
    recording, middle, results = run.recording, run.total_frames // 2, Results.of(run, scene)
    jobs = {
        "render a scene": lambda: render(scene),
        "check": lambda: check(recording),
        "score": lambda: Scoreboard(recording).update(run.history.view()),
        "look inside a frame": lambda: run.inspect(middle),
        "fork": lambda: run.fork(middle),
        "save and open a session": lambda: (
            save_session(Session(experiment=experiment), session, overwrite=True),
            open_session(session),
        ),
    }
    for suffix in ("wav", "flac", "mp3", "csv"):
        path = folder / f"mixture.{suffix}"
        if suffix == "csv":
            np.savetxt(path, recording.samples, "%.6f", ",")
        else:
            soundfile.write(path, recording.samples, recording.rate)
        source = FileInput(paths=[path], rate=recording.rate if suffix == "csv" else None)
        jobs[f"load {suffix.upper()}"] = lambda source=source: load(source)
    for kind in KINDS:
        jobs[f"export `{kind}`"] = lambda kind=kind: export(results, folder, [kind], overwrite=True)
    return {name: cpu_seconds(job) for name, job in jobs.items()}


if __name__ == "__main__":
    parts = {part.__name__: part for part in (methods, sizes, features)}
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        for name in sys.argv[1:] or parts:
            parts[name](Path(scratch))
