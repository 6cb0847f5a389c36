"""Files and frames in, raw cells out. Nothing here decides what a cell means."""
