"""A source's density against a histogram of its samples."""

from collections.abc import Sequence

import numpy as np

from nsica.aliases import Array
from nsica.inspection import Curve, SourceView

AMPLITUDES = np.linspace(-5, 5, 201)
"""Where a density is drawn, for a signal of about unit size."""
BINS = 61


def density_view(
    caption: str, unit: str, samples: Array, density: Array, components: Sequence[Array] = ()
) -> SourceView:
    """`density` and its `components` are given at `AMPLITUDES`; `unit` names their scale."""
    curves = density_curves(samples, AMPLITUDES, density, components)
    return SourceView(caption, f"Amplitude ({unit})", "Density (per unit)", curves)


def density_curves(
    samples: Array, axis: Array, density: Array, components: Sequence[Array]
) -> tuple[Curve, ...]:
    """A histogram over the span of `axis`, and the model's curves along it."""
    counts, edges = np.histogram(samples, BINS, (axis[0], axis[-1]))
    heights = counts / (max(1, len(samples)) * np.diff(edges))
    return (
        Curve("This frame", (edges[:-1] + edges[1:]) / 2, heights, "histogram"),
        Curve("Model", axis, density, "model"),
        *(Curve(f"Component {k}", axis, y, "component") for k, y in enumerate(components, 1)),
    )
