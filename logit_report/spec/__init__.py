"""What is asked for, and what it resolves to: options, formulas and the specification of an analysis."""
