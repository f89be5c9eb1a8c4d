"""How the slow-motion view presents the model (Fig. 3) and its updates."""

from dataclasses import replace

from nsica.inspection import Factor, Node

GRAPH = (
    Node("pi", r"\Pi", (0, 0)),
    Node("mu", r"M", (1, 0)),
    Node("gamma", r"R", (2, 0)),
    Node("alpha", r"\alpha", (3, 0)),
    Node("H", r"H", (4, 0)),
    Node("s", r"s_t", (1, 1), ("pi", "mu", "gamma")),
    Node("A", r"A", (3, 1), ("alpha", "H")),
    Node("x", r"x_t", (2, 2), ("s", "A", "beta"), observed=True),
    Node("beta", r"B", (4, 2)),
)

PLAIN_GRAPH = tuple(
    replace(node, parents=("alpha",)) if node.name == "A" else node
    for node in GRAPH
    if node.name != "H"
)
"""Without the Wishart compensation."""

PLAIN_ARD = Factor(
    "Relevance (ARD)",
    ("alpha",),
    (
        r"\langle\alpha_m\rangle = \frac{u_\alpha + N/2}"
        r"{\omega_\alpha + \langle a_m^T a_m\rangle/2}",
    ),
    "(13), (24)",
    "A short column gets a large precision α, which marks its source as silent.",
)

SOURCES = Factor(
    "Sources",
    ("s",),
    (
        r"\Sigma_t^{-1} = w_t\langle A^T B A\rangle + \mathrm{diag}(\lambda_t)",
        r"\langle s_t\rangle = \Sigma_t (w_t\langle A\rangle^T\langle B\rangle x_t + h_t)",
    ),
    "(12), (24)",
    "Each cell's sources weigh the mixture against their prior, of precision λ and shift h.",
)

MIXING = Factor(
    "Mixing",
    ("A",),
    (
        r"C_m^{-1} = \langle\alpha_m H_m\rangle + \Lambda_m"
        r" + \langle B\rangle\sum_t w_t\langle s_{mt}^2\rangle",
        r"\langle a_m\rangle = C_m\langle B\rangle\sum_t w_t"
        r"\langle s_{mt}(x_t - \sum_{k \neq m} a_k s_{kt})\rangle",
    ),
    "(14), (24)",
    "Each column is regressed on its source. ARD shrinks it, "
    "and Λ holds it to the direction that the last frame handed on.",
)

EXPANSION = Factor(
    "Parameter expansion",
    ("A", "s"),
    (r"S \leftarrow T S, \quad A \leftarrow A T^{-1}, \quad \det T = 1",),
    "",
    "At low noise the sources and the mixing lock each other in place. "
    "This step moves both at once, along the ridge where their product stays the same.",
)

NOISE = Factor(
    "Noise",
    ("beta",),
    (
        r"u_{\beta_n}^{(l)} = u_{\beta_n}^{(l-1)} + L/2",
        r"\omega_{\beta_n}^{(l)} = \omega_{\beta_n}^{(l-1)}"
        r" + \frac{1}{2}\sum_t w_t\langle(x_t - A s_t)_n^2\rangle",
    ),
    "(12), (24)",
    "What the sources leave unexplained at a sensor is its noise.",
)
