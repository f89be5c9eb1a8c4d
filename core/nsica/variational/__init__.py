"""Variational Bayes for x = A s + noise, shared by NB-ICA and its variational rivals.

N counts sensors, M sources and L cells. Signals are (channels, cells), so that loops run along
contiguous memory.
"""
