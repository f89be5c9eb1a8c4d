"""What the library accepts. Input past a limit is refused before any work is done."""

MAX_CHANNELS = 64
MAX_OUTPUTS = 16
MIN_RATE = 1.0
MAX_RATE = 384_000.0
MAX_VALUE = 1e30  # instruments write larger numbers to mark a reading as missing
MIN_VALUE = 1e-60  # smaller numbers count as silence, because powers of them underflow
MIN_FRAME_SAMPLES = 256
