"""The settings of `room-iva`."""

from nsica.settings import Settings, setting


class RoomSettings(Settings):
    memory: float = setting(
        8.0,
        "Memory",
        "For how long a source's sound counts towards its filters. Long suits people who sit "
        "still; short follows those who move.",
        low=0.25,
        high=120.0,
        unit="s",
        log=True,
    )
    window_seconds: float = setting(
        0.128,
        "Window",
        "The longest echo that the filters can undo. Shorter windows learn sooner.",
        low=0.008,
        high=0.128,
        unit="s",
        log=True,
        structural=True,
    )
    longest_delay: float = setting(
        0.003,
        "Longest delay",
        "The largest delay between sensors to look for. Sound travels 1 m in 0.003 s.",
        low=0.0002,
        high=0.016,
        unit="s",
        log=True,
    )
    seat_weight: float = setting(
        3.0,
        "Trust in the delays",
        "How many windows of sound a source's direct path is worth in the prior on its columns.",
        low=0.1,
        high=100.0,
        symbol="ν",
        log=True,
        advanced=True,
    )
    sweeps: int = setting(
        2, "Sweeps", "Rounds of updates in each frame.", low=1, high=20, advanced=True
    )
