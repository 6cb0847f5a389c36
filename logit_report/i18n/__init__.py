"""Words and numbers as people read them: one catalogue per language, and the number formats."""
