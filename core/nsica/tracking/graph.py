"""The tracker's graphical model and its updates, as the slow-motion view shows them."""

from nsica.inspection import Factor, Node

PATH_NODES = (
    Node("path_kernel", r"\lambda_a, \xi_a", (0, 0)),
    Node("last_path", r"A^{(l-1)}", (0, 1)),
    Node("alpha", r"\alpha", (1, 0)),
    Node("H", "H", (2, 0)),
    Node("path", "A_t", (1, 1), ("path_kernel", "last_path", "alpha", "H")),
    Node("noise", r"\beta", (1, 2)),
    Node("data", "x_t", (2, 2), ("path", "sources", "noise"), observed=True),
)
"""A method adds the node "sources" at (3, 1), and its parents above and to the right of it."""

NOISE = Factor(
    "Noise",
    ("noise",),
    (r"\beta^{-1} = \mathrm{quantile}_{\,tiles}\ \mathrm{eig}_{\min}(\overline{x x^\top})",),
    "",
    "Wherever fewer sources sound than there are sensors, the quietest direction holds only "
    "noise. The columns start where the last frame's posterior expects them.",
)
LEADS = Factor(
    "Leads",
    ("path",),
    (r"m^* = \mathrm{argmax}_m\ p(a_m(t) = u \mid X^{(1)}, \ldots, X^{(l-1)})",),
    "",
    "Patches of the spectrogram that hold one source point along its column. A direction u that "
    "no column explains goes to the output that expects it most, or to a vacant one.",
)
PATHS = Factor(
    "Column paths",
    ("path", "path_kernel"),
    (
        r"C = A_t V A_t^\top + \beta^{-1} I",
        r"R^{(l)} = R^{(l-1)} + \Psi,\quad \Psi = \mathrm{Fisher\ information}",
        r"\mu^{(l)} = (R^{(l)})^{-1}(R^{(l-1)}\mu^{(l-1)} + \Psi\hat\theta + \nabla\log p(X))",
        r"2\lambda_a\xi_a \leftarrow \mathrm{bending}^2\,/\,\mathrm{bends\ determined}",
    ),
    "(32)-(33), (48)-(49)",
    "With the sources integrated out, one step of Fisher scoring moves every path. A column "
    "hears only the cells where its source stands out, so a silent one coasts. The kernel then "
    "learns how fast the path bends.",
)
RESTART = Factor(
    "Restart",
    ("path",),
    (r"F(\mathrm{restart}) - F(\mathrm{carry\ on}) > \log(1 / \mathrm{odds})",),
    "",
    "The frame is explained far better if one column starts afresh: a jump, or a new source.",
)
