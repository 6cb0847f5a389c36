"""Raw cells in, cases ready to fit out: cleaning, the role of each column, and the rows to use."""
