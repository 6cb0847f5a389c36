"""Results in, a format-free document out: sections, sentences and tables."""
