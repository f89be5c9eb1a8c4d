"""What the particle filters on the mixing matrix share, and the compiled loops of SMC-ICA."""
