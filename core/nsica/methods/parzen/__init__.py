"""Measures of dependence built on Parzen densities, and the descent that lowers them."""
