"""Estimators, and the fits that they return."""
