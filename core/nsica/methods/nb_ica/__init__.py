"""Nonstationary Bayesian ICA, sections III-B and IV-A of the paper."""

from nsica.methods.nb_ica.method import NbIca

__all__ = ["NbIca"]
