"""The settings that every OLGP method shares."""

from nsica.settings import Settings, setting


class OlgpSettings(Settings):
    """The tracker's settings."""

    sweeps: int = setting(
        12,
        "Sweeps",
        "The most rounds of updates in a frame. They stop once paths and sources are at rest.",
        low=1,
        high=50,
    )
    path_bend: float = setting(
        0.03,
        "Path bending",
        "The variance that a column's velocity gains in a second: where learning starts.",
        low=1e-4,
        high=100.0,
        unit="rad²/s³",
        symbol="2λξ",
        log=True,
    )
    learn_bend: bool = setting(
        True, "Learn the bending", "Learn how fast each path bends from the marginal likelihood."
    )
    restarts: bool = setting(
        True,
        "Look for jumps",
        "Search each frame for sources that no column points at. Without it, paths only glide.",
    )
    wishart: bool = setting(
        True,
        "Wishart compensation",
        "Learn H in the ARD precision αH. Off, H is the identity.",
        structural=True,
        advanced=True,
    )
