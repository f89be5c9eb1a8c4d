"""Separating what a microphone hears, as it arrives."""
