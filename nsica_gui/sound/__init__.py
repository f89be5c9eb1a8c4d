"""Playback: a `Player` for the sound card, and `Listening`, which chooses what it plays."""
