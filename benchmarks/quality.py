"""Mean SIR of the main methods and their peers on the presets, over several takes.

    python benchmarks/quality.py [--scenes paper sway] [--takes 12] [--seed 100]

Each take draws other clips and excerpts, and turns the sensors by a random rotation.
"""

import argparse
from dataclasses import replace

import numpy as np
import peers
from scipy.optimize import linear_sum_assignment
from scipy.stats import ortho_group

import nsica
from nsica.scenes import PRESETS, editing, render
from nsica.scenes.sounds import MUSIC, VOICES

INSTANT = ["paper", "fast", "still", "sway", "jump", "three", "spare", "crowd"]
ROOMS = ["room", "reseat"]
PEERS = {
    "FastICA, batch": peers.batch_fastica,
    "Picard, framed": peers.framed_picard,
    "AuxIVA, batch": peers.batch_auxiva,
}


def draw(name, seed):
    rng = np.random.default_rng(seed)
    scene = editing.change(PRESETS[name], seed=seed)
    swaps = {}
    for clips in (list(VOICES), list(MUSIC)):
        swaps |= dict(zip(clips, rng.permutation(clips).tolist(), strict=True))
    for source, track in enumerate(scene.sources):
        for number, part in enumerate(track.parts):
            scene = editing.replace_sound(scene, source, swaps[part.sound], number)
    recording = render(scene)
    if scene.room:
        return recording
    rotation = ortho_group.rvs(scene.sensors, random_state=rng)
    return replace(recording, samples=recording.samples @ rotation)


def sir(sources, outputs):
    """Per source, with one matching and one gain for the whole signal. It shares no code with
    `nsica.scores`, so the library does not mark its own work."""
    norms = np.outer(np.linalg.norm(sources, axis=0), np.linalg.norm(outputs, axis=0))
    decibels = -10 * np.log10(1 - (sources.T @ outputs / (norms + 1e-300)) ** 2)
    return decibels[linear_sum_assignment(-decibels)]


def cell(name, takes, outputs):
    scores = []
    for take in takes:
        if name in PEERS:
            found = PEERS[name](take)
        else:
            found = nsica.separate(take.samples, take.rate, name, n_sources=outputs).sources
        scores.append(sir(take.truth.sources.astype(float), found))
    return f"{np.mean(scores):.1f} ({np.min(scores):.0f})"


def table(scenes, names, options):
    print("\n| scene |", " | ".join(names), "|\n" + "| --- " * (len(names) + 1) + "|")
    for scene in (scene for scene in scenes if scene in options.scenes):
        takes = [draw(scene, options.seed + take) for take in range(options.takes)]
        outputs = PRESETS[scene].outputs or len(PRESETS[scene].sources)
        is_crowded = outputs > PRESETS[scene].sensors
        cells = [
            "" if is_crowded and name != "olgp-spectral" else cell(name, takes, outputs)
            for name in names
        ]
        print(f"| `{scene}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--scenes", nargs="+", default=INSTANT + ROOMS, choices=INSTANT + ROOMS)
    parser.add_argument("--takes", type=int, default=12)
    parser.add_argument("--seed", type=int, default=100)
    options = parser.parse_args()
    print("Mean SIR in dB, and the worst source of any take.")
    ours = ["olgp-spectral", "olgp-ica", "nb-ica"]
    table(INSTANT, [*ours, "FastICA, batch", "Picard, framed"], options)
    table(ROOMS, ["room-iva", "olgp-spectral", "AuxIVA, batch"], options)
