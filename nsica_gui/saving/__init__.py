"""Results and pictures, written to files."""
