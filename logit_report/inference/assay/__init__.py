"""Bioassays: dose-response curves, effective doses, and whether the lines are parallel."""
