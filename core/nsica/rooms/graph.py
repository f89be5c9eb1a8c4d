"""What `room-iva` shows of itself: its graphical model, its updates and its sources."""

import numpy as np

from nsica.aliases import Array
from nsica.inspection import Curve, Factor, Node, SourceView, Trace

TRACES = {
    "echo": Trace(
        "Echo share",
        "",
        "How much of a source's sound seems to come from elsewhere than its seat. "
        "It is 1 until the output has a source.",
        log=False,
    )
}

GRAPH = (
    Node("alpha", r"\alpha_m", (0, 0)),
    Node("H", r"H_m", (1, 0)),
    Node("seat", r"a_m, \tau_m", (0.5, 1), ("alpha", "H")),
    Node("R", r"R_{mf}", (0.5, 2), ("seat",)),
    Node("pi", r"\pi_{mbt}", (2, 1)),
    Node("z", r"z_{ft}", (2, 2), ("pi",)),
    Node("v", r"v_{mft}", (3, 2)),
    Node("x", r"x_{ft}", (2, 3), ("R", "z", "v"), observed=True),
)

SEATS = Factor(
    "Seats and prior",
    ("seat", "R"),
    (
        r"d_{mn}(\omega) = a_{mn} e^{-i\omega\tau_{mn}}",
        r"\tau_{mn} = \mathrm{argmax}_\tau \sum_{f,t} o_{ft}\,"
        r"\mathrm{Re}(u_{nft}\, u_{1ft}^* e^{i\omega_f\tau})",
        r"S_{mf} = \rho\, c_{mf} R_{mf}"
        r" + (1 - \rho)\,\nu\,((1 - e_m)\, d_m d_m^H + e_m \Gamma_f)",
    ),
    "",
    "Onsets, which come before their echoes, give each source's delays. The last posterior is "
    "forgotten towards that direct sound; a source in a new seat starts from it alone.",
)

ACTIVITY = Factor(
    "Who owns each cell",
    ("pi", "z"),
    (
        r"\gamma_{mft} \propto \pi_{mft}\,/\,(\det R_{mf}\,(u_{ft}^H R_{mf}^{-1} u_{ft})^K)",
        r"\pi_{mbt} \propto \beta_m + \sum_{f \in b} w_{ft}\,\gamma_{mft}",
    ),
    "",
    "A cell goes to the source whose covariance fits its direction u. Activity is shared across "
    "a band of frequencies, so that their labels agree.",
)

COLUMNS = Factor(
    "Columns",
    ("R",),
    (
        r"\tilde S_{mf} = S_{mf} + K \sum_t w_{ft}\,\gamma_{mft}\,"
        r"\frac{u_{ft} u_{ft}^H}{u_{ft}^H R_{mf}^{-1} u_{ft}}",
        r"R_{mf} = A_f\,\mathrm{diag}(g_{mf})\,A_f^H \approx \tilde S_{mf}\,/\,\tilde c_{mf}",
    ),
    "",
    "Each source's cells add to its inverse-Wishart scatter. The complex columns A of a frequency "
    "are those that make all the sources' scatter diagonal at once.",
)

FILTER = Factor(
    "Wiener filter",
    ("v",),
    (r"\hat s_{mft} = [\,v_{mft} R_{mf}\,(\sum_k v_{kft} R_{kf})^{-1} x_{ft}\,]_1",),
    "",
    "Each output is its source as the first sensor hears it, echoes included. "
    "This reads the posterior out and leaves the objective as it is.",
)


def phase_view(hertz: Array, covariance: Array, direct: Array, sensors: Array) -> SourceView:
    """A source's learned (K, K, F) `covariance` against its (K, F) `direct` column."""
    axes = "frequency (Hz)", "phase (rad)"
    if not direct.any():
        return SourceView("No source has been found for this output yet.", *axes, ())
    first, second = np.sort(np.argsort(-abs(direct[:, 0]))[:2])
    path = direct[second] * direct[first].conj()
    caption = (
        f"Phase at sensor {sensors[second] + 1} against sensor {sensors[first] + 1}. "
        "A delay is a slope; the room's echoes add the ripple."
    )
    curves = (
        Curve("learned from the sound", hertz, np.angle(covariance[second, first]), "data"),
        Curve("direct path alone", hertz, np.angle(path), "model"),
    )
    return SourceView(caption, *axes, curves)
