"""Comparing the levels of factors: the arms of an experiment, every pair of levels, and crossed cells."""
