"""The parts of `room-iva`: where sources sit, how the room colours them, and the filter."""
