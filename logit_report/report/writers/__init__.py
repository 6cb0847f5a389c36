"""A document in, the bytes of a file out. Writers escape, and compute nothing."""
