"""Samples that are read block by block, and the steps between a file and a recording."""

from collections.abc import Callable, Generator, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, replace

import numpy as np

from nsica.aliases import Array
from nsica.errors import InputError
from nsica.limits import MAX_VALUE
from nsica.recording import first_unusable

Blocks = Generator[Array, None, None]


@dataclass(frozen=True)
class Signal:
    """An opened input. Each call of `blocks` yields (samples, channels) from the start."""

    blocks: Callable[[], Blocks]
    rate: float
    names: tuple[str, ...]
    length: int
    """In samples. A compressed file's header gives only an estimate, or 0 for unknown."""
    locate: Callable[[int, int], str]
    """Says where (sample, channel) stands in the file, for a message."""
    notes: tuple[str, ...] = ()

    @property
    def seconds(self) -> float:
        return self.length / self.rate


def resampled(signal: Signal, rate: float) -> Signal:
    if rate == signal.rate:
        return signal

    def blocks() -> Blocks:
        import soxr

        channels = len(signal.names)
        stream = soxr.ResampleStream(signal.rate, rate, channels, "float64", "VHQ")
        with closing(finite(signal).blocks()) as source:
            for block in source:
                yield stream.resample_chunk(np.ascontiguousarray(block, np.float64))
        yield stream.resample_chunk(np.empty((0, channels)), last=True)

    return replace(signal, blocks=blocks, rate=rate, length=round(signal.seconds * rate))


def side_by_side(signals: Sequence[Signal], on_cut: Callable[[int], None]) -> Signal:
    """Join signals of one rate. All end with the shortest, whose index `on_cut` is told."""
    owners = [(signal, n) for signal in signals for n in range(len(signal.names))]

    def blocks() -> Blocks:
        with ExitStack() as stack:
            sources = [filter(len, stack.enter_context(closing(s.blocks()))) for s in signals]
            held = [np.empty(0) for _ in signals]
            while True:
                held = [
                    rest if len(rest) else next(source, rest)
                    for rest, source in zip(held, sources, strict=True)
                ]
                lengths = [len(rest) for rest in held]
                if not (count := min(lengths)):
                    break
                yield np.hstack([rest[:count] for rest in held])
                held = [rest[count:] for rest in held]
            if any(lengths):
                on_cut(lengths.index(0))

    return Signal(
        blocks,
        signals[0].rate,
        tuple(signal.names[n] for signal, n in owners),
        min(signal.length for signal in signals),
        lambda sample, channel: owners[channel][0].locate(sample, owners[channel][1]),
        tuple(note for signal in signals for note in signal.notes),
    )


def excerpt(signal: Signal, channels: Sequence[int], start: float, end: float | None) -> Signal:
    """Keep `channels`, counted from 0, between two times in seconds."""
    first = round(start * signal.rate)
    last = None if end is None else round(end * signal.rate)

    def blocks() -> Blocks:
        position = 0
        with closing(signal.blocks()) as source:
            for block in source:
                stop = None if last is None else last - position
                yield block[max(0, first - position) : stop, channels]
                position += len(block)
                if last is not None and position >= last:
                    return
        if 0 < position <= first:
            raise InputError(
                f"The start is {start:g} s, but the input lasts only "
                f"{position / signal.rate:g} s. Choose an earlier start."
            )

    return replace(
        signal,
        blocks=blocks,
        names=tuple(signal.names[n] for n in channels),
        length=max(0, min(signal.length, last or signal.length) - first),
        locate=lambda sample, channel: signal.locate(sample + first, channels[channel]),
    )


def finite(signal: Signal) -> Signal:
    """The same signal, which stops at the first value that is not a finite number."""

    def blocks() -> Blocks:
        position = 0
        with closing(signal.blocks()) as source:
            for block in source:
                if bad := first_unusable(block):
                    raise InputError(
                        f"{signal.locate(position + bad[0], bad[1])} is not a finite number under "
                        f"{MAX_VALUE:g}. Correct it, or choose channels or a time range without it."
                    )
                yield block
                position += len(block)

    return replace(signal, blocks=blocks)
