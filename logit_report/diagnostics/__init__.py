"""The checks of a fitted model."""
