import numpy as np
import pytest

import nsica
from nsica.diagnose import traces
from nsica.diagnose.events import Follower, find_events
from nsica.methods.base import Layout
from nsica.records import PATH_POINTS, FrameRecord
from nsica.scenes import PRESETS, paper_like, render

RATE, FRAME = 8000, 2000
TIME = np.arange(6 * RATE) / RATE
NOISE = np.random.default_rng(0).standard_normal(len(TIME))
RUMBLE = np.convolve(NOISE, np.hanning(24), "same") / 3


def announced(signal, degrees=lambda time: 0, shortest_silence=0.75):
    """(when it was announced, event) for one perfectly separated output."""
    layout, followers, found = Layout(RATE, 2, 1, FRAME), (Follower(0),), []
    for index, sources in enumerate(signal.reshape(-1, FRAME, 1)):
        angle = np.radians(degrees((index + 0.5) / 4))
        path = np.tile([[np.cos(angle)], [np.sin(angle)]], (PATH_POINTS, 1, 1))
        record = FrameRecord(sources, path, active=sources.any(axis=0))
        followers, events = find_events(followers, record, index, layout, shortest_silence, False)
        found += [((index + 1) / 4, event) for event in events]
    return found


def paused(start, end, then=NOISE):
    return np.where(start > TIME, NOISE, then * (end <= TIME))


STORIES = {
    "late entry": (paused(0, 2.1), lambda t: 0, [("appeared", 2.1)]),
    "pause": (paused(1.6, 3.1), lambda t: 0, [("stopped", 1.6), ("appeared", 3.1)]),
    "other sound": (paused(1.6, 3.1, RUMBLE), lambda t: 0, [("stopped", 1.6), ("replaced", 3.1)]),
    "other place": (
        paused(1.6, 3.1),
        lambda t: 50 * (t > 2),
        [("stopped", 1.6), ("replaced", 3.1)],
    ),
    "circles on": (paused(1.6, 3.1), lambda t: 30 * t, [("stopped", 1.6), ("appeared", 3.1)]),
    "jump": (NOISE, lambda t: 50 * (t > 3), [("moved", 3.0)]),
    "breath": (paused(2.0, 2.6), lambda t: 0, []),
    "breath of three whole frames": (paused(2.0, 2.75), lambda t: 0, []),
    "heartbeats": (NOISE * (TIME % 0.8 < 0.12), lambda t: 0, []),
    "click": (NOISE * (abs(TIME - 3) < 0.01), lambda t: 0, []),
    "steady motion": (NOISE, lambda t: 70 * t, []),
}


@pytest.mark.parametrize("story", STORIES)
def test_each_kind_is_named_dated_and_announced_within_a_second(story):
    signal, degrees, expected = STORIES[story]
    found = announced(signal, degrees)
    assert [event.kind for _, event in found] == [kind for kind, _ in expected]
    for (said_at, event), (_, time) in zip(found, expected, strict=True):
        assert event.time == pytest.approx(time, abs=0.04)
        assert said_at - time <= 1


def test_the_shortest_silence_decides_what_is_a_pause():
    assert len(announced(paused(2.0, 2.6), shortest_silence=0.4)) == 2
    assert not announced(paused(1.6, 3.1), shortest_silence=2)


def test_true_switches_are_found_in_real_mixtures():
    scenes = [paper_like(number) for number in range(4)]
    scenes += [PRESETS["jump"].model_copy(update={"seed": seed}) for seed in range(3)]
    hits = []
    for recording in map(render, scenes):
        events = nsica.separate(recording.samples, recording.rate).events
        found = [
            any(
                abs(event.time - true.time) <= 0.3
                and (event.kind == "stopped") == (true.kind == "stopped")
                for event in events
            )
            for true in recording.truth.events
        ]
        assert len(events) - sum(found) <= 1
        hits += found
    assert np.mean(hits) >= 0.9


def test_an_unchanging_scene_has_no_events():
    recording = render(PRESETS["voices"].model_copy(update={"seconds": 30}))
    assert nsica.separate(recording.samples, recording.rate).events == []


def test_movement_and_the_unreliable_end_of_the_papers_scene():
    recording = render(PRESETS["paper"])
    result = nsica.separate(recording.samples, recording.rate)
    # The columns turn at 18 and 36 degrees a second, and meet at 5 s.
    assert sorted(np.median(traces.movement(result), axis=0)) == pytest.approx([4.5, 9], abs=0.5)
    marked = result.times[traces.unreliable(result)]
    assert len(marked)
    assert marked.min() > 4.3
