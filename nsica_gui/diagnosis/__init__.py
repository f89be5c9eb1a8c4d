"""A recording of the user's own: what the check found, which part to use, and what happened."""
