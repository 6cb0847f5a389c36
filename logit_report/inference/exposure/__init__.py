"""The statistics of one exposure."""
