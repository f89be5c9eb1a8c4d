"""When a true source, given only as a waveform, is silent."""

import numpy as np

from nsica.aliases import Array
from nsica.blocks import in_blocks

_CELL_SECONDS = 0.01
_SHORTEST_SECONDS = 0.3  # anything shorter is a breath
_DEPTH = 1e-5  # 50 dB under the source's mean power


def find_silences(sources: Array, rate: float) -> tuple[tuple[int, float, float], ...]:
    """Return (source, start, end) in seconds, for (samples, sources)."""
    cell = max(4, round(_CELL_SECONDS * rate))
    whole_cells = sources[: len(sources) // cell * cell]
    if not len(whole_cells):
        return ()
    powers = np.concatenate(
        [
            block.reshape(-1, cell, block.shape[1]).var(axis=1, dtype=np.float64)
            for block in in_blocks(whole_cells, 256 * cell)
        ]
    )
    silences = []
    for source, is_quiet in enumerate((powers <= _DEPTH * powers.mean(axis=0)).T):
        edges = np.flatnonzero(np.diff(is_quiet, prepend=False, append=False)) * cell / rate
        silences += [
            (source, float(start), float(end))
            for start, end in edges.reshape(-1, 2)
            if end - start >= _SHORTEST_SECONDS
        ]
    return tuple(silences)
