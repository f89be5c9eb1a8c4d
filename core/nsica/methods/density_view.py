"""A source's density against a histogram of its samples."""

from collections.abc import Sequence

import numpy as np

from nsica.aliases import Array
from nsica.inspection import Curve, SourceView

AMPLITUDES = np.linspace(-5, 5, 201)
"""Where a density is drawn, for a signal of about unit size."""
BINS = 51


def density_view(
    caption: str, unit: str, samples: Array, density: Array, components: Sequence[Array] = ()
) -> SourceView:
    """`density` and its `components` are given at `AMPLITUDES`; `unit` names their scale."""
    counts, edges = np.histogram(samples, BINS, (AMPLITUDES[0], AMPLITUDES[-1]))
    heights = counts / (max(1, len(samples)) * np.diff(edges))
    curves = (
        Curve("This frame", (edges[:-1] + edges[1:]) / 2, heights, "histogram"),
        Curve("Model", AMPLITUDES, density, "model"),
        *(
            Curve(f"Component {k}", AMPLITUDES, part, "component")
            for k, part in enumerate(components, 1)
        ),
    )
    return SourceView(caption, f"Amplitude ({unit})", "Density (per unit)", curves)
