"""The panels that share the time axis. A new one is a `Panel` and a line in `registry`."""
