"""The check on load: can this recording be separated, and how?"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from nsica.aliases import Array, Progress, ignore_progress
from nsica.blocks import in_blocks, survey
from nsica.diagnose import levels
from nsica.diagnose.lags import Lag, find_lag
from nsica.methods import ROOM_METHOD
from nsica.recording import Recording

FindingKind = Literal["mono", "silent-channel", "low-rank", "clipping", "dc-offset", "delay"]

SURVEY_VALUES = 2**21
"""A longer recording is judged on evenly spaced excerpts that hold this many values in all."""
_EXCERPTS = 256
_BLOCK_VALUES = 2**15  # stays in the processor's cache


@dataclass(frozen=True)
class Finding:
    kind: FindingKind
    message: str


@dataclass(frozen=True)
class Checkup:
    findings: tuple[Finding, ...]
    independent_channels: int


def check(recording: Recording, progress: Progress = ignore_progress) -> Checkup:
    """A healthy mixture gets no finding. Only a dead or dependent channel costs a full pass."""
    survey = _survey(recording.samples)
    size = max(256, _BLOCK_VALUES // recording.sensors)
    moments = levels.Moments.of(block.T for block in in_blocks(survey.T, size))
    live = levels.live_channels(moments, survey)
    rank = levels.rank(moments, live)
    heard = live
    if rank < recording.sensors and moments.count < len(recording.samples):
        # A channel may come alive between the excerpts.
        moments = levels.Moments.of(_every_block(recording.samples, progress))
        live = levels.live_channels(moments, survey)
        rank = levels.rank(moments, live)

    names, deviations = recording.names, np.sqrt(moments.variance)
    clipped = {n: share for n in heard if (share := levels.clipped_share(survey[n]))}
    offset = [n for n in heard if levels.has_offset(survey[n], moments.mean[n], deviations[n])]
    lag = find_lag(recording.samples, recording.rate, heard) if rank > 1 else None
    findings = []
    if recording.sensors == 1:
        findings.append(_mono())
    if dead := [n for n in range(recording.sensors) if n not in live]:
        findings.append(_silent(_listed(dead, names), len(live)))
    if rank < len(live):
        findings.append(_low_rank(rank, len(live), levels.copied_pair(moments, live), names))
    if clipped:
        findings.append(_clipping(_listed(list(clipped), names), max(clipped.values())))
    if offset:
        findings.append(_offset(_listed(offset, names)))
    if lag:
        findings.append(_delay(lag, recording))
    return Checkup(tuple(findings), rank)


def _survey(samples: Array) -> Array:
    """(channels, samples): the whole of a short recording, or excerpts of a long one."""
    rows = SURVEY_VALUES // samples.shape[1]
    return np.ascontiguousarray(survey(samples, rows, _EXCERPTS).T)


def _every_block(samples: Array, progress: Progress) -> Iterator[Array]:
    done = 0
    for block in in_blocks(samples):
        yield block.T
        done += len(block)
        progress(done / len(samples))


def _listed(channels: Sequence[int], names: Sequence[str]) -> str:
    """As in "channels 1 and 3 (Fz)"."""
    labels = [f"{n + 1}" if names[n] == f"x{n + 1}" else f"{n + 1} ({names[n]})" for n in channels]
    if len(labels) == 1:
        return f"channel {labels[0]}"
    if len(labels) > 8:
        labels[6:] = [f"{len(labels) - 6} more"]
    return f"channels {', '.join(labels[:-1])} and {labels[-1]}"


def _mono() -> Finding:
    return Finding(
        "mono",
        "The recording is mono, and separation needs two or more sensors. "
        "Use a multichannel recording, or open one mono file per sensor together.",
    )


def _silent(which: str, live: int) -> Finding:
    advice = (
        f"The other {live} can still be separated."
        if live > 1
        else "Separation needs two live channels."
    )
    return Finding(
        "silent-channel",
        f"There is no signal on {which}. {advice} Check the sensor, its cable and its gain.",
    )


def _low_rank(rank: int, live: int, copy: tuple[int, int] | None, names: Sequence[str]) -> Finding:
    cause = (
        f"{_listed(copy, names)} are copies of each other, apart from level"
        if copy
        else "some are sums of the others, to within 80 dB"
    )
    if rank == 1:
        return Finding(
            "low-rank",
            f"The {live} channels hold only one signal: {cause}. That is mono, and cannot be "
            "separated. Record with sensors in different places.",
        )
    return Finding(
        "low-rank",
        f"The {live} live channels hold only {rank} independent signals: {cause}. "
        f"Look for {rank} sources, which is the default; the other channels add nothing.",
    )


def _clipping(which: str, share: float) -> Finding:
    return Finding(
        "clipping",
        f"The signal is clipped on {which}, in up to {share:.2%} of the samples. Loud "
        "passages will leak between the outputs. Record again with less gain if you can.",
    )


def _offset(which: str) -> Finding:
    return Finding(
        "dc-offset",
        f"There is a constant (DC) offset on {which}. It is removed before separation, so there "
        "is nothing to do, unless it comes from a faulty input.",
    )


def _delay(lag: Lag, recording: Recording) -> Finding:
    return Finding(
        "delay",
        f"There is a delay or an echo between {_listed((lag.first, lag.second), recording.names)}"
        f", strongest near {lag.samples} sample{'s' * (lag.samples > 1)} "
        f"({1000 * lag.samples / recording.rate:.3g} ms). Methods that assume instant mixing will "
        f"separate poorly. For sound in a room use {ROOM_METHOD}; if the channels were recorded "
        "out of step, align them.",
    )
