"""Each section of a report, as blocks that are free of any format."""
