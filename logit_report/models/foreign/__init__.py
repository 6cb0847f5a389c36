"""A user's own statsmodels fit, read so that it can be reported."""
