"""The Gaussian-process tracker of the mixing, shared by the OLGP methods."""
