"""What it costs to hold the columns still for a frame in which they turn.

The error is noise in proportion to the signal, and it grows towards the frame's ends. Where two
columns meet, it hides whose a cell is. The bound takes it to be independent from cell to cell,
though all cells of one moment are turned alike. So the updates grow sure, and give one source what
belongs to both. The linear estimate is never sure, and there it errs less.
"""

from dataclasses import dataclass

import numpy as np

from nsica.aliases import Array
from nsica.methods.nb_ica.scout import Scouted
from nsica.methods.nb_ica.spectra import Spectra
from nsica.methods.nb_ica.tracks import Tracks
from nsica.variational.cells import Blocks
from nsica.variational.kernels import source_posterior

LEAST_BLUR = 1e-4  # no real column is truer than -40 dB
OFF_CENTRE = 0.008  # frames^2 by which even the middle of a frame misses the columns' moment
TURN_MARGIN = 1.5  # clutter flattens the turn that is measured from a bundle
REACH = 3.5  # columns begin to be confused when they are this many frames' turns apart
LINGER = 1.0  # seconds for which a source that seems to have stopped may only be hidden
TRACE = 1e-9


@dataclass(frozen=True)
class Motion:
    blocks: Blocks
    turn: float  # radians by which the fastest column turns in the frame
    blur: Array  # (L,) the share of each cell's energy that this makes noise

    @classmethod
    def of(cls, seen: Scouted, seconds: float, blocks: Blocks) -> "Motion":
        squared = max(seen.tracks.squared_turn(seconds), TURN_MARGIN * seen.turn**2)
        return cls(blocks, squared**0.5, LEAST_BLUR + squared * (blocks.times**2 + OFF_CENTRE))

    def weights(self, cells: Array, noise: float) -> Array:
        """(L,) w_t, by which the noise's precision falls in each cell."""
        return 1 / (1 + self.blur / noise * np.einsum("nt,nt->t", cells, cells))

    def hedge(
        self, sources: Array, cells: Array, tracks: Tracks, spectra: Spectra, noise: float
    ) -> Array:
        """Blend (M, L) `sources` with the linear estimate, as far as their columns meet."""
        columns, reach = tracks.columns, REACH * self.turn
        sounding = np.exp(-0.5 * (tracks.silence / LINGER) ** 2)
        nearness = reach - np.arccos(np.minimum(1, np.abs(columns.T @ columns)))
        np.fill_diagonal(nearness, 0)
        confusion = (nearness * np.minimum.outer(sounding, sounding)).max(axis=1, keepdims=True)
        if confusion.max() <= TRACE:
            return sources
        # Their loudness is as hidden as the rest, so the sources that sound get equal shares.
        shares = sounding[:, None] * spectra.variances(self.blocks) + TRACE
        variances = shares * (np.vdot(cells, cells) / shares.sum() + noise)
        weights = 1 / (noise + self.blur * variances.sum(axis=0))
        linear, *_ = source_posterior(
            columns.T @ cells * weights, weights, columns.T @ columns, 1 / variances, 0 * variances
        )
        return sources + confusion / reach * (linear - sources)
